/* What the events in a step's log mean: which its result depends on, and which keep it out of the
 * cache. */
#ifndef CUDACC_DRIVER_OBSERVE_JUDGE_H
#define CUDACC_DRIVER_OBSERVE_JUDGE_H

#include "driver/observe/processes.h"
#include "driver/state/state.h"

/* Fills in the result's `observations`, `why_unstored` and `plan_error`. */
void judge_events(const struct run *run, const struct step *step, const struct events *events,
                  const struct programs *programs, struct step_result *result);

#endif
