/* A front end starts from where an earlier one had finished the same leading includes. */
#include "driver/reuse/snapshot_launch.h"
#include "driver/reuse/trial.h"

#define TAKING "taking a snapshot"
#define RESUMING "resuming a snapshot"

static bool try_snapshot(struct task *task, void *trial, struct step_result *result)
{
    struct step_result made;
    if (!task->step->may_resume || !task->run->call->config.snapshots ||
        !trial_allows(task, TAKING) || !trial_allows(task, RESUMING) ||
        !snapshot_launch(task, &made) ||
        !trial_is_over(task, made.origin == ORIGIN_SNAPSHOT ? RESUMING : TAKING, &made, trial))
        return false;
    *result = made;
    return true;
}

static void learn(struct task *task, void *trial, struct step_result *result)
{
    trial_end(task, trial, result);
}

const struct strategy snapshot_strategy = {sizeof(struct trial), try_snapshot, learn};
