/* AWS Signature Version 4 for S3. libcurl's own cannot sign an upload before version 7.87. */
#ifndef CUDACC_CACHE_REMOTE_SIGNATURE_H
#define CUDACC_CACHE_REMOTE_SIGNATURE_H

#include "support/text.h"

#include <time.h>

struct signer {
    const char *id;
    const char *secret;
    const char *token; /* or NULL */
    const char *region;
};

/* The headers that sign a request with no query, but not its body. `path` is percent-encoded. */
struct strvec signature_headers(const struct signer *signer, const char *method, const char *host,
                                const char *path, time_t now);

#endif
