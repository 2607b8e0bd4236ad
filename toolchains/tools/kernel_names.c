/* On the host, nvcc and g++ know a kernel by its own name, and clang as __device_stub__NAME. This
 * gives the kernels of clang's object the former. */
#include "support/arena.h"
#include "toolchains/tools/descriptors.h"

#include <ctype.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#define STUB_PREFIX "__device_stub__"

/* `name` follows a _Z. Returns where its namespaces end in a stub's length and name, or NULL. */
static const char *find_stub(const char *name)
{
    const bool is_nested = *name == 'N';
    for (name += is_nested;;) {
        char *end = NULL;
        const size_t length = isdigit((unsigned char)*name) ? strtoul(name, &end, 10) : 0;
        if (length > 0 && strnlen(end, length) < length)
            return NULL;
        if (length > strlen(STUB_PREFIX) && text_starts(end, STUB_PREFIX))
            return name;
        if (*name == 'L')
            name++;
        else if (is_nested && length > 0)
            name = end + length;
        else if (text_starts(name, "St"))
            name += strlen("St");
        else if (is_nested && *name == 'S' && strchr(name, '_') != NULL)
            name = strchr(name, '_') + 1;
        else
            return NULL;
    }
}

/* A kernel can also be an argument of a template, within the name of something else. */
static const char *without_stubs(const char *symbol)
{
    if (text_starts(symbol, STUB_PREFIX))
        return symbol + strlen(STUB_PREFIX);
    struct buffer name = {0};
    const char *rest = symbol;
    for (const char *at = symbol; (at = strstr(at, "_Z")) != NULL;) {
        at += strlen("_Z");
        const char *stub = find_stub(at);
        if (stub == NULL)
            continue;
        char *end = NULL;
        const size_t length = strtoul(stub, &end, 10) - strlen(STUB_PREFIX);
        buffer_append(&name, rest, (size_t)(stub - rest));
        buffer_format(&name, "%zu", length);
        rest = end + strlen(STUB_PREFIX);
        at = rest + length;
    }
    buffer_append_text(&name, rest);
    return name.data;
}

/* A section's header, and a copy of its contents to add to. */
struct table {
    Elf64_Shdr *header;
    struct buffer data;
};

static bool read_table(const struct buffer *object, Elf64_Shdr *header, struct table *table)
{
    if (header->sh_offset > object->size || header->sh_size > object->size - header->sh_offset)
        return false;
    table->header = header;
    buffer_append(&table->data, object->data + header->sh_offset, header->sh_size);
    return true;
}

static uint64_t append_aligned(struct buffer *object, const void *data, size_t size)
{
    const uint64_t zero = 0;
    buffer_append(object, &zero, -object->size % sizeof zero);
    buffer_append(object, data, size);
    return object->size - size;
}

static void append_table(struct buffer *object, const struct table *table)
{
    if (table->header == NULL)
        return;
    table->header->sh_offset = append_aligned(object, table->data.data, table->data.size);
    table->header->sh_size = table->data.size;
}

/* A definition keeps clang's name as a second one, for callers that plain clang compiled.
 * `sections` holds the symbols' section numbers in an object with very many. */
static bool rename_symbols(struct table *symbols, struct table *names, struct table *sections)
{
    const size_t count = symbols->data.size / sizeof(Elf64_Sym);
    const size_t names_size = names->data.size;
    for (size_t i = symbols->header->sh_info; i < count; i++) {
        Elf64_Sym symbol;
        Elf64_Word section = 0;
        memcpy(&symbol, symbols->data.data + i * sizeof symbol, sizeof symbol);
        const char *old = symbol.st_name < names_size ? names->data.data + symbol.st_name : "";
        const char *name = strstr(old, STUB_PREFIX) == NULL ? old : without_stubs(old);
        if (text_equal(name, old))
            continue;
        if (symbol.st_shndx != SHN_UNDEF) {
            if (sections->data.data != NULL && sections->data.size >= count * sizeof section)
                memcpy(&section, sections->data.data + i * sizeof section, sizeof section);
            buffer_append(&symbols->data, &symbol, sizeof symbol);
            buffer_append(&sections->data, &section, sizeof section);
        }
        symbol.st_name = (Elf64_Word)names->data.size;
        memcpy(symbols->data.data + i * sizeof symbol, &symbol, sizeof symbol);
        buffer_append(&names->data, text_format("%s", name), strlen(name) + 1);
    }
    return names->data.size > names_size;
}

/* The tables that grow are written again at the end, so that nothing else moves. */
bool object_name_kernels(struct buffer *object)
{
    Elf64_Ehdr header;
    Elf64_Shdr first;
    if (object->size < sizeof header + sizeof first || memcmp(object->data, ELFMAG, SELFMAG) != 0)
        return true;
    memcpy(&header, object->data, sizeof header);
    if (header.e_shoff > object->size - sizeof first)
        return false;
    memcpy(&first, object->data + header.e_shoff, sizeof first);
    const size_t count = header.e_shnum == 0 ? first.sh_size : header.e_shnum;
    if (count > (object->size - header.e_shoff) / sizeof first)
        return false;
    Elf64_Shdr *headers = memcpy(arena_alloc(count * sizeof first), object->data + header.e_shoff,
                                 count * sizeof first);

    struct table symbols = {0};
    struct table names = {0};
    struct table sections = {0};
    for (Elf64_Shdr *each = headers; each < headers + count; each++) {
        if (each->sh_type == SHT_SYMTAB &&
            (each->sh_link >= count || !read_table(object, each, &symbols) ||
             !read_table(object, &headers[each->sh_link], &names)))
            return false;
        if (each->sh_type == SHT_SYMTAB_SHNDX && !read_table(object, each, &sections))
            return false;
    }
    if (symbols.header == NULL || !rename_symbols(&symbols, &names, &sections))
        return true;
    if (header.e_shoff + count * sizeof first == object->size)
        object->size = header.e_shoff;
    append_table(object, &symbols);
    append_table(object, &names);
    append_table(object, &sections);
    header.e_shoff = append_aligned(object, headers, count * sizeof first);
    memcpy(object->data, &header, sizeof header);
    return true;
}
