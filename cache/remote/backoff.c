#include "cache/remote/backoff.h"

#include "support/arena.h"

#include <limits.h>
#include <poll.h>
#include <sys/random.h>

static const double pause_seconds[] = {0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 3.2};

bool backoff_is_spent(const struct backoff *backoff)
{
    return backoff->pauses >= COUNT_OF(pause_seconds);
}

void backoff_pause(struct backoff *backoff, double most_seconds)
{
    const size_t index =
        backoff_is_spent(backoff) ? COUNT_OF(pause_seconds) - 1 : backoff->pauses++;
    /* Machines that met the same trouble should not all come back together. */
    unsigned char chance = 0;
    if (getrandom(&chance, sizeof chance, GRND_NONBLOCK) < 0)
        chance = 0;
    const double seconds = pause_seconds[index] * (1 - 0.25 * chance / UCHAR_MAX);
    if (most_seconds > 0)
        poll(NULL, 0, (int)(1000 * (seconds < most_seconds ? seconds : most_seconds)));
}
