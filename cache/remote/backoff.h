/* Pauses between tries, which grow, and add up to between 7 and 10 seconds. */
#ifndef CUDACC_CACHE_REMOTE_BACKOFF_H
#define CUDACC_CACHE_REMOTE_BACKOFF_H

#include <stdbool.h>

/* Zeroed to begin with. */
struct backoff {
    unsigned pauses;
};

bool backoff_is_spent(const struct backoff *backoff);
/* Once it is spent, the longest pause is repeated. */
void backoff_pause(struct backoff *backoff, double most_seconds);

#endif
