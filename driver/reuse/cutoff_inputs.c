/* The cutoff for a step whose inputs are preprocessed, such as cicc. A cold build never probes: it
 * keeps a slow step's inputs and output, and the next miss probes those before its own. */
#include "driver/observe/facts.h"
#include "driver/observe/launch.h"
#include "driver/reuse/cutoff.h"
#include "driver/reuse/keys.h"
#include "support/file.h"
#include "support/path.h"

#include <stdio.h>

static struct strvec moved(const struct strvec *words, const char *from, const char *to)
{
    struct strvec result = {0};
    for (size_t i = 0; i < words->count; i++)
        strvec_push(&result, text_replace(words->items[i], from, to));
    return result;
}

/* The probe with all its files in a folder of its own, where nothing else reads them. */
static struct step side_probe(const struct task *task, const struct step *probe)
{
    const char *from = plan_folder(&task->run->plan);
    const char *to = text_format("%s/probe%zu", from, task->index);
    struct step side = *probe;
    side.argv = moved(&probe->argv, from, to);
    side.inputs = moved(&probe->inputs, from, to);
    side.outputs = NULL;
    side.output_count = side.output_capacity = 0;
    side.uncached = true;
    for (size_t i = 0; i < probe->output_count; i++)
        step_add_output(&side, text_replace(probe->outputs[i].path, from, to), NULL)->discarded =
            true;
    (void)file_make_folders(path_folder(side.outputs->path), 0700);
    return side;
}

/* Probes flattened copies of `inputs`. */
static bool find_ir(struct task *task, const struct step *side, const struct strvec *inputs,
                    struct cutoff *cutoff)
{
    for (size_t i = 0; i < side->inputs.count; i++) {
        struct buffer text = {0};
        if (!file_read(inputs->items[i], FILE_READ_LIMIT, &text))
            return false;
        if (!step_has_argument(side, tool_of(side)->ir->line_flags))
            tool_of(side)->ir->flatten(&text);
        if (!file_write(side->inputs.items[i], text.data, text.size))
            return false;
    }
    struct step_result result = {0};
    /* A tool may succeed without writing, and the last probe's IR must not pass for this one's. */
    (void)remove(side->outputs->path);
    if (launch_step(task->run, side, &result))
        cutoff_read_ir(side, cutoff);
    task->probe_seconds = result.work_seconds;
    return cutoff->has_ir;
}

static struct digest unprobed_key(const struct task *task)
{
    return step_derived_key(&task->run->plan, task->step, "unprobed", NULL);
}

static void keep_unprobed(const struct task *task, const struct step_result *result)
{
    const struct digest diagnostics = cutoff_diagnostics(result);
    struct strvec files = strvec_copy(&task->step->inputs);
    struct buffer record = {0};
    strvec_push(&files, task->step->outputs->path);
    buffer_append(&record, &diagnostics, sizeof diagnostics);
    observations_encode(&record, &result->observations, true);
    (void)store_put(&task->run->call->store, unprobed_key(task), &record, &files);
}

static bool probe_prints_all(const struct run *run, const struct step *side,
                             struct digest diagnostics)
{
    struct step_result result = {0};
    return hash_equal(diagnostics, cutoff_diagnostics(&result)) ||
           (launch_step(run, side, &result) &&
            hash_equal(diagnostics, cutoff_diagnostics(&result)));
}

static void probe_unprobed(struct task *task, const struct step *side)
{
    const struct run *run = task->run;
    const struct observation_context context = facts_context(run->call);
    const char *output = text_format("%s.previous", side->outputs->path);
    struct strvec files = strvec_copy(&side->inputs);
    struct buffer record = {0};
    strvec_push(&files, output);
    if (!store_get(&run->call->store, unprobed_key(task), &record, &files))
        return;
    store_remove(&run->call->store, unprobed_key(task));

    struct wire_reader reader = wire_read(&record);
    struct digest diagnostics;
    wire_get_fixed(&reader, &diagnostics, sizeof diagnostics);
    struct result made = {.seconds = timings_load(run, task->step).seconds,
                          .observations = observations_decode(&reader)};
    struct cutoff cutoff = {0};
    uint64_t cost = 0;
    if (!reader.failed && observations_check(&made.observations, &context, &cost) == NULL &&
        probe_prints_all(run, side, diagnostics) && find_ir(task, side, &side->inputs, &cutoff))
        cutoff_store(task, cutoff.ir, output, &made);
}

static bool try_cutoff(struct task *task, void *notes, struct step_result *result)
{
    struct cutoff *cutoff = notes;
    struct result found;
    if (task->step->reads_source || !cutoff_begin(task, cutoff) || cutoff->probe->output_count == 0)
        return false;
    const struct step side = side_probe(task, cutoff->probe);
    probe_unprobed(task, &side);
    /* The last probe, of the input as it is, gives this compile's own stubs and diagnostics. */
    if (!find_ir(task, &side, &task->step->inputs, cutoff) ||
        !cutoff_find(task, cutoff, side.outputs->path, &found) ||
        !launch_step(task->run, cutoff->probe, &cutoff->probed) ||
        rename(side.outputs->path, task->step->outputs->path) != 0)
        return false;
    return cutoff_serve(task, cutoff, &found, result);
}

static void learn(struct task *task, void *notes, struct step_result *result)
{
    const struct cutoff *cutoff = notes;
    const bool is_slow = cutoff_learn(task, cutoff, result);
    if (cutoff->probe == NULL || !step_succeeded(result) || result->why_unstored != NULL)
        return;
    struct result made = {.seconds = result->work_seconds};
    observations_extend(&made.observations, &result->observations);
    if (cutoff->has_ir &&
        hash_equal(cutoff_diagnostics(result), cutoff_diagnostics(&cutoff->probed)))
        cutoff_store(task, cutoff->ir, task->step->outputs->path, &made);
    else if (is_slow)
        keep_unprobed(task, result);
}

const struct strategy cutoff_inputs_strategy = {sizeof(struct cutoff), try_cutoff, learn};
