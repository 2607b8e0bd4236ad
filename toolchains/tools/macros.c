#include "toolchains/macros.h"

#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"
#include "toolchains/source_text.h"

#include <stdlib.h>
#include <string.h>

/* What the macros whose values cannot be carried over expand to. `#if` rejects it. */
#define UNKNOWN "1_cudacc_unknown"
#define END_OF_HEADER "cudacc_end_of_macros"

bool macros_suit(const struct step *step)
{
    return !step_has_argument(step, TEXTS("-g3", "-ggdb3", "-d*", "-[CPH]", "-CC", "-M*", "-Wp,*",
                                          "-imacros*", "-include?*", "--include*", "-I-", "@*",
                                          "-X*", "-f*directives*", "-f*charset*", "-fpch*",
                                          "-traditional*", "-W*unused-macros"));
}

static bool is_include(const char *line)
{
    line += strspn(line, " \t");
    return *line == '#' && text_starts(line + 1 + strspn(line + 1, " \t"), "include");
}

static const char *next_line_of(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return end + (*end == '\n');
}

size_t macros_includes_size(const struct buffer *source)
{
    const char *start = buffer_text(source);
    const char *end = start;
    for (const char *line = start; *line != '\0'; line = next_line_of(line))
        if (is_include(line))
            end = next_line_of(line);
    return (size_t)(end - start);
}

static const char *flags_of(const struct source_line *marker)
{
    return text_slice(marker->file + marker->name_size + 1,
                      marker->file_size - marker->name_size - 1);
}

bool macros_find_prefix(const struct buffer *output, struct macros_prefix *prefix)
{
    struct source_reader reader = source_read(output);
    const char *name = source_name(output);
    *prefix = (struct macros_prefix){0};
    for (struct source_line line; name != NULL && source_next_line(&reader, &line);) {
        if (line.file == NULL || !source_marker_names(&line, name))
            continue;
        /* It includes itself. */
        if (text_starts(flags_of(&line), " 1"))
            return false;
        const unsigned long number = strtoul(line.start + 1, NULL, 10);
        /* What the command line includes comes before the source's first line. */
        if (text_equal(flags_of(&line), " 2") || (number == 1 && prefix->size == 0))
            *prefix = (struct macros_prefix){(size_t)(reader.next - output->data), number};
    }
    return prefix->size > 0 && prefix->size <= output->size;
}

/* gcc marks the text that a system header's macro expands to, so each macro keeps its kind. */
enum origin {
    EXTERN_C_SYSTEM,
    SYSTEM,
    USER,
    PREDEFINED,
};

static const char *const origin_flags[] = {" 3 4", " 3", ""};

struct change {
    const char *name;
    const char *directive;
    enum origin origin;
    size_t order;
    bool is_late; /* in the rest of the source */
};

struct changes {
    struct change *items;
    size_t count;
    size_t capacity;
    enum origin last_text; /* before the rest */
};

static const char *macro_name(const char *directive)
{
    const char *name = strchr(directive, ' ') + 1;
    return text_slice(name, strcspn(name, " ("));
}

static void read_changes(const struct buffer *listing, size_t prefix_size, struct changes *changes)
{
    struct source_reader reader = source_read(listing);
    enum origin origin = PREDEFINED;
    for (struct source_line line; source_next_line(&reader, &line);) {
        const bool is_late = line.start >= listing->data + prefix_size;
        if (line.file != NULL) {
            const char *flags = flags_of(&line);
            origin = line.file[0] == '<'        ? PREDEFINED
                     : text_ends(flags, " 3 4") ? EXTERN_C_SYSTEM
                     : text_ends(flags, " 3")   ? SYSTEM
                                                : USER;
        } else if (text_starts(line.start, "#define ") || text_starts(line.start, "#undef ")) {
            const char *directive = text_slice(line.start, line.size);
            LIST_APPEND(changes, (struct change){macro_name(directive), directive, origin,
                                                 changes->count, is_late});
        } else if (line.kind == LINE_CODE && !is_late) {
            changes->last_text = origin;
        }
    }
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *first = left;
    const struct change *second = right;
    const int order = strcmp(first->name, second->name);
    return order != 0 ? order : (first->order > second->order) - (first->order < second->order);
}

/* Of one macro's changes. gcc lists `#pragma pop_macro` as an #undef, so whether one brought back
 * an earlier definition shows only in the macros that are left at the end. */
static bool put_macro(const struct change *first, const struct change *end,
                      const struct strset *final, struct buffer *undefined, struct buffer *groups)
{
    const struct change *last = end - 1;
    while (last >= first && last->is_late)
        last--;
    if (last < first)
        return true;
    const struct change *holding = last;
    if (text_starts(last->directive, "#undef ")) {
        if (last != end - 1)
            return false;
        while (holding >= first && !strset_contains(final, holding->directive))
            holding--;
    }
    if (holding >= first && holding->origin == PREDEFINED)
        return true;
    if (first->origin == PREDEFINED)
        buffer_format(undefined, "#undef %s\n", first->name);
    if (holding >= first)
        buffer_format(&groups[holding->origin], "%s\n", holding->directive);
    return true;
}

/* Whether it was in force or not: a needless one only sends the source the usual way. */
bool macros_add_poison(const char *path, struct buffer *header)
{
    struct buffer text = {0};
    if (!file_contains_any(path, TEXTS("poison", "#assert")))
        return true;
    if (!file_read(path, FILE_READ_LIMIT, &text) || strstr(text.data, "#assert") != NULL)
        return false;
    const struct strvec lines = strvec_split(text.data, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (!text_matches_any(line, TEXTS("*GCC*poison*")))
            continue;
        if (line[strspn(line, " \t")] != '#' ||
            text_contains_any(line, TEXTS("define", "\\", "/*")))
            return false;
        buffer_format(header, "%s\n", line);
    }
    return true;
}

bool macros_write_header(const struct buffer *listing, const struct buffer *final,
                         struct buffer *header)
{
    struct macros_prefix prefix;
    struct changes changes = {.last_text = USER};
    struct buffer groups[PREDEFINED] = {0};
    struct strset defined = {0};
    const struct strvec lines = strvec_split(buffer_text(final), "\n");
    if (!macros_find_prefix(listing, &prefix) ||
        text_contains_any(listing->data,
                          TEXTS("pop_macro", "diagnostic error", "diagnostic warning")))
        return false;
    for (size_t i = 0; i < lines.count; i++)
        strset_add(&defined, lines.items[i]);
    read_changes(listing, prefix.size, &changes);
    if (changes.count == 0 || changes.last_text == PREDEFINED)
        return false;
    qsort(changes.items, changes.count, sizeof *changes.items, compare_changes);
    buffer_append_text(header, "#pragma GCC system_header\n");
    for (const char *const *name = TEXTS("__COUNTER__", "__BASE_FILE__", "__TIMESTAMP__");
         *name != NULL; name++)
        buffer_format(header, "#undef %s\n#define %s " UNKNOWN "\n", *name, *name);
    for (size_t first = 0, end = 0; first < changes.count; first = end) {
        while (end < changes.count &&
               text_equal(changes.items[end].name, changes.items[first].name))
            end++;
        if (!put_macro(changes.items + first, changes.items + end, &defined, header, groups))
            return false;
    }
    /* gcc writes a marker when it passes from one kind of text to another, so that is kept too. */
    for (enum origin origin = 0; origin < PREDEFINED; origin++)
        buffer_format(header, "# 1 \"macros\"%s\n%s%s\n", origin_flags[origin],
                      buffer_text(&groups[origin]),
                      origin == changes.last_text ? END_OF_HEADER : "");
    return true;
}

bool macros_write_rest(const struct buffer *source, const char *name, unsigned long next_line,
                       struct buffer *rest)
{
    const char *line = buffer_text(source);
    if (strlen(line) != source->size)
        return false;
    for (unsigned long number = 1; number < next_line; number++)
        line = next_line_of(line);
    buffer_format(rest, "#line %lu \"%s\"\n", next_line, name);
    /* An #include that is left here did nothing, or gcc would have returned from it. */
    for (const char *next = NULL; *line != '\0'; line = next) {
        next = next_line_of(line);
        if (is_include(line))
            buffer_append(rest, "\n", 1);
        else
            buffer_append(rest, line, (size_t)(next - line));
    }
    return strstr(rest->data, "pop_macro") == NULL;
}

struct strvec macros_command(const struct step *step, const char *header, const char *rest)
{
    /* `__has_include` looks beside the source first. */
    struct strvec argv = STRVEC(step->argv.items[0], "-iquote", path_folder(step->source));
    for (size_t i = 1; i < step->argv.count; i++) {
        if (text_equal(step->argv.items[i], "-include"))
            i++;
        else
            strvec_push(&argv,
                        text_equal(step->argv.items[i], step->source) ? rest : step->argv.items[i]);
    }
    STRVEC_PUSH(&argv, "-include", header);
    return argv;
}

bool macros_append_rest(struct buffer *output, const struct buffer *written,
                        unsigned long next_line)
{
    const char *marker = text_format("\n# %lu \"%s\"\n", next_line, source_name(output));
    const char *found = strstr(buffer_text(written), END_OF_HEADER);
    found = found == NULL ? NULL : strstr(found, marker);
    if (found == NULL)
        return false;
    const char *rest = found + strlen(marker);
    buffer_append(output, rest, written->size - (size_t)(rest - written->data));
    return !text_contains_any(rest, TEXTS(UNKNOWN, "\" 1\n", "\" 1 3"));
}
