/* Transfers, carried out by a `cudacc-remote serve` child that keeps its connection between them.
 * The time limit is kept on this side, so that it also covers a hung name lookup or file server. */
#ifndef CUDACC_CACHE_REMOTE_SESSION_H
#define CUDACC_CACHE_REMOTE_SESSION_H

#include "cache/remote.h"

#include <sys/types.h>

#define REMOTE_MAX_ENTRY_SIZE ((uint64_t)1 << 30)

enum transfer_status {
    TRANSFER_DONE,
    TRANSFER_MISSING,
    TRANSFER_REFUSED,  /* the server works, but will not take this entry */
    TRANSFER_BUSY,     /* the server says to come back later */
    TRANSFER_STUMBLED, /* an error of the server's, which may pass, or may be due to this entry */
    TRANSFER_FAILED,
    TRANSFER_TIMED_OUT,
};

struct transfer {
    enum transfer_status status;
    const char *problem; /* NULL when done; when missing, a reason to doubt it, or NULL */
};

/* Done, or missing. */
bool transfer_is_answered(struct transfer transfer);
bool transfer_may_pass(struct transfer transfer);

/* Writes the entry to `fd`, or drops it when that is -1. */
struct transfer session_get(const struct remote *remote, struct digest key, int fd);
struct transfer session_put(const struct remote *remote, struct digest key, const char *path);

/* Starts the helper with `fd` as its input, no other descriptor of ours, and the settings in its
 * environment, where other users cannot see them. Returns its id, or -1 with errno set. */
pid_t session_spawn(const struct remote *remote, const struct strvec *args, int fd);
/* The settings, as the helper finds them. */
struct remote session_settings(void);

/* Each message is one packet: a kind, then its contents. */
enum message_kind {
    MESSAGE_GET = 'g',      /* a key */
    MESSAGE_PUT = 'p',      /* a key and a path */
    MESSAGE_READY = 'r',    /* the helper has started */
    MESSAGE_DATA = 'd',     /* the next bytes of the entry */
    MESSAGE_PROGRESS = 'n', /* how many bytes have crossed the network, as a uint64_t */
    MESSAGE_END = 'e',      /* a transfer_status in one byte, and the problem */
};

#define MESSAGE_MAX_CONTENTS (1 << 16)

struct message {
    char kind;
    char contents[MESSAGE_MAX_CONTENTS + 1]; /* ends with a NUL byte */
    size_t size;
};

bool message_send(int socket, enum message_kind kind, const void *contents, size_t size);
bool message_receive(int socket, struct message *message);

#endif
