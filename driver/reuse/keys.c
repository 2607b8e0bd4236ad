#include "driver/reuse/keys.h"

#include "driver/observe/facts.h"
#include "support/arena.h"
#include "toolchains/source_text.h"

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
    key_variables(&key, &step->env, tools_variable_scope(step));
    /* Release 0.1.0 did not observe them. */
    if (step_has_argument(step, tool_of(step)->inode_flags))
        wire_put_text(&key, "inodes");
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
            step->ignores_line_numbers && host_source_reduce(path, false, &reduced);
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

const struct step *step_as_first_released(const struct step *step)
{
    if (tools_settings(&step->env, tools_variable_scope(step)).count ==
        tools_settings(&step->env, VARIABLES_OF_ALL).count)
        return NULL;
    struct step *released = arena_alloc(sizeof *released);
    *released = *step;
    released->keys_all_variables = true;
    return released;
}

struct digest step_derived_key(const struct plan *plan, const struct step *step,
                               const char *purpose, const struct digest *detail)
{
    const struct digest command_key = step_command_key(plan, step);
    struct buffer key = {0};
    wire_put_text(&key, purpose);
    buffer_append(&key, &command_key, sizeof command_key);
    buffer_append(&key, detail, detail == NULL ? 0 : sizeof *detail);
    return hash_buffer(&key);
}

struct strvec step_stored_outputs(const struct step *step)
{
    struct strvec paths = {0};
    for (size_t i = 0; i < step->output_count; i++)
        if (!step->outputs[i].discarded)
            strvec_push(&paths, step->outputs[i].path);
    return paths;
}

struct digest step_outputs_digest(const struct step *step)
{
    const struct strvec paths = step_stored_outputs(step);
    struct buffer digests = {0};
    for (size_t i = 0; i < paths.count; i++) {
        struct digest digest = {0};
        (void)hash_file(paths.items[i], &digest);
        buffer_append(&digests, &digest, sizeof digest);
    }
    return hash_buffer(&digests);
}
