/* Carrying out one step, by the cheapest means that gives its result. */
#ifndef CUDACC_DRIVER_RUN_EXECUTE_H
#define CUDACC_DRIVER_RUN_EXECUTE_H

#include "driver/reuse/strategy.h"

void execute_step(const struct run *run, size_t index, enum task_mode mode,
                  struct step_result *result);

#endif
