/* Work that only later calls gain from, done by a fork that holds nothing of the build's. As a
 * member of the pool it is the only one to do that work, and `cudacc clean` ends it. */
#ifndef CUDACC_DRIVER_REUSE_BACKGROUND_H
#define CUDACC_DRIVER_REUSE_BACKGROUND_H

#include "driver/reuse/strategy.h"

struct background_work {
    struct digest key;
    /* The run has a scratch folder on the store's file system, and no shared cache. False if the
     * work can never be done, so that it is not tried again. */
    bool (*perform)(const struct run *run, const struct step *step, const void *data);
    const void *data;
};

/* Returns at once. Nothing is done while memory is short. */
void background_start(const struct task *task, const struct background_work *work);

#endif
