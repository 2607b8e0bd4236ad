/* Keeps the store within its size limit without scanning all of it. */
#ifndef CUDACC_CACHE_STORE_EVICTION_H
#define CUDACC_CACHE_STORE_EVICTION_H

#include "cache/store.h"

#define STORE_SHARD_COUNT 256

/* The folder, under the cache folder, of the keys that start with this byte. */
const char *store_shard_name(unsigned shard);
/* Notes that a shard grew or shrank, and evicts if the store is now too large. */
void eviction_account(const struct store *store, unsigned shard, int64_t bytes);

#endif
