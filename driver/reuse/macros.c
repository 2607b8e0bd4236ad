/* A source that is edited only after its includes is preprocessed from there: see
 * toolchains/macros.h. The macros are gathered in the background, after the first such edit. */
#include "toolchains/macros.h"
#include "cache/digests.h"
#include "cache/results.h"
#include "driver/observe/facts.h"
#include "driver/observe/launch.h"
#include "driver/reuse/background.h"
#include "driver/reuse/keys.h"
#include "driver/reuse/trial.h"
#include "support/file.h"
#include "support/path.h"
#include "toolchains/source_text.h"

#include <stdlib.h>

#define SHORTCUT "precompiled macros"

struct notes {
    struct buffer source;
    struct digest key;
    bool is_missing;
    struct trial trial;
    /* For the background. */
    struct buffer output;
    struct macros_prefix prefix;
    struct observations observations;
};

/* `output` holds the prefix, and gets the rest. */
static bool preprocess_rest(const struct run *run, const struct step *step, const char *header,
                            const struct notes *notes, struct buffer *output,
                            struct step_result *result)
{
    struct buffer rest = {0};
    struct buffer written = {0};
    const char *name = source_name(output);
    const char *written_path = text_format("%s.ii", header);
    struct step variant = *step;
    variant.source = text_format("%s.rest", header);
    variant.argv = macros_command(step, header, variant.source);
    variant.argv.items[strvec_find(&variant.argv, step->outputs->path)] = written_path;
    if (name == NULL || !macros_write_rest(&notes->source, name, notes->prefix.next_line, &rest) ||
        !file_write(variant.source, rest.data, rest.size))
        return false;
    (void)launch_observed(run, &variant, result);
    return step_succeeded(result) && result->out.size + result->err.size == 0 &&
           file_read(written_path, FILE_READ_LIMIT, &written) &&
           macros_append_rest(output, &written, notes->prefix.next_line);
}

static bool observe_source(const struct call *call, const char *path, const struct buffer *text,
                           struct observations *list)
{
    const struct observation_context context = facts_context(call);
    struct buffer now = {0};
    return observations_take(list, &context, OBSERVED_CONTENTS, path) &&
           file_read(path, FILE_READ_LIMIT, &now) &&
           hash_equal(hash_buffer(&now), hash_buffer(text)) &&
           file_is_unchanged_since(path, call->started);
}

static bool try_macros(struct task *task, void *memory, struct step_result *result)
{
    struct notes *notes = memory;
    const struct step *step = task->step;
    const struct call call = call_without_remote(task->run->call);
    if (step->kind != STEP_PREPROCESS || !step->reads_source || step->uncached ||
        task->run->plan.host_release == 0 || !call.config.precompiled_headers ||
        call.store.dir == NULL || !macros_suit(step) || !trial_allows(task, SHORTCUT) ||
        !strvec_contains(&step->argv, step->outputs->path) ||
        !file_read(step->source, FILE_READ_LIMIT, &notes->source))
        return false;
    const struct digest includes =
        hash_bytes(notes->source.data, macros_includes_size(&notes->source));
    notes->key = step_derived_key(&task->run->plan, step, "macros", &includes);

    const struct observation_context context = facts_context(&call);
    const char *header = text_format("%s/macros%zu.h", call.scratch, task->index);
    const struct strvec files = STRVEC(header, text_format("%s.prefix", header));
    struct result found;
    struct buffer output = {0};
    struct step_result made = {.origin = ORIGIN_PRECOMPILED};
    notes->is_missing = !results_get(&context, notes->key, &files, &found);
    notes->prefix.next_line = notes->is_missing ? 0 : strtoul(buffer_text(&found.out), NULL, 10);
    if (notes->is_missing || !file_read(files.items[1], FILE_READ_LIMIT, &output) ||
        !preprocess_rest(task->run, step, header, notes, &output, &made) ||
        !observe_source(&call, step->source, &notes->source, &made.observations) ||
        !file_write(step->outputs->path, output.data, output.size))
        return false;
    observations_extend(&made.observations, &found.observations);
    made.work_seconds = found.seconds;
    launch_finish(task->run, step, &made);
    if (!trial_is_over(task, SHORTCUT, &made, &notes->trial))
        return false;
    *result = made;
    return true;
}

static bool list_macros(const struct run *run, const struct step *step, const char *flag,
                        struct buffer *text, struct step_result *result)
{
    const char *path = path_join(run->call->scratch, "listing");
    struct step variant = *step;
    variant.argv = strvec_copy(&step->argv);
    variant.argv.items[strvec_find(&step->argv, step->outputs->path)] = path;
    strvec_push(&variant.argv, flag);
    (void)launch_observed(run, &variant, result);
    return step_succeeded(result) && file_read(path, FILE_READ_LIMIT, text);
}

static bool gather(const struct run *run, const struct step *step, const void *data)
{
    const struct notes *notes = data;
    const char *header_path = path_join(run->call->scratch, "macros.h");
    const struct strvec files = STRVEC(header_path, path_join(run->call->scratch, "prefix"));
    struct buffer texts[2] = {0};
    struct step_result listed = {0};
    const bool is_listed = list_macros(run, step, "-dD", &texts[0], &listed) &&
                           list_macros(run, step, "-dM", &texts[1], &listed);
    /* The next edit may have come already. */
    observations_extend(&listed.observations, &notes->observations);
    if (!is_listed || listed.why_unstored != NULL ||
        !observations_sort_unique(&listed.observations))
        return true;

    struct buffer header = {0};
    struct result made = {.seconds = listed.work_seconds};
    for (size_t i = 0; i < listed.observations.count; i++) {
        const struct observation *read = &listed.observations.items[i];
        const bool is_text =
            read->kind == OBSERVED_CONTENTS && !strset_contains(&listed.programs, read->name);
        if (is_text && !macros_add_poison(read->name, &header))
            return false;
        if (!is_text || !text_equal(read->name, step->source))
            observations_add(&made.observations, read);
    }
    /* The macros must give this very output. */
    struct buffer output = {0};
    buffer_append(&output, notes->output.data, notes->prefix.size);
    if (!macros_write_header(&texts[0], &texts[1], &header) ||
        !file_write(files.items[0], header.data, header.size) ||
        !file_write(files.items[1], output.data, output.size) ||
        !preprocess_rest(run, step, header_path, notes, &output, &(struct step_result){0}) ||
        !hash_equal(hash_buffer(&output), hash_buffer(&notes->output)))
        return false;
    buffer_format(&made.out, "%lu", notes->prefix.next_line);
    (void)results_put(&run->call->store, notes->key, &files, &made);
    return true;
}

static void learn(struct task *task, void *memory, struct step_result *result)
{
    struct notes *notes = memory;
    const struct store *store = &task->run->call->store;
    trial_end(task, &notes->trial, result);
    if (!notes->is_missing || !step_succeeded(result) || result->why_unstored != NULL ||
        result->out.size + result->err.size > 0 ||
        !file_read(task->step->outputs->path, FILE_READ_LIMIT, &notes->output) ||
        !macros_find_prefix(&notes->output, &notes->prefix))
        return;
    const struct digest seen[] = {notes->key, hash_bytes(notes->output.data, notes->prefix.size)};
    const struct digest last_key = step_derived_key(&task->run->plan, task->step, "includes", NULL);
    struct buffer now = {0};
    struct buffer last = {0};
    buffer_append(&now, seen, sizeof seen);
    notes->observations = result->observations;
    if (store_get(store, last_key, &last, NULL) &&
        hash_equal(hash_buffer(&last), hash_buffer(&now)))
        background_start(task, &(struct background_work){hash_buffer(&now), gather, notes});
    else
        (void)store_put(store, last_key, &now, NULL);
}

const struct strategy macros_strategy = {sizeof(struct notes), try_macros, learn};
