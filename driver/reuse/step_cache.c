#include "driver/reuse/step_cache.h"

#include "driver/observe/facts.h"
#include "plan/reasons.h"
#include "support/path.h"

#include <stdlib.h>
#include <string.h>

struct digest step_command_key(const struct plan *plan, const struct step *step)
{
    const struct strvec *argv = step->key_argv.count > 0 ? &step->key_argv : &step->argv;
    const char *our_path = getenv("PATH");
    struct buffer key = {0};
    wire_put_text(&key, "step");
    wire_put_number(&key, argv->count);
    for (size_t i = 0; i < argv->count; i++)
        wire_put_text(&key, path_map_to_portable(&plan->paths, argv->items[i]));
    wire_put_number(&key, step->env.count);
    for (size_t i = 0; i < step->env.count; i++) {
        const char *setting = path_map_to_portable(&plan->paths, step->env.items[i]);
        /* What our own PATH finds is observed, so that users need not share one. */
        if (our_path != NULL && text_starts(setting, "PATH=") && text_ends(setting, our_path))
            setting = text_slice(setting, strlen(setting) - strlen(our_path));
        wire_put_text(&key, setting);
    }
    key_variables(&key, &step->env);
    for (size_t i = 0; i < step->output_count; i++)
        if (!step->outputs[i].discarded)
            wire_put_text(&key, path_map_to_portable(&plan->paths, step->outputs[i].path));
    return hash_buffer(&key);
}

bool step_key_compute(const struct plan *plan, const struct step *step, struct step_key *key)
{
    struct buffer fields = {0};
    struct digest digest = step_command_key(plan, step);
    buffer_append(&fields, &digest, sizeof digest);
    key->is_reduced = false;
    for (size_t i = 0; i < step->inputs.count; i++) {
        const char *path = step->inputs.items[i];
        struct buffer reduced = {0};
        const bool is_reduced =
            step->reduce_input != NULL && step->reduce_input(step, path, &reduced);
        if (is_reduced)
            digest = hash_buffer(&reduced);
        else if (!hash_file(path, &digest))
            return false;
        key->is_reduced |= is_reduced;
        wire_put_number(&fields, is_reduced);
        buffer_append(&fields, &digest, sizeof digest);
    }
    /* It is observed as well, but here it keeps manifests short. */
    if (step->reads_source && hash_file(step->source, &digest))
        buffer_append(&fields, &digest, sizeof digest);
    key->digest = hash_buffer(&fields);
    return true;
}

struct strvec step_stored_outputs(const struct step *step)
{
    struct strvec paths = {0};
    for (size_t i = 0; i < step->output_count; i++)
        if (!step->outputs[i].discarded)
            strvec_push(&paths, step->outputs[i].path);
    return paths;
}

bool step_cache_get(const struct run *run, const struct step *step, struct step_key key,
                    struct step_result *result, struct digest *entry)
{
    const struct observation_context context = facts_context(run->call);
    const struct strvec files = step_stored_outputs(step);
    struct result found;
    if (!results_get(&context, key.digest, &files, &found))
        return false;
    result->origin = found.is_remote ? ORIGIN_REMOTE_CACHE : ORIGIN_CACHE;
    result->out = path_map_bytes_to_real(&run->plan.paths, found.out);
    result->err = path_map_bytes_to_real(&run->plan.paths, found.err);
    result->work_seconds = found.seconds;
    result->observations = found.observations;
    *entry = found.entry;
    return true;
}

void step_cache_put(const struct run *run, const struct step *step, struct step_key key,
                    struct step_result *result)
{
    if (result->why_unstored == NULL && !observations_sort_unique(&result->observations))
        result->why_unstored = REASON_INPUT_CHANGED;
    if (result->why_unstored != NULL || (key.is_reduced && result->out.size + result->err.size > 0))
        return;
    const struct strvec files = step_stored_outputs(step);
    const struct result stored = {
        .out = path_map_bytes_to_portable(&run->plan.paths, result->out),
        .err = path_map_bytes_to_portable(&run->plan.paths, result->err),
        .seconds = result->work_seconds,
        .observations = result->observations,
    };
    if (!results_put(&run->call->store, key.digest, &files, &stored))
        result->why_unstored = REASON_CACHE_UNWRITABLE;
}
