/* A host compile whose fatbin alone has changed keeps its object, and the new fatbin is put in.
 * This serves where late binding cannot: on clang, and with debug information. */
#include "toolchains/rebind.h"
#include "cache/results.h"
#include "driver/observe/facts.h"
#include "driver/reuse/keys.h"
#include "driver/reuse/trial.h"
#include "support/file.h"
#include "support/path.h"
#include "toolchains/source_text.h"

#define SHORTCUT "putting a new fatbin into the object"

struct notes {
    bool has_key;
    struct digest key;
    struct trial trial;
};

static bool compute_key(const struct task *task, const struct fatbin *fatbin, struct digest *key)
{
    const struct step *step = task->step;
    struct buffer fields = {0};
    struct digest digest = {0};
    wire_put_bytes(&fields, fatbin->frame.data, fatbin->frame.size);
    for (size_t i = 0; i < step->inputs.count; i++) {
        const char *path = step->inputs.items[i];
        struct buffer reduced = {0};
        if (text_equal(path, step->fatbin))
            continue;
        if (host_source_reduce(path, true, &reduced))
            digest = hash_buffer(&reduced);
        else if (!hash_file(path, &digest))
            return false;
        buffer_append(&fields, &digest, sizeof digest);
    }
    if (step->reads_source && hash_file(step->source, &digest))
        buffer_append(&fields, &digest, sizeof digest);
    digest = hash_buffer(&fields);
    *key = step_derived_key(&task->run->plan, step, "any fatbin", &digest);
    return true;
}

static bool try_rebinding(struct task *task, void *memory, struct step_result *result)
{
    struct notes *notes = memory;
    const struct step *step = task->step;
    const struct call call = call_without_remote(task->run->call);
    struct fatbin before;
    struct fatbin after;
    notes->has_key = step->fatbin != NULL && !step->uncached && call.config.late_binding &&
                     call.store.dir != NULL && trial_allows(task, SHORTCUT) &&
                     fatbin_read(step->fatbin, &after) && compute_key(task, &after, &notes->key);
    if (!notes->has_key)
        return false;
    const struct observation_context context = facts_context(&call);
    const char *old =
        text_format("%s/old%zu%s", call.scratch, task->index, path_suffix(step->fatbin));
    struct strvec files = step_stored_outputs(step);
    struct result found;
    struct buffer object = {0};
    strvec_push(&files, old);
    if (!results_get(&context, notes->key, &files, &found) || !fatbin_read(old, &before) ||
        !file_read(step->outputs->path, FILE_READ_LIMIT, &object) ||
        !object_rebind(&object, &before, &after) ||
        !file_write(step->outputs->path, object.data, object.size))
        return false;
    const struct step_result made = {
        .origin = ORIGIN_REBOUND,
        .out = path_map_bytes_to_real(&task->run->plan.paths, found.out),
        .err = path_map_bytes_to_real(&task->run->plan.paths, found.err),
        .work_seconds = found.seconds,
        .observations = found.observations};
    /* With one of the same size, nothing rests on how the object is laid out. */
    if ((before.data.size != after.data.size || call.config.verify) &&
        !trial_is_over(task, SHORTCUT, &made, &notes->trial))
        return false;
    *result = made;
    /* The new fatbin may name a folder that the old one did not. */
    facts_observe_step(&call, step, result);
    return true;
}

static void learn(struct task *task, void *memory, struct step_result *result)
{
    const struct notes *notes = memory;
    const struct call call = call_without_remote(task->run->call);
    const struct path_map *paths = &task->run->plan.paths;
    trial_end(task, &notes->trial, result);
    if (!notes->has_key || !step_succeeded(result) || result->why_unstored != NULL ||
        !observations_sort_unique(&result->observations))
        return;
    struct strvec files = step_stored_outputs(task->step);
    strvec_push(&files, task->step->fatbin);
    (void)results_put(&call.store, notes->key, &files,
                      &(struct result){.out = path_map_bytes_to_portable(paths, result->out),
                                       .err = path_map_bytes_to_portable(paths, result->err),
                                       .seconds = result->work_seconds,
                                       .observations = result->observations});
}

const struct strategy rebind_strategy = {sizeof(struct notes), try_rebinding, learn};
