/* Running a front end from the best snapshot that there is, and leaving new ones for later. */
#ifndef CUDACC_DRIVER_REUSE_SNAPSHOT_LAUNCH_H
#define CUDACC_DRIVER_REUSE_SNAPSHOT_LAUNCH_H

#include "driver/reuse/strategy.h"

/* As launch_step, but true whenever there is a result, even a failure. After false, the tool is
 * still to be run in the ordinary way. A guess becomes the step that really ran. */
bool snapshot_launch(struct task *task, struct step_result *result);

/* The most memory that snapshots may hold. */
uint64_t snapshot_budget(const struct config *config);

#endif
