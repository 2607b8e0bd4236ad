#include "driver/reuse/cutoff.h"

#include "driver/observe/facts.h"
#include "driver/reuse/keys.h"

/* Above this share of the step's time, the probes that find new IR cost more than the rest save. */
static const double greatest_probe_share = 0.4;

bool cutoff_begin(struct task *task, struct cutoff *cutoff, double preprocess_seconds)
{
    const struct call *call = task->run->call;
    if (call->config.device_ir_cutoff && !call->config.verify && !call->config.recache &&
        call->store.dir != NULL)
        cutoff->probe = plan_extra(&task->run->plan, task->step, EXTRA_PROBE);
    if (cutoff->probe == NULL)
        return false;
    const struct timings timings = timings_load(task->run, task->step);
    cutoff->least_seconds = call->config.device_ir_cutoff_ratio * preprocess_seconds;
    task->probe_seconds = timings.probe_seconds;
    return task->mode != TASK_GUESS && cutoff_pays(task, cutoff, timings.seconds);
}

bool cutoff_pays(const struct task *task, const struct cutoff *cutoff, double seconds)
{
    if (task->run->call->config.device_ir_cutoff_ratio == 0 || task->probe_seconds == 0)
        return seconds > 0 && seconds >= cutoff->least_seconds;
    return task->probe_seconds < greatest_probe_share * seconds;
}

void cutoff_read_ir(const struct step *probe, struct cutoff *cutoff)
{
    struct buffer ir = {0};
    cutoff->has_ir = tool_of(probe)->ir->read(probe, &ir);
    cutoff->ir = hash_buffer(&ir);
}

static struct digest ir_key(const struct task *task, struct digest ir)
{
    return step_derived_key(&task->run->plan, task->step, "device IR", &ir);
}

bool cutoff_find(const struct task *task, const struct cutoff *cutoff, const char *path,
                 struct result *found)
{
    const struct observation_context context = facts_context(task->run->call);
    const struct strvec files = STRVEC(path);
    return cutoff->has_ir && results_get(&context, ir_key(task, cutoff->ir), &files, found);
}

void cutoff_serve(struct task *task, const struct cutoff *cutoff, const struct result *found,
                  struct step_result *result)
{
    *result = cutoff->probed;
    result->origin = ORIGIN_SAME_IR;
    result->work_seconds = found->seconds;
    observations_extend(&result->observations, &found->observations);
    task->keeps_timings = true;
}

void cutoff_store(const struct task *task, struct digest ir, const char *path, struct result *made)
{
    const struct strvec files = STRVEC(path);
    if (observations_sort_unique(&made->observations))
        (void)results_put(&task->run->call->store, ir_key(task, ir), &files, made);
}

struct digest cutoff_diagnostics(const struct step_result *result)
{
    struct buffer both = {0};
    wire_put_bytes(&both, result->out.data, result->out.size);
    wire_put_bytes(&both, result->err.data, result->err.size);
    return hash_buffer(&both);
}
