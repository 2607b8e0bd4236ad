/* The caches that the settings describe, whether or not `disable` is set. */
#ifndef CUDACC_CONFIG_CACHE_H
#define CUDACC_CONFIG_CACHE_H

#include "config.h"
#include "remote.h"

/* With no shared cache behind it. */
struct store config_store(const struct config *config);
/* Its `url` is NULL when no shared cache is set. */
struct remote config_remote(const struct config *config);

#endif
