/* What a step cost the last time that it ran, from which strategies judge what is worth trying. */
#ifndef CUDACC_DRIVER_REUSE_TIMINGS_H
#define CUDACC_DRIVER_REUSE_TIMINGS_H

#include "driver/state/state.h"

struct timings {
    double seconds;        /* 0 when it is not known */
    double probe_seconds;  /* 0 until one has run */
    double spared_seconds; /* of `seconds`, by a snapshot */
};

struct timings timings_load(const struct run *run, const struct step *step);
void timings_store(const struct run *run, const struct step *step, struct timings timings);

#endif
