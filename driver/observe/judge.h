/* Sees what a step's processes read, through observer.so, and turns that into observations. */
#ifndef CUDACC_DRIVER_OBSERVE_JUDGE_H
#define CUDACC_DRIVER_OBSERVE_JUDGE_H

#include "driver/run/run.h"

/* Runs the step's tool here, as run_tool does, and also fills in the result's `observations`,
 * `why_unstored` and `plan_error`. It does so for a tool that fails too. */
void observer_run(const struct call *call, const struct plan *plan, const struct step *step,
                  struct step_result *result);

/* For a step that ran elsewhere: observes the programs and other files that it is known to use. */
void observer_note_files(const struct call *call, const struct step *step,
                         const struct strvec *paths, struct step_result *result);

/* Waits until every edit made from now on will have a timestamp later than call->started. */
void observer_await_tick(const struct call *call);

#endif
