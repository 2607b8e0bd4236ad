/* Two edits to what clang writes, which no flag can ask for. */
#include "clang.h"

#include "arena.h"
#include "file.h"
#include "hash.h"

#include <string.h>

#define MODULE_SYMBOL "__fatbinwrap"
#define MODULE_PREFIX "__nv_"

static const char *add_edit(struct clang_build *build, struct step edit, const char *input,
                            const char *path, const char *destination)
{
    struct step *step = plan_insert(build->plan, build->plan->count, STEP_INTERNAL);
    *step = edit;
    step->kind = STEP_INTERNAL;
    step->source = step[-1].source;
    strvec_push(&step->inputs, input);
    if (destination != NULL)
        return translation_output(build->plan, step, destination);
    return step_add_output(step, path, NULL)->path;
}

static enum step_verdict write_result(const struct step *step, const struct buffer *result)
{
    return file_write(step->outputs[0].path, result->data, result->size) ? STEP_HOLDS : STEP_REFUTED;
}

struct retargeting {
    const char *version;
    const char *arch;
};

/* Replaces the word that follows the first `directive`. */
static void set_directive(struct buffer *ptx, const char *directive, const char *value)
{
    const char *at = strstr(buffer_text(ptx), directive);
    if (at == NULL)
        return;
    at += strlen(directive);
    struct buffer edited = {0};
    buffer_append(&edited, ptx->data, (size_t)(at - ptx->data));
    buffer_append_text(&edited, value);
    buffer_append_text(&edited, at + strcspn(at, ",\n"));
    *ptx = edited;
}

static enum step_verdict retarget(const struct step *step, struct buffer *out)
{
    (void)out;
    const struct retargeting *wanted = step->builtin_data;
    struct buffer ptx = {0};
    if (!file_read(step->inputs.items[0], FILE_READ_LIMIT, &ptx))
        return STEP_REFUTED;
    if (wanted->version != NULL)
        set_directive(&ptx, "\n.version ", wanted->version);
    set_directive(&ptx, "\n.target sm_", wanted->arch);
    return write_result(step, &ptx);
}

const char *clang_add_retarget(struct clang_build *build, const char *input, const char *arch,
                               const char *path, const char *destination)
{
    struct retargeting *wanted = arena_alloc(sizeof *wanted);
    *wanted = (struct retargeting){build->facts.ptx_version, arch};
    struct step edit = {
        .tool = text_format("mark the PTX as for sm_%s, which this clang does not know", arch),
        .builtin = retarget,
        .builtin_data = wanted,
    };
    return add_edit(build, edit, input, path, destination);
}

/* clang names a module after its source's path as typed, and the device link needs distinct names.
 * The new name is as long as the old, so that nothing in the object moves. */
static enum step_verdict rename_module(const struct step *step, struct buffer *out)
{
    (void)out;
    struct buffer object = {0};
    if (!file_read(step->inputs.items[0], FILE_READ_LIMIT, &object))
        return STEP_REFUTED;
    const char *symbol = memmem(object.data, object.size, MODULE_SYMBOL MODULE_PREFIX,
                                strlen(MODULE_SYMBOL MODULE_PREFIX));
    if (symbol != NULL) {
        const char *old = text_format("%s", symbol + strlen(MODULE_SYMBOL));
        const char *name = text_format(MODULE_PREFIX "%s", hash_hex(hash_text(step->builtin_data)));
        if (strlen(old) <= strlen(name))
            object = buffer_replace(&object, old, text_slice(name, strlen(old)));
    }
    return write_result(step, &object);
}

static bool always(const struct step *step)
{
    (void)step;
    return true;
}

const char *clang_add_module_rename(struct clang_build *build, const char *input,
                                    const char *source, const char *path, const char *destination)
{
    struct step edit = {
        .tool = "name the module",
        .builtin = rename_module,
        .builtin_data = text_format("%s %s", build->plan->identity, source),
        .is_personal = always,
    };
    return add_edit(build, edit, input, path, destination);
}
