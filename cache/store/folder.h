/* What the store and eviction both need of the cache folder. */
#ifndef CUDACC_CACHE_STORE_FOLDER_H
#define CUDACC_CACHE_STORE_FOLDER_H

#include "cache/store.h"

#define STORE_SHARD_COUNT 256

/* The folder, under the cache folder, of the keys that start with this byte. */
const char *store_shard_name(unsigned shard);
/* Sets the umask that the cache's files are made under, and returns the old one. */
mode_t store_set_umask(const struct store *store);

/* Notes that a shard grew or shrank, and evicts if the store is now too large. */
void eviction_account(const struct store *store, unsigned shard, int64_t bytes);

#endif
