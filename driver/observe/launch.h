/* Starting a step's tool on this machine, with no cache. */
#ifndef CUDACC_DRIVER_OBSERVE_LAUNCH_H
#define CUDACC_DRIVER_OBSERVE_LAUNCH_H

#include "driver/observe/processes.h"
#include "driver/state/state.h"

/* Fills in `exit`, `out`, `err` and `work_seconds`. `extra_env` may be NULL. */
void launch_unobserved(const struct call *call, const struct step *step,
                       const struct strvec *extra_env, struct step_result *result);
/* The same under the observer, whose log is judged even if the tool fails. */
struct programs launch_observed(const struct run *run, const struct step *step,
                                struct step_result *result);
/* Checks and tidies the outputs of a step that has run, and observes the facts that they show. */
void launch_finish(const struct run *run, const struct step *step, struct step_result *result);
/* launch_observed, then launch_finish. True if the step succeeded. */
bool launch_step(const struct run *run, const struct step *step, struct step_result *result);

/* Waits until every edit made from now on will have a timestamp later than call->started. */
void launch_await_tick(const struct call *call);

#endif
