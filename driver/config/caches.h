/* The caches that the settings describe, whether or not `disable` is set. */
#ifndef CUDACC_DRIVER_CONFIG_CACHES_H
#define CUDACC_DRIVER_CONFIG_CACHES_H

#include "cache/remote.h"
#include "driver/config/config.h"

/* With no shared cache behind it. */
struct store config_store(const struct config *config);
/* Its `url` is NULL when no shared cache is set. */
struct remote config_remote(const struct config *config);

#endif
