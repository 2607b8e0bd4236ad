/* One HTTP GET or PUT, through any redirects, on a connection that is kept for the next. */
#ifndef CUDACC_CACHE_REMOTE_EXCHANGE_H
#define CUDACC_CACHE_REMOTE_EXCHANGE_H

#include "cache/remote/protocol.h"

#ifdef HAVE_CURL

#include <curl/curl.h>

enum {
    STATUS_OK = 200,
    STATUS_SEE_OTHER = 303,
    STATUS_BAD_REQUEST = 400,
    STATUS_FORBIDDEN = 403,
    STATUS_NOT_FOUND = 404,
};

struct exchange {
    const struct location *location;
    const char *url; /* a redirect replaces it */
    /* Called for each request to the server that was named. Returns headers to add. */
    struct strvec (*authorize)(CURL *handle, const struct exchange *exchange);
    int upload; /* a descriptor, or -1 to GET */
    size_t upload_size;
    struct buffer upload_prefix;
    bool keeps_body; /* what a GET finds goes to `body`, and not to cudacc */

    size_t sent;
    bool went_elsewhere; /* so the answer is to a request with no credentials */
    long status;         /* 0 when there was no answer */
    struct buffer body;  /* of an error, only the start */
};

struct transfer exchange_perform(struct exchange *exchange);

/* Whom to trust, and with `identify`, the client's certificate. */
void exchange_set_tls(CURL *handle, const struct location *location, bool identify);

#endif
#endif
