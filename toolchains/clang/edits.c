/* Edits to what clang writes, which no flag can ask for. */
#include "toolchains/clang/clang.h"

#include "support/arena.h"
#include "support/file.h"
#include "support/hash.h"

#include <elf.h>
#include <string.h>

#define MODULE_SYMBOL "__fatbinwrap"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$"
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
    return file_write(step->outputs[0].path, result->data, result->size) ? STEP_HOLDS
                                                                         : STEP_REFUTED;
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

static enum step_verdict fix_ptx(const struct step *step, struct buffer *out)
{
    (void)out;
    const struct retargeting *wanted = step->builtin_data;
    struct buffer ptx = {0};
    if (!file_read(step->inputs.items[0], FILE_READ_LIMIT, &ptx))
        return STEP_REFUTED;
    if (wanted->version != NULL)
        set_directive(&ptx, "\n.version ", wanted->version);
    set_directive(&ptx, "\n.target sm_", wanted->arch);
    if (strstr(buffer_text(&ptx), "__static__") != NULL)
        reunite_static_variables(&ptx);
    return write_result(step, &ptx);
}

const char *clang_add_ptx_edit(struct clang_build *build, const char *input, const char *arch,
                               const char *path, const char *destination)
{
    bool is_known = text_equal(clang_known_arch(build, arch), arch);
    struct retargeting *wanted = arena_alloc(sizeof *wanted);
    *wanted = (struct retargeting){is_known ? NULL : build->info.ptx_version, arch};
    struct step edit = {
        .tool = is_known ? "mend names in the PTX" : text_format("mark the PTX as for sm_%s", arch),
        .builtin = fix_ptx,
        .builtin_data = wanted,
    };
    return add_edit(build, edit, input, path, destination);
}

static bool read_at(const struct buffer *file, uint64_t offset, void *record, size_t size)
{
    if (offset > file->size || size > file->size - offset)
        return false;
    memcpy(record, file->data + offset, size);
    return true;
}

bool clang_object_can_be_linked_twice(const char *path)
{
    struct buffer object = {0};
    Elf64_Ehdr header;
    Elf64_Shdr section;
    Elf64_Sym symbol;
    if (!file_read(path, FILE_READ_LIMIT, &object) ||
        !read_at(&object, 0, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return true;
    size_t definitions = 0;
    for (size_t i = 0; i < header.e_shnum; i++) {
        if (!read_at(&object, header.e_shoff + i * sizeof section, &section, sizeof section) ||
            section.sh_type != SHT_SYMTAB)
            continue;
        for (uint64_t at = 0; at < section.sh_size &&
                              read_at(&object, section.sh_offset + at, &symbol, sizeof symbol);
             at += sizeof symbol)
            definitions +=
                ELF64_ST_BIND(symbol.st_info) == STB_GLOBAL && symbol.st_shndx != SHN_UNDEF;
    }
    /* One is the module's own. */
    return definitions <= 1;
}

/* clang names a module after its source's path as typed, and the device link needs distinct names.
 * The new name is as long as the old, so that nothing in the object moves. */
static enum step_verdict rename_module(const struct step *step, struct buffer *out)
{
    (void)out;
    struct buffer object = {0};
    const char *input = step->inputs.items[0];
    if (!file_read(input, FILE_READ_LIMIT, &object) || object.size == 0)
        return STEP_REFUTED;
    const char *symbol = memmem(object.data, object.size, MODULE_SYMBOL MODULE_PREFIX,
                                strlen(MODULE_SYMBOL MODULE_PREFIX));
    if (symbol == NULL)
        return write_result(step, &object);

    struct digest digest = clang_object_can_be_linked_twice(input) ? hash_text(step->builtin_data)
                                                                   : hash_buffer(&object);
    const char *old = text_format("%s", symbol + strlen(MODULE_SYMBOL));
    const char *name = text_format(MODULE_PREFIX "%s", hash_hex(digest));
    if (strlen(old) <= strlen(name))
        object = buffer_replace(&object, old, text_slice(name, strlen(old)));
    return write_result(step, &object);
}

const char *clang_add_module_rename(struct clang_build *build, const char *input,
                                    const char *source, const char *path, const char *destination)
{
    struct step edit = {
        .tool = "name the module",
        .builtin = rename_module,
        .builtin_data = text_format("%s %s", build->plan->call_id, source),
    };
    return add_edit(build, edit, input, path, destination);
}
