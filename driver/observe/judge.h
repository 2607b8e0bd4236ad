/* Sees what a step's processes read, through observer.so, and turns that into observations. */
#ifndef CUDACC_DRIVER_OBSERVE_JUDGE_H
#define CUDACC_DRIVER_OBSERVE_JUDGE_H

#include "driver/run/run.h"

/* Runs the step's tool here, as run_tool does, and also fills in the result's `observations`,
 * `unstored` and `trouble`. It does so for a tool that fails too. */
void observer_run(const struct job *job, const struct plan *plan, const struct step *step,
                  struct step_result *result);

/* For a step that ran elsewhere: observes the programs and other files that it is known to use. */
void observer_note_files(const struct job *job, const struct step *step, const struct strvec *paths,
                         struct step_result *result);

/* Waits until every edit made from now on will have a timestamp later than job->started. */
void observer_await_tick(const struct job *job);

#endif
