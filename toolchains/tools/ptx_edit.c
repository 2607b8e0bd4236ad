/* Edits clang's PTX where no flag can. Its parameters are the architecture and the least PTX
 * version. Its inputs are the PTX and, in a plan without shortcuts, the IR. */
#include "support/file.h"
#include "toolchains/tools/descriptors.h"

#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$"
#define HOST_USES " __clang_gpu_used_external["
#define FUNCTION ".extern .func "
#define DYNAMIC_SHARED "\n.extern .shared .align "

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

static struct buffer with_name_replaced(const struct buffer *ptx, const char *from, const char *to)
{
    struct buffer edited = {0};
    const char *rest = buffer_text(ptx);
    for (const char *at = NULL; (at = strstr(rest, from)) != NULL; rest = at + strlen(from)) {
        bool is_whole = strspn(at + strlen(from), NAME_CHARACTERS) == 0 &&
                        (at == ptx->data || strchr(NAME_CHARACTERS, at[-1]) == NULL);
        buffer_append(&edited, rest, (size_t)(at - rest));
        buffer_append_text(&edited, is_whole ? to : from);
    }
    buffer_append_text(&edited, rest);
    return edited;
}

/* In relocatable code, clang (18 to 22 at least) renames a static variable when it meets a use on
 * the host side, and leaves the kernels above that use with the old name, which nothing defines. */
static void reunite_static_variables(struct buffer *ptx)
{
    struct strvec lines = strvec_split(buffer_text(ptx), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        const char *mark = text_starts(line, ".visible ") ? strstr(line, "__static__") : NULL;
        if (mark == NULL)
            continue;
        const char *name = mark;
        while (name[-1] != ' ')
            name--;
        *ptx = with_name_replaced(ptx, text_slice(name, (size_t)(mark - name)),
                                  text_slice(name, strspn(name, NAME_CHARACTERS)));
    }
}

/* clang declares a kernel of another file as if it were a device function, which nvlink rejects.
 * Its list of what the host uses tells them apart. */
static void declare_kernels(struct buffer *ptx)
{
    const char *list = strstr(buffer_text(ptx), HOST_USES);
    if (list == NULL)
        return;
    const struct strvec words = strvec_split(text_slice(list, strcspn(list, "\n")), " {},;");
    struct strset kernels = {0};
    for (size_t i = 0; i < words.count; i++)
        (void)strset_add(&kernels, words.items[i]);
    struct buffer edited = {0};
    const char *rest = ptx->data;
    for (const char *at = NULL; (at = strstr(rest, FUNCTION)) != NULL;) {
        buffer_append(&edited, rest, (size_t)(at - rest));
        rest = at + strlen(FUNCTION);
        const char *name = text_slice(rest, strspn(rest, NAME_CHARACTERS));
        buffer_append_text(&edited, strset_contains(&kernels, name) ? ".extern .entry " : FUNCTION);
    }
    buffer_append_text(&edited, rest);
    *ptx = edited;
}

/* nvcc does so for dynamic shared memory and for arrays on the stack, and programs count on it. */
static void align_for_vectors(struct buffer *ptx, const char *declaration)
{
    for (unsigned bytes = 1; bytes < VECTOR_BYTES; bytes *= 2)
        *ptx = buffer_replace(ptx, text_format("%s%u ", declaration, bytes),
                              text_format("%s%u ", declaration, VECTOR_BYTES));
}

static void raise_version(struct buffer *ptx, const char *least)
{
    const char *at = strstr(buffer_text(ptx), "\n.version ");
    if (at == NULL)
        return;
    at += strlen("\n.version ");
    if (strverscmp(text_slice(at, strcspn(at, "\n")), least) < 0)
        set_directive(ptx, "\n.version ", least);
}

static bool fix_ptx(const struct step *step, struct buffer *out)
{
    (void)out;
    struct buffer ptx = {0};
    struct buffer ir = {0};
    if (!file_read(step->inputs.items[0], FILE_READ_LIMIT, &ptx))
        return false;
    align_for_vectors(&ptx, DYNAMIC_SHARED);
    align_for_vectors(&ptx, STACK_FRAME);
    if (step->inputs.count < 2 && ptx_may_misalign_arrays(buffer_text(&ptx)))
        return false;
    if (strstr(buffer_text(&ptx), PTX_DIRECTIVES_MARK) != NULL &&
        (step->inputs.count < 2 || !file_read(step->inputs.items[1], FILE_READ_LIMIT, &ir) ||
         !ptx_add_directives(&ptx, buffer_text(&ir))))
        return false;
    raise_version(&ptx, step->argv.items[1]);
    set_directive(&ptx, "\n.target sm_", step->argv.items[0]);
    if (strstr(buffer_text(&ptx), "__static__") != NULL)
        reunite_static_variables(&ptx);
    declare_kernels(&ptx);
    return file_write(step->outputs->path, ptx.data, ptx.size);
}

const struct tool ptx_edit_tool = {.name = "mend the PTX", .kind = STEP_BUILTIN, .run = fix_ptx};
const struct tool ptx_target_tool = {
    .name = "mark the PTX as for *", .kind = STEP_BUILTIN, .run = fix_ptx};
