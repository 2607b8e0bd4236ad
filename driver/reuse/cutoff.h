/* The device-IR layer of the cache: a source that changed only in ways that device code cannot see
 * keeps its PTX. It rests on a history of each device step's last run. */
#ifndef CUDACC_DRIVER_REUSE_CUTOFF_H
#define CUDACC_DRIVER_REUSE_CUTOFF_H

#include "driver/run/run.h"

/* What is known of one step's probes. */
struct cutoff {
    bool may_pay;         /* false when nothing is to be kept for a later probe */
    double least_seconds; /* that the step must take for a probe to be worth trying */
    double last_seconds;  /* 0 when it has no history */
    double probe_seconds; /* 0 until measured */
    bool probed;
    bool is_futile;         /* the source rules a probe out */
    struct step_result own; /* of the probe of the input as it is; silent when there was none */
    struct digest ir;
};

void cutoff_begin(const struct run *run, size_t index, struct cutoff *cutoff);
/* After a miss in the step layer. True when the probe made the step needless: the outputs are then
 * in place and the result is filled in. */
bool cutoff_try(const struct run *run, size_t index, struct cutoff *cutoff,
                struct step_result *result);
/* After the step has run in full. */
void cutoff_remember(const struct run *run, const struct step *step, const struct cutoff *cutoff,
                     const struct step_result *result);

/* How long the step took the last time that it ran, or 0. */
double cutoff_last_seconds(const struct run *run, const struct step *step);

#endif
