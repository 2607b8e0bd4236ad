/* A shared cache behind the local store. It moves entry files (entry.h), which the caller checks.
 * No call fails a build, and the network is left to a helper executable. A server in trouble gets
 * one warning on stderr, and is then left alone until a check in the background finds it well. */
#ifndef CUDACC_CACHE_REMOTE_H
#define CUDACC_CACHE_REMOTE_H

#include "cache/store.h"
#include "support/hash.h"

/* A descriptor at the start of the entry with this key, which the caller closes; or -1. */
int remote_fetch(const struct store *store, struct digest key);
/* Queues a copy of the file at `path` as the entry with this key, and returns without waiting. */
void remote_upload(const struct store *store, struct digest key, const char *path);
/* Ends and reaps the child process that this process's fetches keep, if any. Call it before exiting
 * or replacing the process, and before waiting for any child. A later fetch starts another. */
void remote_disconnect(void);

/* Tries the server now, whatever happened before. Returns NULL, or what is wrong. */
const char *remote_check(const struct store *store);

struct remote_backlog {
    size_t waiting;      /* still queued */
    size_t lost;         /* refused by the server or dropped, since the last flush */
    const char *problem; /* why, or NULL when both are 0 */
};

/* Waits until the queue is empty, the server fails, or `seconds` (0 for no limit) have passed. */
struct remote_backlog remote_flush(const struct store *store, double seconds);

/* The variables that may hold secrets, NULL-terminated. Keep them out of anything written. */
extern const char *const remote_secret_variables[];

/* The whole of cudacc-remote. Calling it links the network libraries. */
int remote_helper_main(const struct strvec *args);

#endif
