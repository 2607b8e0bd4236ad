/* What the processes of a build tell one another about a shared cache, through files in the local
 * cache: that it is out of order, and that uploads were put off or lost. */
#ifndef CUDACC_CACHE_REMOTE_HEALTH_H
#define CUDACC_CACHE_REMOTE_HEALTH_H

#include "cache/remote/session.h"

/* The folder for this user and server, or NULL when there can be none. */
const char *health_folder(const struct store *store);

enum health {
    HEALTH_GOOD,
    HEALTH_OUT,
    HEALTH_OUT_CHECK_DUE, /* the caller is to start a check in the background */
};

/* Also prints the warnings that no process has printed yet. */
enum health health_consult(const struct remote *remote, const char *folder);
/* What began the present outage, or NULL when there is none. */
const char *health_outage(const struct remote *remote, const char *folder);
/* Begins an outage. `key` is the entry whose transfer failed. */
void health_note_outage(const struct remote *remote, const char *folder, struct transfer transfer,
                        struct digest key);
/* Tries the server, and ends the outage if it is well. */
struct transfer health_check(const struct remote *remote, const char *folder);

/* Why the uploader left entries in the queue of a server that may still be read; NULL for none. */
void health_note_delay(const char *folder, const char *problem);
const char *health_delay(const char *folder);

void health_note_loss(const char *folder, const char *problem);
/* The problem of each upload lost since the last call. */
struct strvec health_take_losses(const char *folder);

#endif
