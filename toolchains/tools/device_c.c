/* The C rendering of the device code, which cicc writes beside its IR. It declares many types that
 * only host code uses, and a change to one of those must not count as a change to device code. */
#include "support/arena.h"
#include "toolchains/source_text.h"
#include "toolchains/tools/descriptors.h"

#include <ctype.h>
#include <string.h>

/* A declaration, a function or a directive. */
struct item {
    struct buffer text;
    struct strvec words;
    struct strvec types; /* the names that it gives, if it does nothing else */
    bool has_more;       /* a second declaration on its last line */
};

struct items {
    struct item *items;
    size_t count;
    size_t capacity;
    struct strset types;
};

/* Of a typedef or an enumeration, any word that does not yet name a type may be one of its names.
 */
static void end_item(struct items *items, struct item *item)
{
    const char *const *words = item->words.items;
    const bool is_tagged =
        item->words.count > 1 && text_matches_any(words[0], TEXTS("struct", "union", "enum")) &&
        text_matches_any(item->text.data, TEXTS(text_format("%s %s;\n", words[0], words[1]),
                                                text_format("%s %s {*};\n", words[0], words[1])));
    if (is_tagged)
        strvec_push(&item->types, words[1]);
    if (item->words.count > 0 &&
        (text_equal(words[0], "typedef") || (is_tagged && text_equal(words[0], "enum"))))
        for (size_t i = 1; i < item->words.count; i++)
            if (!strset_contains(&items->types, words[i]))
                strvec_push(&item->types, words[i]);
    for (size_t i = 0; i < item->types.count; i++)
        strset_add(&items->types, item->types.items[i]);
    LIST_APPEND(items, *item);
    *item = (struct item){0};
}

static bool read_items(const struct buffer *text, struct items *items)
{
    struct source_reader reader = source_read(text);
    struct item item = {0};
    int depth = 0;
    for (struct source_line line; source_next_line(&reader, &line);) {
        char last = '\0';
        if (line.kind == LINE_MARKER || line.kind == LINE_BLANK)
            continue;
        buffer_format(&item.text, "%.*s\n", (int)line.size, line.start);
        for (const char *next = line.start, *end = NULL; next < line.start + line.size;
             next = end) {
            end = source_token_end(next);
            if (isalpha((unsigned char)*next) || *next == '_')
                strvec_push(&item.words, text_slice(next, (size_t)(end - next)));
            depth += (*next == '{') - (*next == '}');
            if (*next != ' ')
                last = *next;
            item.has_more |= depth == 0 && *next == ';' && end < line.start + line.size &&
                             end[strspn(end, " ")] != '\n';
        }
        if (depth == 0 && (last == ';' || line.kind == LINE_DIRECTIVE))
            end_item(items, &item);
    }
    end_item(items, &item);
    return !reader.failed;
}

static bool is_needed(const struct item *item, const struct strset *used)
{
    for (size_t i = 0; i < item->types.count; i++)
        if (strset_contains(used, item->types.items[i]))
            return true;
    return item->types.count == 0 || item->has_more;
}

struct buffer device_c_without_unused_types(const struct buffer *text)
{
    struct items items = {0};
    struct strset used = {0};
    struct buffer kept = {0};
    if (!read_items(text, &items))
        return *text;
    bool *is_kept = arena_alloc(items.count * sizeof *is_kept);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = items.count; i-- > 0;) {
            if (is_kept[i] || !is_needed(&items.items[i], &used))
                continue;
            has_grown = is_kept[i] = true;
            for (size_t j = 0; j < items.items[i].words.count; j++)
                strset_add(&used, items.items[i].words.items[j]);
        }
    }
    for (size_t i = 0; i < items.count; i++)
        if (is_kept[i])
            buffer_append(&kept, items.items[i].text.data, items.items[i].text.size);
    return kept;
}
