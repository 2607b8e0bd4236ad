/* Entries that wait to be uploaded, as files named by time and key. Whoever holds the queue's lock
 * sends them: a `cudacc-remote upload` process, which has left the build. */
#ifndef CUDACC_CACHE_REMOTE_QUEUE_H
#define CUDACC_CACHE_REMOTE_QUEUE_H

#include "cache/remote/health.h"

void queue_add(const char *folder, struct digest key, const char *path);
/* False when none is running and none starts. During an outage it first waits for the server. */
bool queue_start_uploader(const struct store *store, const char *folder);
/* The uploader's work. `lock` holds the lock, and an unsent queue is cut to `limit` bytes. */
void queue_run_uploader(const struct remote *remote, const char *folder, int lock, uint64_t limit);

#endif
