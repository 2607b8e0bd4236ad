/* A long device step runs on another machine. */
#include "driver/distribute/distribute.h"
#include "driver/observe/judge.h"
#include "driver/observe/launch.h"
#include "driver/reuse/strategy.h"
#include "support/arena.h"

bool worker_wants(const struct run *run, const struct step *step)
{
    return run->call->config.distribute != NULL && run->threads != 1 &&
           distribute_wants(run->call, step, timings_load(run, step).seconds);
}

static bool try_worker(struct task *task, void *notes, struct step_result *result)
{
    (void)notes;
    const struct run *run = task->run;
    struct step_result sent = {.origin = ORIGIN_WORKER, .started = process_steady_clock()};
    struct strvec tool_files = {0};
    task->keeps_timings |= run->call->config.distribute != NULL;
    if (task->mode != TASK_ANYWHERE ||
        !distribute_step(run->call, &run->plan, task->step, &sent, &tool_files))
        return false;
    sent.work_seconds = process_steady_clock() - sent.started;
    /* The worker's files were equal to these, so it is as if these had run. */
    struct events events = {0};
    for (size_t i = 0; i < tool_files.count; i++)
        LIST_APPEND(&events, (struct event){EVENT_EXECUTED, .text = tool_files.items[i]});
    struct programs programs = programs_of(task->step, &events);
    programs.are_all = true;
    judge_events(run, task->step, &events, &programs, &sent);
    launch_finish(run, task->step, &sent);
    *result = sent;
    return true;
}

const struct strategy worker_strategy = {.try = try_worker};
