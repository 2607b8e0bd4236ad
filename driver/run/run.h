/* Planning a call and running the steps. Outputs and diagnostics wait until the run is delivered.
 */
#ifndef CUDACC_DRIVER_RUN_RUN_H
#define CUDACC_DRIVER_RUN_RUN_H

#include "driver/state/state.h"

/* Plans the call's request on a backend, runs the steps, and falls back to one without shortcuts or
 * the plain compiler when the plan itself is at fault. NULL when the backend cannot even try, or a
 * tool wants our standard input. */
struct run *run_start(const struct call *call, const struct backend *backend, bool shortcuts);
/* Only by a plan. NULL, with a `reason` from reasons.h, when the plan is at fault. */
struct run *run_start_plan(const struct call *call, const struct backend *backend, bool shortcuts,
                           const char **reason);
/* The plain compiler as one step, for a reason in reasons.h. NULL when there is no such command. */
struct run *run_start_plain(const struct call *call, const struct backend *backend,
                            const char *reason);
/* Runs the steps that are not done, from the cache where it can. True when all are done. */
bool run_steps(struct run *run);
/* As run_steps, but only this step and those that it needs; others keep their state. */
bool run_steps_for(struct run *run, size_t target);
/* The same for each step whose flag is set. */
bool run_steps_among(struct run *run, const bool *targets);
/* Marks a step, and every step that depends on it, as not done: call it after changing `argv`.
 * It drops the step's key_argv and extras, so that results are keyed on what really ran. */
void run_reset_step(struct run *run, size_t index);
/* What the compiler would have printed and exited with, up to the first failure. */
int run_transcript(const struct run *run, struct buffer *out, struct buffer *err);

#endif
