/* Where cudafe++'s output can be cut, so that gcc precompiles the part before the cut. */
#include "support/arena.h"
#include "toolchains/source_text.h"

#include <ctype.h>
#include <string.h>

#define LEAST_PIECE_SIZE (32 << 10)
#define DIAGNOSTIC_PRAGMA "#pragma GCC diagnostic "

/* A precompiled header keeps declarations and macros, but not the state of pragmas. A directive
 * that is not listed ends the search: one that turns a warning on, for instance, since the warning
 * would be lost for templates that are instantiated later. */
static const struct {
    const char *pattern;
    int opens; /* a region that cannot be cut */
} directives[] = {
    {"#pragma GCC visibility push*", 1},
    {"#pragma GCC visibility pop", -1},
    {"#pragma pack*push*", 1},
    {"#pragma pack*pop*", -1},
    {DIAGNOSTIC_PRAGMA "ignored *", 0},
    {DIAGNOSTIC_PRAGMA "push", 0},
    {DIAGNOSTIC_PRAGMA "pop", 0},
    {"#define *", 0},
    {"#undef *", 0},
    {"#include \"crt/*", 0},
    {"#pragma unroll*", 0},
    {"#pragma nounroll", 0},
    {"#pragma GCC unroll *", 0},
    {"#pragma GCC ivdep", 0},
    {"#pragma clang *", 0},
    {"#pragma omp [abcfmps]*", 0}, /* those that stand in functions */
};

struct scan {
    int open; /* brackets and regions */
    unsigned conditionals;
    bool is_skipping;
    char last; /* the first byte of the last token */
};

static void scan_code(struct scan *scan, const struct source_line *line)
{
    for (const char *next = line->start; next < line->start + line->size;
         next = source_token_end(next)) {
        scan->open += (*next == '(' || *next == '[' || *next == '{') -
                      (*next == ')' || *next == ']' || *next == '}');
        if (!isspace((unsigned char)*next))
            scan->last = *next;
    }
}

static const char *trimmed(const struct source_line *line)
{
    size_t size = line->size;
    while (isspace((unsigned char)line->start[size - 1]))
        size--;
    return text_slice(line->start, size);
}

/* False when nothing later can be a cut. */
static bool scan_directive(struct scan *scan, const char *directive)
{
    if (text_starts(directive, "#if")) {
        if (scan->conditionals++ == 0)
            scan->is_skipping = text_equal(directive, "#if 0");
        return true;
    }
    if (text_starts(directive, "#endif") && scan->conditionals > 0) {
        scan->is_skipping &= --scan->conditionals > 0;
        return true;
    }
    if (scan->is_skipping)
        return !text_starts(directive, "#el");
    if (scan->conditionals > 0 && text_starts(directive, "#pragma"))
        return false;
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (text_matches_any(directive, TEXTS(directives[i].pattern))) {
            scan->open += directives[i].opens;
            return true;
        }
    }
    return false;
}

struct source_cuts host_source_cuts(const struct buffer *text)
{
    struct source_cuts cuts = {0};
    struct source_reader reader = source_read(text);
    struct scan scan = {0};
    size_t last_cut = 0;
    for (struct source_line line; source_next_line(&reader, &line);) {
        const size_t offset = (size_t)(line.start - text->data);
        if (line.kind == LINE_DIRECTIVE && !scan_directive(&scan, trimmed(&line)))
            break;
        if (line.kind == LINE_CODE && !scan.is_skipping) {
            if (scan.conditionals > 0)
                break;
            scan_code(&scan, &line);
        }
        if (line.file != NULL && scan.open == 0 && scan.conditionals == 0 &&
            (scan.last == ';' || scan.last == '}') && offset - last_cut >= LEAST_PIECE_SIZE)
            LIST_APPEND(&cuts, last_cut = offset);
    }
    return cuts;
}

struct buffer host_source_after(const struct buffer *text, size_t cut)
{
    struct buffer rest = {0};
    struct source_reader reader = source_read(text);
    struct scan scan = {0};
    for (struct source_line line;
         reader.next < text->data + cut && source_next_line(&reader, &line);) {
        const char *directive = line.kind == LINE_DIRECTIVE ? trimmed(&line) : NULL;
        if (directive != NULL && scan_directive(&scan, directive) && !scan.is_skipping &&
            text_starts(directive, DIAGNOSTIC_PRAGMA))
            buffer_format(&rest, "%s\n", directive);
    }
    buffer_append(&rest, text->data + cut, text->size - cut);
    return rest;
}
