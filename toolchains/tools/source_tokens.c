/* A preprocessed source with all that only says where its tokens are taken out. */
#include "support/arena.h"
#include "toolchains/source_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Pairs of bytes that may be one token. */
static const char fusing_pairs[] =
    "++ -- += -= *= /= %= &= |= ^= <= >= == != && || << >> -> :: .. .* "
    "## <: :> <% %> %: // /* => >* [[ ]] ^^";

static bool is_wordlike(char byte)
{
    return isalnum((unsigned char)byte) || (byte & 0x80) != 0 || strchr("_$\"'\\", byte) != NULL;
}

/* Whether the two tokens would read otherwise with no space between them. */
static bool need_space(const char *left, const char *left_end, char right)
{
    const char last = left_end[-1];
    if (isdigit((unsigned char)*left))
        return is_wordlike(right) || right == '.' ||
               (strchr("eEpP", last) != NULL && strchr("+-", right) != NULL);
    if (is_wordlike(last) || is_wordlike(right))
        return is_wordlike(last) ? is_wordlike(right)
                                 : last == '.' && isdigit((unsigned char)right);
    return strstr(fusing_pairs, (const char[]){last, right, '\0'}) != NULL;
}

struct writer {
    struct buffer *tokens;
    const char *last; /* token */
    const char *last_end;
};

/* Tokens that touch are written in one piece. */
static void put_code(struct writer *writer, const struct source_line *line)
{
    const char *end = line->start + line->size;
    for (const char *next = line->start; (next += strspn(next, " \t")) < end;) {
        const char *piece = next;
        if (writer->last != NULL && need_space(writer->last, writer->last_end, *next))
            buffer_append(writer->tokens, " ", 1);
        while (next < end && *next != ' ' && *next != '\t') {
            writer->last = next;
            writer->last_end = next = source_token_end(next);
        }
        buffer_append(writer->tokens, piece, (size_t)(next - piece));
    }
}

bool source_tokens(const struct buffer *text, bool keeps_lines, struct buffer *tokens)
{
    struct source_reader reader = source_read(text);
    struct writer writer = {.tokens = tokens};
    const char *file = "";
    const char *written_file = "";
    long number = 1;
    long written_number = 0;
    struct strvec askers = {0};
    bool asks = false;
    if (source_name(text) == NULL || !source_position_askers(text, &askers))
        return false;
    tokens->data = arena_reserve(tokens->data, &tokens->capacity, text->size, 1);
    buffer_append_text(tokens, source_name(text));
    for (struct source_line line; source_next_line(&reader, &line); number++) {
        if (line.kind == LINE_MARKER) {
            number = strtol(line.start + 1, NULL, 10) - 1;
            /* Of the flags, only the one for a system header has an effect. */
            if (line.file != NULL) {
                file = text_format("%.*s %d", (int)line.name_size, line.file,
                                   memchr(line.file + line.name_size, '3',
                                          line.file_size - line.name_size) != NULL);
                asks = strvec_contains(&askers, text_slice(line.file, line.name_size));
            }
        }
        if (line.kind == LINE_MARKER || line.kind == LINE_BLANK)
            continue;
        if (file != written_file && !text_equal(file, written_file))
            buffer_format(tokens, "\n#%s\n", file);
        if (keeps_lines && number <= written_number)
            buffer_format(tokens, "\n#%ld\n", written_number - number);
        else if (keeps_lines)
            buffer_append(tokens, "\n", 1);
        written_file = file;
        written_number = number;
        if (asks)
            buffer_format(tokens, "\n#at %ld", number);
        if (asks || line.kind == LINE_DIRECTIVE)
            buffer_format(tokens, "\n%.*s\n", (int)line.size, line.start);
        else
            put_code(&writer, &line);
    }
    return !reader.failed;
}
