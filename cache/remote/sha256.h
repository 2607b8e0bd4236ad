/* SHA-256 and its HMAC, for short texts. libcurl exports neither, and distributions build it on
 * different TLS libraries. */
#ifndef CUDACC_CACHE_REMOTE_SHA256_H
#define CUDACC_CACHE_REMOTE_SHA256_H

#include "support/text.h"

struct buffer sha256(const void *bytes, size_t size);
struct buffer sha256_hmac(struct buffer key, const char *text);
const char *sha256_hex(struct buffer digest);

#endif
