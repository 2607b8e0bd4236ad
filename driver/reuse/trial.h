/* A shortcut that rests on how a tool behaves is tried against a full run: the first time that it
 * meets a release that the tests do not cover, and always under the verify setting. The verdict is
 * kept for that tool's contents and options. */
#ifndef CUDACC_DRIVER_REUSE_TRIAL_H
#define CUDACC_DRIVER_REUSE_TRIAL_H

#include "driver/reuse/strategy.h"

struct trial {
    const char *shortcut;  /* its name for people; NULL when no trial is under way */
    struct digest outcome; /* that it gave */
};

/* False when it has once failed its trial. */
bool trial_allows(const struct task *task, const char *shortcut);
/* Given what the shortcut made: true if that can be used as it is. Otherwise the strategy must
 * decline, and call trial_end with what it learns. */
bool trial_is_over(const struct task *task, const char *shortcut, const struct step_result *made,
                   struct trial *trial);
void trial_end(const struct task *task, const struct trial *trial, struct step_result *result);

#endif
