/* A strategy is a cheaper way to a step's result than running its tool here in full. The executor
 * tries each in turn, also under TASK_GUESS and the verify setting, and then launches the tool. */
#ifndef CUDACC_DRIVER_REUSE_STRATEGY_H
#define CUDACC_DRIVER_REUSE_STRATEGY_H

#include "cache/results.h"
#include "driver/reuse/timings.h"

enum task_mode {
    TASK_HERE,
    TASK_ANYWHERE, /* it may be sent to another machine */
    TASK_GUESS,    /* the step's guess runs in its place: see guess.h */
};

/* One step being carried out, in a process of its own. Its inputs exist, but for a guessed one. */
struct task {
    const struct run *run;
    size_t index;
    const struct step *step;
    enum task_mode mode;
    int lock;             /* that keeps other calls from doing the same work; or -1 */
    bool keeps_timings;   /* some strategy will want them next time */
    double probe_seconds; /* to be kept with them */
    struct digest key;    /* in the step cache, once that is known */
    const char *change;   /* why the result under that key is stale, or NULL */
};

struct strategy {
    size_t notes_size; /* of the zeroed memory in which `try` leaves notes for `learn` */
    /* True ends the search. The result then lists every observation that its outputs rest on, since
     * the step cache stores it. To decline, leave it untouched; the task may still be changed. */
    bool (*try)(struct task *task, void *notes, struct step_result *result);
    /* Optional. After it has declined, it is told the result, even a failure. */
    void (*learn)(struct task *task, void *notes, struct step_result *result);
};

extern const struct strategy guess_strategy;
extern const struct strategy step_cache_strategy;
extern const struct strategy moved_step_strategy;
extern const struct strategy rebind_strategy;
extern const struct strategy comments_strategy;
extern const struct strategy cutoff_inputs_strategy;
extern const struct strategy cutoff_source_strategy;
extern const struct strategy worker_strategy;
extern const struct strategy snapshot_strategy;
extern const struct strategy precompiled_strategy;
extern const struct strategy prelude_strategy;
extern const struct strategy macros_strategy;

/* As results_get_judged, into the step's outputs. `judge` may be NULL. */
bool step_cache_get(const struct task *task, const struct results_judge *judge, struct digest key,
                    struct result *found);
/* Makes a result from the cache, whose files are in place, the step's. */
void step_cache_serve(const struct run *run, const struct result *found,
                      struct step_result *result);
/* Whether the step may be found under the folders of an earlier call. It reads the inputs. */
bool moved_step_is_likely(const struct task *task);
/* Whether the scheduler should start the step as TASK_ANYWHERE. */
bool worker_wants(const struct run *run, const struct step *step);

#endif
