/* Keeps the store within its size limit without scanning all of it. */
#ifndef CUDACC_CACHE_STORE_EVICTION_H
#define CUDACC_CACHE_STORE_EVICTION_H

#include "cache/store.h"

/* Notes that a shard grew or shrank, and evicts if the store is now too large. */
void eviction_account(const struct store *store, unsigned shard, int64_t bytes);

#endif
