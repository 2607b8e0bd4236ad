/* Edits the names in clang's host object. Its parameter is a text that differs between calls. */
#include "support/file.h"
#include "support/hash.h"
#include "toolchains/tools/descriptors.h"

#include <elf.h>
#include <string.h>
#include <sys/stat.h>

#define MODULE_SYMBOL "__fatbinwrap"
#define MODULE_PREFIX "__nv_"

static bool read_at(const struct buffer *file, uint64_t offset, void *record, size_t size)
{
    if (offset > file->size || size > file->size - offset)
        return false;
    memcpy(record, file->data + offset, size);
    return true;
}

bool object_can_be_linked_twice(const char *path)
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
static void rename_module(const struct step *step, struct buffer *object)
{
    const char *symbol = memmem(object->data, object->size, MODULE_SYMBOL MODULE_PREFIX,
                                strlen(MODULE_SYMBOL MODULE_PREFIX));
    if (symbol == NULL)
        return;
    struct digest digest =
        object_can_be_linked_twice(step->inputs.items[0])
            ? hash_text(text_format("%s %s", step->argv.items[0], hash_hex(hash_buffer(object))))
            : hash_buffer(object);
    const char *old = text_format("%s", symbol + strlen(MODULE_SYMBOL));
    const char *name = text_format(MODULE_PREFIX "%s", hash_hex(digest));
    if (strlen(old) <= strlen(name))
        *object = buffer_replace(object, old, text_slice(name, strlen(old)));
}

static bool edit_object(const struct step *step, struct buffer *out)
{
    (void)out;
    struct buffer object = {0};
    const char *input = step->inputs.items[0];
    /* One that is written in place may be /dev/null. */
    struct stat status;
    if (stat(input, &status) == 0 && !S_ISREG(status.st_mode))
        return true;
    if (!file_read(input, FILE_READ_LIMIT, &object) || object.size == 0)
        return false;
    rename_module(step, &object);
    return object_name_kernels(&object) &&
           file_write(step->outputs->path, object.data, object.size);
}

const struct tool object_edit_tool = {
    .name = "mend names in the object", .kind = STEP_BUILTIN, .run = edit_object};
