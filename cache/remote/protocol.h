/* The kinds of server. All of this runs in the helper, which is killed if it takes too long. */
#ifndef CUDACC_CACHE_REMOTE_PROTOCOL_H
#define CUDACC_CACHE_REMOTE_PROTOCOL_H

#include "cache/remote/location.h"
#include "cache/remote/session.h"

#include <stdint.h>

/* `name` is the entry's name on the server. A protocol keeps its connection between calls. */
struct protocol {
    struct transfer (*get)(const struct location *location, const char *name);
    struct transfer (*put)(const struct location *location, const char *name, int fd, size_t size);
};

extern const struct protocol folder_protocol;
extern const struct protocol http_protocol;
extern const struct protocol s3_protocol;
extern const struct protocol redis_protocol;

/* Sends cudacc a message, and exits if it has gone. */
void serve_message(enum message_kind kind, const void *contents, size_t size);
/* For protocols: the next bytes of the entry being got, and how many have moved so far. */
void serve_data(const void *bytes, size_t size);
void serve_progress(uint64_t bytes);

/* Answers the session on standard input until it closes. */
void serve_session(const struct remote *remote);

#endif
