#include "driver/run/execute.h"

#include "driver/memory/peaks.h"
#include "driver/observe/launch.h"
#include "driver/reuse/cutoff.h"
#include "driver/reuse/keys.h"
#include "plan/reasons.h"
#include "support/arena.h"

#include <unistd.h>

/* The guess comes first, since it changes the task; then the cheapest. They learn in reverse. */
static const struct strategy *const strategies[] = {
    &guess_strategy,    &step_cache_strategy,    &moved_step_strategy,    &rebind_strategy,
    &comments_strategy, &cutoff_inputs_strategy, &cutoff_source_strategy, &worker_strategy,
    &snapshot_strategy, &precompiled_strategy,   &prelude_strategy,       &macros_strategy,
};

static void try_from(size_t first, struct task *task, struct step_result *result)
{
    if (first == COUNT_OF(strategies)) {
        (void)launch_step(task->run, task->step, result);
        return;
    }
    const struct strategy *strategy = strategies[first];
    void *notes = arena_alloc(strategy->notes_size);
    if (strategy->try(task, notes, result))
        return;
    try_from(first + 1, task, result);
    if (strategy->learn != NULL)
        strategy->learn(task, notes, result);
}

void execute_step(const struct run *run, size_t index, enum task_mode mode,
                  struct step_result *result)
{
    const struct step *step = &run->plan.steps[index];
    if (step->may_show_call_id && tool_of(step)->tie_id_to_inputs != NULL)
        step = tool_of(step)->tie_id_to_inputs(step, run->plan.paths.checkout != NULL);
    struct task task = {.run = run, .index = index, .step = step, .mode = mode, .lock = -1};
    if (step->kind != STEP_BUILTIN)
        peaks_expect(&run->call->store, step, run->call->demand);
    if (step->kind == STEP_BUILTIN) {
        if (!tool_of(step)->run(step, &result->out))
            result->plan_error = REASON_UNKNOWN_PLAN;
    } else if (run->is_unobserved) {
        launch_unobserved(run->call, step, NULL, result);
        result->why_unstored = REASON_STEP_FAILED;
        if (!run->is_whole)
            launch_finish(run, step, result);
    } else if (run->is_whole) {
        (void)launch_step(run, step, result);
    } else {
        try_from(0, &task, result);
    }
    result->key = hash_equal(task.key, (struct digest){0}) ? 0 : hash_number(task.key);
    result->command = hash_number(step_command_key(&run->plan, &run->plan.steps[index]));
    result->change = task.change;
    task.keeps_timings |= cutoff_times_front_end(step) && !run->is_unobserved;
    if (task.keeps_timings && step_succeeded(result))
        timings_store(
            run, step,
            (struct timings){result->work_seconds, task.probe_seconds, result->spared_seconds});
    peaks_remember(&run->call->store, step, run->call->demand, result);
    if (task.lock >= 0)
        close(task.lock);
}
