/* A first, coarse reduction. A declaration can only need earlier ones, so one pass from the end
 * finds most of what is needless, and sheds whole libraries of headers in a few compiles. */
#include "driver/bundle/replay.h"

#include "support/arena.h"

#include <string.h>

enum {
    DEEPEST_LEVEL = 2, /* of namespaces and classes; anything finer is the reducer's work */
    GROWTH = 4,
};

struct span {
    size_t start;
    size_t end;
    bool deleted;
};

struct pruning {
    const struct buffer *text;
    struct span *spans;
    size_t count;
    size_t capacity;
    bool (*still_fails)(const struct buffer *text, void *context);
    void *context;
};

/* The place of the closing quote. A literal that does not close on its line is not one. */
static size_t skip_literal(const char *text, size_t at)
{
    size_t end = at + 1;
    while (text[end] != text[at] && text[end] != '\n' && text[end] != '\0')
        end += text[end] == '\\' && text[end + 1] != '\0' ? 2 : 1;
    return text[end] == text[at] ? end : at;
}

static void add_span(struct pruning *pruning, size_t start, size_t end)
{
    ARENA_APPEND(pruning->spans, pruning->count, pruning->capacity,
                 (struct span){start, end, false});
}

/* Declarations inside exactly `level` brackets. A directive goes with what follows it. */
static void find_declarations(struct pruning *pruning, int level)
{
    const char *text = buffer_text(pruning->text);
    size_t start = 0;
    int depth = 0;
    for (size_t at = 0; text[at] != '\0'; at++) {
        const char letter = text[at];
        if (letter == '"' || letter == '\'')
            at = skip_literal(text, at);
        else if (letter == '{' || letter == '(')
            start = ++depth == level ? at + 1 : start;
        else if (letter == '}' || letter == ')')
            depth--;
        const char following = text[at + 1 + strspn(text + at + 1, " \t")];
        if (depth == level && (letter == ';' || (letter == '}' && following == '\n'))) {
            add_span(pruning, start, at + 1);
            start = at + 1;
        }
    }
}

/* The text without the deleted spans, and without those from `first` up to `end`. */
static struct buffer assemble(const struct pruning *pruning, size_t first, size_t end)
{
    struct buffer kept = {0};
    size_t from = 0;
    for (size_t i = 0; i < pruning->count; i++) {
        const struct span *span = &pruning->spans[i];
        if (!span->deleted && (i < first || i >= end))
            continue;
        buffer_append(&kept, pruning->text->data + from, span->start - from);
        from = span->end;
    }
    buffer_append(&kept, pruning->text->data + from, pruning->text->size - from);
    return kept;
}

static bool try_deleting(struct pruning *pruning, size_t first, size_t end)
{
    struct arena_block *mark = arena_mark();
    const struct buffer candidate = assemble(pruning, first, end);
    const bool fails = pruning->still_fails(&candidate, pruning->context);
    arena_release(mark);
    for (size_t i = first; fails && i < end; i++)
        pruning->spans[i].deleted = true;
    return fails;
}

/* Strides lengthen until one takes in something needed, and then close in on it. */
static void sweep(struct pruning *pruning, const bool *stop)
{
    size_t end = pruning->count;
    size_t stride = 1;
    size_t suspects = 0; /* something is needed among this many before `end` */
    while (end > 0 && !*stop) {
        const size_t wanted = suspects > 0 ? suspects / 2 : stride;
        const size_t size = wanted < end ? wanted : end;
        if (suspects == 1) {
            end--;
            suspects = 0;
            stride = 1;
            /* Cheap, as it leaves next to nothing to compile. */
            if (end > 1 && try_deleting(pruning, 0, end))
                return;
        } else if (try_deleting(pruning, end - size, end)) {
            end -= size;
            suspects -= suspects > 0 ? size : 0;
            stride = size * GROWTH;
        } else {
            suspects = size;
        }
    }
}

struct buffer prune_declarations(const struct buffer *text,
                                 bool (*still_fails)(const struct buffer *text, void *context),
                                 void *context, const bool *stop)
{
    struct buffer current = *text;
    for (int level = 0; level <= DEEPEST_LEVEL && current.size > 0 && !*stop; level++) {
        struct pruning pruning = {.text = &current, .still_fails = still_fails, .context = context};
        find_declarations(&pruning, level);
        sweep(&pruning, stop);
        current = assemble(&pruning, 0, 0);
    }
    return current;
}
