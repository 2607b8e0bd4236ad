/* Which files' names and line numbers a preprocessed source asks the compiler for.
 *
 * A built-in such as __builtin_LINE() gives its own place, unless it is in a default argument or a
 * member's initialiser. Then it gives that of a use, which may be anywhere and need not name it.
 * The exception is `static T current(int line = __builtin_LINE())`, as every source_location class
 * has: its uses do name it, so it is treated as one more built-in. */
#include "support/arena.h"
#include "toolchains/source_text.h"

#include <string.h>

#define RELAY "current"

static const char *const builtins[] = {
    "__builtin_FILE",   "__builtin_FILE_NAME",       "__builtin_LINE",
    "__builtin_COLUMN", "__builtin_source_location", NULL};

/* What lies between a pair of brackets. */
struct level {
    char opener;
    bool has_equals;    /* in the statement so far */
    bool has_semicolon; /* so it is no braced initialiser */
    bool has_call;
    const char *reader; /* whose arguments or parameters these are */
};

struct scan {
    struct level *items;
    size_t count;
    size_t capacity;
    const char *file;
    const char *first_file; /* of the statement, or NULL between two */
    const char *named;      /* the reader that a `(` would now call */
    const char *closed;     /* the reader whose parentheses have just ended */
    bool is_static;         /* the declaration so far */
    bool is_lost;
    struct strvec *files;
};

static bool is_word(const char *token, size_t size, const char *word)
{
    return size == strlen(word) && memcmp(token, word, size) == 0;
}

static const char *reader_named(const char *token, size_t size)
{
    for (const char *const *name = builtins; *token == '_' && *name != NULL; name++)
        if (is_word(token, size, *name))
            return *name;
    return is_word(token, size, RELAY) ? RELAY : NULL;
}

static void note_call(struct scan *scan, const char *reader)
{
    struct level *level = &scan->items[scan->count - 1];
    if (!text_equal(reader, RELAY) && text_equal(level->reader, RELAY) && scan->is_static)
        return;
    for (size_t i = 0; i < scan->count; i++)
        scan->is_lost |= scan->items[i].opener != '{' && scan->items[i].has_equals;
    while (level->opener != '{')
        level--;
    scan->is_lost |= level->has_equals;
    level->has_call = true;
    strvec_push_unique(scan->files, scan->first_file);
    strvec_push_unique(scan->files, scan->file);
}

static void close_level(struct scan *scan)
{
    const struct level *level = &scan->items[scan->count - 1];
    scan->is_lost |= scan->count == 1 || (level->has_call && !level->has_semicolon);
    scan->closed = level->reader;
    scan->count -= scan->count > 1;
}

static void take_token(struct scan *scan, const char *token, size_t size)
{
    struct level *level = &scan->items[scan->count - 1];
    const char *named = scan->named;
    const bool ends_statement = strchr(";{}", *token) != NULL;
    if (scan->first_file == NULL)
        scan->first_file = scan->file;
    /* Before either of these it was a definition, or a constructor's initialiser. */
    if (scan->closed != NULL && *token != '{' && !is_word(token, size, "noexcept"))
        note_call(scan, scan->closed);
    if (named != NULL && *token == '<')
        note_call(scan, named);
    scan->closed = NULL;
    scan->named = *token == ')' ? named : reader_named(token, size);
    scan->is_static = (scan->is_static || is_word(token, size, "static")) && !ends_statement;
    if (ends_statement)
        scan->first_file = NULL;
    /* `<%` and `%>` are braces too. */
    scan->is_lost |= text_starts(token, "<%");
    if (*token == '=') {
        level->has_equals = true;
    } else if (*token == ';') {
        level->has_equals = false;
        level->has_semicolon = true;
    } else if (strchr("([{", *token) != NULL) {
        LIST_APPEND(scan, (struct level){.opener = *token, .reader = *token == '(' ? named : NULL});
    } else if (strchr(")]}", *token) != NULL) {
        close_level(scan);
    }
}

bool source_position_askers(const struct buffer *text, struct strvec *files)
{
    struct source_reader reader = source_read(text);
    struct scan scan = {.file = "", .files = files};
    if (strstr(buffer_text(text), "omp error") != NULL)
        return false;
    if (!text_contains_any(buffer_text(text), builtins))
        return true;
    LIST_APPEND(&scan, (struct level){.opener = '{'});
    for (struct source_line line; !scan.is_lost && source_next_line(&reader, &line);) {
        const char *end = line.start + line.size;
        if (line.file != NULL)
            scan.file = text_slice(line.file, line.name_size);
        for (const char *next = line.start;
             line.kind == LINE_CODE && (next += strspn(next, " \t")) < end;) {
            const char *token = next;
            next = source_token_end(token);
            take_token(&scan, token, (size_t)(next - token));
        }
    }
    return !scan.is_lost && !reader.failed;
}
