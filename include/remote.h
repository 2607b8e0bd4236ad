/* A shared cache behind the local store. It moves entry files (entry.h), which the caller checks.
 * No call fails a build, and the network is left to a helper executable. */
#ifndef CUDACC_REMOTE_H
#define CUDACC_REMOTE_H

#include "hash.h"
#include "store.h"

struct remote {
    const char *url;
    bool read_only;
    double timeout_seconds;
    const char *credentials_file; /* or NULL */
    const char *ca_file;          /* or NULL */
};

/* A descriptor at the start of the entry with this key, which the caller closes; or -1. */
int remote_fetch(const struct store *store, struct digest key);
/* Queues a copy of the file at `path` as the entry with this key, and returns without waiting. */
void remote_upload(const struct store *store, struct digest key, const char *path);

#endif
