/* The cutoff for a step that reads its source itself, such as clang's device pass. It has no inputs
 * to keep from a cold build, so its first probe only prepares for the next edit. */
#include "driver/observe/launch.h"
#include "driver/reuse/cutoff.h"
#include "support/file.h"

struct notes {
    struct cutoff cutoff;
    bool is_blocked; /* the source has something that makes its IR no guide */
};

/* Whether the file is a tool's own or named by an option, rather than reached from the source. */
static bool is_given(const struct step *step, const struct step_result *result, const char *path)
{
    return strset_contains(&result->programs, path) ||
           (!text_equal(path, step->source) && strvec_contains(&step->argv, path));
}

/* The observations of the whole step, less the source and headers for which the IR stands. */
static struct observations beyond_probe(const struct step *step, const struct step_result *probed,
                                        const struct step_result *result)
{
    struct strset front_end = {0};
    struct observations rest = {0};
    for (size_t i = 0; i < probed->observations.count; i++)
        if (probed->observations.items[i].kind != OBSERVED_FACT)
            strset_add(&front_end, probed->observations.items[i].name);
    for (size_t i = 0; i < result->observations.count; i++) {
        struct observation *observation = &result->observations.items[i];
        if (!strset_contains(&front_end, observation->name) ||
            is_given(step, result, observation->name))
            observations_add(&rest, observation);
    }
    return rest;
}

static bool try_cutoff(struct task *task, void *memory, struct step_result *result)
{
    struct notes *notes = memory;
    struct cutoff *cutoff = &notes->cutoff;
    const struct run *run = task->run;
    const struct step *step = task->step;
    struct step_result preprocessed = {0};
    struct result found;
    if (!step->reads_source || !cutoff_begin(task, cutoff) ||
        !launch_step(run, plan_extra(&run->plan, step, EXTRA_PREPROCESS), &preprocessed))
        return false;
    notes->is_blocked = file_contains_any(step->outputs->path, tool_of(step)->ir->blockers);
    if (notes->is_blocked || !launch_step(run, cutoff->probe, &cutoff->probed) ||
        cutoff->probed.why_unstored != NULL)
        return false;
    cutoff_read_ir(cutoff->probe, cutoff);
    task->probe_seconds = preprocessed.work_seconds + cutoff->probed.work_seconds;
    if (!cutoff_find(task, cutoff, step->outputs->path, &found))
        return false;
    return cutoff_serve(task, cutoff, &found, result);
}

static void learn(struct task *task, void *memory, struct step_result *result)
{
    const struct notes *notes = memory;
    const struct cutoff *cutoff = &notes->cutoff;
    (void)cutoff_learn(task, cutoff, result);
    if (cutoff->probe == NULL || !step_succeeded(result))
        return;
    task->keeps_timings |= notes->is_blocked;
    if (notes->is_blocked || (cutoff->has_ir && !hash_equal(cutoff_diagnostics(result),
                                                            cutoff_diagnostics(&cutoff->probed)))) {
        /* Probes cannot help this source. Recording one as too slow stops the next. */
        task->probe_seconds = result->work_seconds;
    } else if (cutoff->has_ir && result->why_unstored == NULL) {
        struct result made = {.seconds = result->work_seconds,
                              .observations = beyond_probe(task->step, &cutoff->probed, result)};
        cutoff_store(task, cutoff->ir, task->step->outputs->path, &made);
    }
}

const struct strategy cutoff_source_strategy = {sizeof(struct notes), try_cutoff, learn};
