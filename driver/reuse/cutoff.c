/* A cold build never probes. It keeps a slow step's inputs and output in the history, and the next
 * miss probes those before its own. A step that reads its source has no inputs to keep, so its
 * first probe only prepares for the next. */
#include "driver/reuse/cutoff.h"

#include "driver/observe/facts.h"
#include "driver/reuse/probe_reads.h"
#include "driver/reuse/step_cache.h"
#include "driver/run/execute.h"
#include "support/file.h"
#include "support/path.h"

#include <stdio.h>

/* Above this share of the step's time, the edits that a probe fails on cost more than the rest
 * save. */
static const double greatest_probe_share = 0.4;
/* Stands in for the preprocessing of a step that does its own. */
static const double usual_preprocess_seconds = 0.25;
static const double microseconds = 1e6;

struct timings {
    double seconds;
    double probe_seconds;
};

static struct digest derived_key(const struct run *run, const struct step *step,
                                 const char *purpose, const struct digest *detail)
{
    const struct digest command_key = step_command_key(&run->plan, step);
    struct buffer key = {0};
    wire_put_text(&key, purpose);
    buffer_append(&key, &command_key, sizeof command_key);
    buffer_append(&key, detail, detail == NULL ? 0 : sizeof *detail);
    return hash_buffer(&key);
}

static struct timings timings_load(const struct run *run, const struct step *step)
{
    struct buffer record = {0};
    if (!store_get(&run->call->store, derived_key(run, step, "history", NULL), &record, NULL))
        return (struct timings){0};
    struct wire_reader reader = wire_read(&record);
    struct timings timings;
    timings.seconds = (double)wire_get_number(&reader) / microseconds;
    timings.probe_seconds = (double)wire_get_number(&reader) / microseconds;
    return timings;
}

static void timings_store(const struct run *run, const struct step *step, struct timings timings)
{
    struct buffer record = {0};
    wire_put_number(&record, (uint64_t)(timings.seconds * microseconds));
    wire_put_number(&record, (uint64_t)(timings.probe_seconds * microseconds));
    (void)store_put(&run->call->store, derived_key(run, step, "history", NULL), &record, NULL);
}

double cutoff_last_seconds(const struct run *run, const struct step *step)
{
    return timings_load(run, step).seconds;
}

static struct digest digest_diagnostics(const struct step_result *result)
{
    struct buffer both = {0};
    wire_put_bytes(&both, result->out.data, result->out.size);
    wire_put_bytes(&both, result->err.data, result->err.size);
    return hash_buffer(&both);
}

static bool is_silent(struct digest diagnostics)
{
    return hash_equal(diagnostics, digest_diagnostics(&(struct step_result){0}));
}

static bool run_instead(const struct run *run, const struct step *step, struct strvec argv,
                        struct step_result *result)
{
    struct step probing = *step;
    probing.argv = argv;
    *result = (struct step_result){0};
    execute_here(run, &probing, result);
    return process_succeeded(result->exit) && result->plan_error == NULL;
}

static bool probe(const struct run *run, const struct step *step, struct step_result *result)
{
    return run_instead(run, step, step->probe_argv, result);
}

static struct strvec moved(const struct strvec *words, const char *from, const char *to)
{
    struct strvec result = {0};
    for (size_t i = 0; i < words->count; i++)
        strvec_push(&result, text_replace(words->items[i], from, to));
    return result;
}

/* The same step with all its files in a folder of its own, where nothing else reads them. */
static struct step side_step(const struct run *run, size_t index)
{
    const struct step *step = &run->plan.steps[index];
    const char *from = plan_folder(&run->plan);
    const char *to = text_format("%s/probe%zu", from, index);
    struct step copy = *step;
    copy.argv = copy.probe_argv = moved(&step->probe_argv, from, to);
    copy.inputs = moved(&step->inputs, from, to);
    copy.probed_output = text_replace(step->probed_output, from, to);
    copy.outputs = NULL;
    copy.output_count = 0;
    copy.uncached = true;
    for (size_t i = 0; i < step->output_count; i++)
        step_add_output(&copy, text_replace(step->outputs[i].path, from, to), NULL)->discarded =
            true;
    (void)file_make_folders(path_folder(copy.probed_output), 0700);
    return copy;
}

static bool find_ir(const struct run *run, const struct step *side, const struct strvec *inputs,
                    struct cutoff *cutoff)
{
    for (size_t i = 0; i < side->inputs.count; i++) {
        struct buffer text = {0};
        if (!file_read(inputs->items[i], FILE_READ_LIMIT, &text))
            return false;
        side->flatten_input(&text);
        if (!file_write(side->inputs.items[i], text.data, text.size))
            return false;
    }
    struct step_result result;
    struct buffer evidence = {0};
    /* A tool may succeed without writing, and the last probe's IR must not pass for this one's. */
    (void)remove(side->probed_output);
    const bool found = probe(run, side, &result) && side->read_probe(side, &evidence);
    cutoff->ir = hash_buffer(&evidence);
    cutoff->probe_seconds = result.work_seconds;
    return found;
}

static void keep_output(const struct run *run, const struct step *step, struct digest ir,
                        const char *path, struct result *made)
{
    const struct strvec files = STRVEC(path);
    if (observations_sort_unique(&made->observations))
        (void)results_put(&run->call->store, derived_key(run, step, "device IR", &ir), &files,
                          made);
}

static void keep_unprobed(const struct run *run, const struct step *step,
                          const struct step_result *result)
{
    const struct digest diagnostics = digest_diagnostics(result);
    struct strvec files = strvec_copy(&step->inputs);
    struct buffer record = {0};
    strvec_push(&files, step->probed_output);
    buffer_append(&record, &diagnostics, sizeof diagnostics);
    observations_encode(&record, &result->observations, true);
    (void)store_put(&run->call->store, derived_key(run, step, "unprobed", NULL), &record, &files);
}

/* A probe shows the front end's diagnostics afresh but not the optimiser's, so an output can be
 * reused only if the optimiser had none. */
static bool probe_prints_all(const struct run *run, const struct step *side,
                             struct digest diagnostics)
{
    struct step_result result;
    return is_silent(diagnostics) ||
           (probe(run, side, &result) && hash_equal(diagnostics, digest_diagnostics(&result)));
}

static void probe_previous(const struct run *run, const struct step *step, const struct step *side,
                           double seconds)
{
    const struct observation_context context = facts_context(run->call);
    const struct digest key = derived_key(run, step, "unprobed", NULL);
    const char *output = text_format("%s.previous", side->probed_output);
    struct strvec files = strvec_copy(&side->inputs);
    struct buffer record = {0};
    strvec_push(&files, output);
    if (!store_get(&run->call->store, key, &record, &files))
        return;
    store_remove(&run->call->store, key);

    struct wire_reader reader = wire_read(&record);
    struct digest diagnostics;
    wire_get_fixed(&reader, &diagnostics, sizeof diagnostics);
    struct result made = {.seconds = seconds, .observations = observations_decode(&reader)};
    struct cutoff cutoff;
    uint64_t cost = 0;
    if (!reader.failed && observations_check(&made.observations, &context, &cost) == NULL &&
        probe_prints_all(run, side, diagnostics) && find_ir(run, side, &side->inputs, &cutoff))
        keep_output(run, step, cutoff.ir, output, &made);
}

/* Until a probe has been timed, preprocessing stands in for the front end's share of the step. */
static double preprocess_seconds(const struct run *run, size_t index)
{
    const struct strvec *inputs = &run->plan.steps[index].inputs;
    for (size_t i = 0; i < inputs->count; i++) {
        const size_t producer = plan_producer(&run->plan, index, inputs->items[i]);
        if (producer < run->plan.count && run->plan.steps[producer].kind == STEP_PREPROCESS)
            return run->results[producer].work_seconds;
    }
    return run->plan.steps[index].reads_source ? usual_preprocess_seconds : 0;
}

static bool pays(const struct run *run, const struct cutoff *cutoff, double seconds)
{
    if (!cutoff->may_pay || seconds <= 0)
        return false;
    if (run->call->config.device_ir_cutoff_ratio == 0 || cutoff->probe_seconds == 0)
        return seconds >= cutoff->least_seconds;
    return cutoff->probe_seconds < greatest_probe_share * seconds;
}

void cutoff_begin(const struct run *run, size_t index, struct cutoff *cutoff)
{
    const struct step *step = &run->plan.steps[index];
    const struct config *config = &run->call->config;
    *cutoff = (struct cutoff){
        .may_pay = step->probe_argv.count > 0 && config->device_ir_cutoff && !config->verify &&
                   run->call->store.dir != NULL,
        .least_seconds = config->device_ir_cutoff_ratio * preprocess_seconds(run, index),
    };
    const struct timings timings = cutoff->may_pay ? timings_load(run, step) : (struct timings){0};
    cutoff->probe_seconds = timings.probe_seconds;
    cutoff->last_seconds = timings.seconds;
}

static bool find_output(const struct run *run, const struct step *step, const struct cutoff *cutoff,
                        const char *path, struct result *found)
{
    const struct observation_context context = facts_context(run->call);
    const struct strvec files = STRVEC(path);
    return cutoff->probed &&
           results_get(&context, derived_key(run, step, "device IR", &cutoff->ir), &files, found);
}

static bool try_on_inputs(const struct run *run, size_t index, struct cutoff *cutoff,
                          struct result *found)
{
    const struct step *step = &run->plan.steps[index];
    const struct step side = side_step(run, index);
    probe_previous(run, step, &side, cutoff->last_seconds);
    cutoff->probed = find_ir(run, &side, &step->inputs, cutoff);
    /* The last probe, of the input as it is, gives this compile's own stubs and diagnostics. */
    return find_output(run, step, cutoff, side.probed_output, found) &&
           probe(run, step, &cutoff->own) && rename(side.probed_output, step->probed_output) == 0;
}

static bool try_on_source(const struct run *run, const struct step *step, struct cutoff *cutoff,
                          struct result *found)
{
    struct buffer evidence = {0};
    struct step_result preprocessed;
    if (!run_instead(run, step, step->preprocess_argv, &preprocessed))
        return false;
    cutoff->is_futile = file_contains_any(step->probed_output, step->probe_blockers);
    if (cutoff->is_futile || !probe(run, step, &cutoff->own) || cutoff->own.why_unstored != NULL)
        return false;
    cutoff->probed = step->read_probe(step, &evidence);
    cutoff->ir = hash_buffer(&evidence);
    cutoff->probe_seconds = preprocessed.work_seconds + cutoff->own.work_seconds;
    return find_output(run, step, cutoff, step->probed_output, found);
}

bool cutoff_try(const struct run *run, size_t index, struct cutoff *cutoff,
                struct step_result *result)
{
    const struct step *step = &run->plan.steps[index];
    struct result found;
    if (!pays(run, cutoff, cutoff->last_seconds))
        return false;
    if (!(step->reads_source ? try_on_source(run, step, cutoff, &found)
                             : try_on_inputs(run, index, cutoff, &found)))
        return false;
    *result = cutoff->own;
    result->origin = ORIGIN_SAME_IR;
    result->work_seconds = found.seconds;
    observations_extend(&result->observations, &found.observations);
    timings_store(run, step, (struct timings){found.seconds, cutoff->probe_seconds});
    return true;
}

void cutoff_remember(const struct run *run, const struct step *step, const struct cutoff *cutoff,
                     const struct step_result *result)
{
    const bool is_slow = pays(run, cutoff, result->work_seconds);
    /* Without a probe of the input as it is, only silence shows that the optimiser had nothing to
     * say. */
    const bool probe_says_all =
        hash_equal(digest_diagnostics(result), digest_diagnostics(&cutoff->own));
    /* A probe that cannot succeed is recorded as one that saves nothing. */
    const bool is_futile =
        cutoff->is_futile || (step->reads_source && cutoff->probed && !probe_says_all);
    if (is_slow || cutoff->probed || is_futile || run->call->config.distribute != NULL)
        timings_store(run, step,
                      (struct timings){result->work_seconds,
                                       is_futile ? result->work_seconds : cutoff->probe_seconds});
    if (result->why_unstored != NULL)
        return;
    if (cutoff->probed && probe_says_all) {
        struct result made = {.seconds = result->work_seconds};
        if (step->reads_source)
            made.observations = probe_reads_subtract(step, &cutoff->own, result);
        else
            observations_extend(&made.observations, &result->observations);
        keep_output(run, step, cutoff->ir, step->probed_output, &made);
    } else if (is_slow && !step->reads_source) {
        keep_unprobed(run, step, result);
    }
}
