/* Carrying out one step, in a process of its own, by the cheapest means that gives its result. */
#ifndef CUDACC_DRIVER_RUN_EXECUTE_H
#define CUDACC_DRIVER_RUN_EXECUTE_H

#include "driver/run/run.h"

enum execute_mode {
    EXECUTE_HERE,
    EXECUTE_ANYWHERE, /* it may be sent to another machine */
    EXECUTE_GUESS,    /* see guess.h */
};

/* The step's inputs exist. */
void execute_step(const struct run *run, size_t index, enum execute_mode mode,
                  struct step_result *result);
/* Runs the step's tool here, observed, and checks and tidies its outputs. */
void execute_here(const struct run *run, const struct step *step, struct step_result *result);

#endif
