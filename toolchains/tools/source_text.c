#include "toolchains/source_text.h"

#include "support/arena.h"

#include <ctype.h>
#include <string.h>

/* So much of its own, such as a pragma or a declaration, may stand among a source's includes. */
#define OWN_TEXT_AMONG_INCLUDES 512

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || (byte & 0x80) != 0;
}

/* An unmatched quote, as in a pragma's text, runs to the end of the line. */
static const char *quoted_end(const char *quote)
{
    const char *next = quote + 1;
    while (*next != *quote && *next != '\n' && *next != '\0')
        next += next[0] == '\\' && next[1] != '\0' && next[1] != '\n' ? 2 : 1;
    return next + (*next == *quote);
}

static const char *raw_string_end(const char *quote)
{
    const int length = (int)strcspn(quote + 1, "(\n");
    const char *closing = text_format(")%.*s\"", length, quote + 1);
    const char *found = quote[1 + length] == '(' ? strstr(quote + 1 + length, closing) : NULL;
    return found == NULL ? quoted_end(quote) : found + strlen(closing);
}

const char *source_token_end(const char *start)
{
    const char *next = start;
    if (*start == '"' || *start == '\'')
        return quoted_end(start);
    if (start[0] == '/' && start[1] == '/')
        return strchrnul(start, '\n');
    if (start[0] == '/' && start[1] == '*' && strstr(start + 2, "*/") != NULL)
        return strstr(start + 2, "*/") + 2;
    if (start[0] == '\\' && start[1] == '\n')
        return start + 2;
    while (is_word_byte(*next) || (isdigit((unsigned char)*start) &&
                                   (*next == '.' || (*next == '\'' && is_word_byte(next[1])))))
        next++;
    if (*next == '"' && next > start && next[-1] == 'R' &&
        text_matches_any(text_slice(start, (size_t)(next - start)), TEXTS("R", "[uUL]R", "u8R")))
        return raw_string_end(next);
    return next == start ? next + 1 : next;
}

struct source_reader source_read(const struct buffer *text)
{
    const char *start = buffer_text(text);
    return (struct source_reader){start, start + text->size, strlen(start) != text->size};
}

/* Most lines hold nothing that needs a closer look. */
static const char *line_end(const char *start)
{
    const char *next = start + strcspn(start, "\n\"'/\\");
    if (*next == '\n' || *next == '\0')
        return next;
    for (next = start; *next != '\n' && *next != '\0';)
        next = source_token_end(next);
    return next;
}

bool source_next_line(struct source_reader *reader, struct source_line *line)
{
    const char *start = reader->next;
    if (reader->failed || start >= reader->end)
        return false;
    const char *first = start + strspn(start, " \t");
    const bool is_marker = start[0] == '#' && start[1] == ' ' && isdigit((unsigned char)start[2]);
    const char *end = is_marker ? strchrnul(start, '\n') : line_end(start);
    *line = (struct source_line){.kind = is_marker       ? LINE_MARKER
                                         : first == end  ? LINE_BLANK
                                         : *first == '#' ? LINE_DIRECTIVE
                                                         : LINE_CODE,
                                 .start = start,
                                 .size = (size_t)(end - start)};
    const char *quote = is_marker ? memchr(start, '"', line->size) : NULL;
    if (quote != NULL) {
        line->file = quote + 1;
        line->file_size = (size_t)(end - line->file);
        line->name_size = (size_t)(quoted_end(quote) - line->file) - 1;
        reader->failed |= line->file_size == 0;
    }
    reader->next = end + 1;
    return !reader->failed;
}

const char *source_name(const struct buffer *text)
{
    struct source_reader reader = source_read(text);
    struct source_line first;
    return source_next_line(&reader, &first) && first.file != NULL
               ? text_slice(first.file, first.name_size)
               : NULL;
}

bool source_marker_names(const struct source_line *marker, const char *name)
{
    return marker->name_size == strlen(name) && text_starts(marker->file, name);
}

/* Returns where the rest of the marker's line starts. */
static const char *put_renamed(struct buffer *text, const struct source_line *marker,
                               const char *name)
{
    buffer_append(text, marker->start, (size_t)(marker->file - marker->start));
    buffer_append_text(text, name);
    return marker->file + marker->name_size;
}

bool source_compact(const struct buffer *text, const char *new_name, struct compact_source *compact)
{
    struct source_reader reader = source_read(text);
    struct source_line marker;
    struct buffer *kept = &compact->text;
    const char *name = source_name(text);
    *compact = (struct compact_source){0};
    if (name == NULL || !source_next_line(&reader, &marker))
        return false;
    kept->data = arena_reserve(NULL, &kept->capacity, text->size, 1);
    /* The first marker says which file is the source, so it stays. */
    const char *unwritten = put_renamed(kept, &marker, new_name);
    buffer_append(kept, unwritten, (size_t)(marker.start + marker.size + 1 - unwritten));
    unwritten = reader.next;
    size_t own_size = 0;
    for (struct source_line line; source_next_line(&reader, &line);) {
        if (line.file != NULL) {
            marker = line;
            unwritten = line.start;
        }
        if (line.file != NULL || line.kind == LINE_BLANK)
            continue;
        const bool is_own = source_marker_names(&marker, name);
        const char *end = reader.next < reader.end ? reader.next : reader.end;
        if (is_own && unwritten == marker.start)
            unwritten = put_renamed(kept, &marker, new_name);
        buffer_append(kept, unwritten, (size_t)(end - unwritten));
        unwritten = end;
        own_size += is_own ? line.size : 0;
        if (!is_own && own_size < OWN_TEXT_AMONG_INCLUDES)
            compact->includes_end = kept->size;
    }
    return !reader.failed;
}
