#include "driver/config/caches.h"

struct store config_store(const struct config *config)
{
    return (struct store){
        .dir = config->dir,
        .max_size = config->max_size,
        .compress_above = config->compress_above,
        .group_shared = config->group_shared,
    };
}

struct remote config_remote(const struct config *config)
{
    return (struct remote){
        .url = config->remote,
        .read_only = config->remote_read_only,
        .timeout_seconds = config->remote_timeout,
        .credentials_file = config->remote_credentials,
        .ca_file = config->remote_ca_file,
    };
}
