/* Whether an edit to a source's comments can reach what clang makes of it. */
#include "support/file.h"
#include "toolchains/source_text.h"

#include <string.h>
#include <sys/stat.h>

/* With these, a line or a comment may not end, or be, where it seems to. */
static const char *const misleading[] = {"?\?/",  "\\ \n",  "\\\t",  "\r",     "*\\\n",
                                         "/\\\n", "#embed", "#line", "# line", NULL};

/* As in `#include <sys//types.h>`. */
static bool is_in_header_name(const struct buffer *code)
{
    const char *text = buffer_text(code);
    const char *newline = memrchr(text, '\n', code->size);
    const char *line = newline == NULL ? text : newline;
    return text_matches_any(text_slice(line, code->size - (size_t)(line - text)),
                            TEXTS("*include*<*")) &&
           memchr(line, '>', code->size - (size_t)(line - text)) == NULL;
}

static void end_line(struct buffer *code)
{
    while (code->size > 0 && strchr(" \t", code->data[code->size - 1]) != NULL)
        code->size--;
    /* An empty line counts where it ends a directive that was to be continued. */
    const bool is_continued = code->size > 1 && code->data[code->size - 2] == '\\';
    if (code->size > 0 && (code->data[code->size - 1] != '\n' || is_continued))
        buffer_append(code, "\n", 1);
}

bool source_without_comments(const struct buffer *text, struct buffer *code)
{
    const char *start = buffer_text(text);
    if (strlen(start) != text->size || text_contains_any(start, misleading))
        return false;
    for (const char *next = start, *end = NULL; *next != '\0'; next = end) {
        end = source_token_end(next);
        const bool is_comment = next[0] == '/' && end > next + 1;
        if ((end[-1] == '\\' && *end == '\n') || (is_comment && is_in_header_name(code)))
            return false;
        if (*next == '\n') {
            end_line(code);
        } else if (!is_comment) {
            buffer_append(code, next, (size_t)(end - next));
        } else if (end[strspn(end, " \t")] != '\n') {
            /* What follows it keeps its column, and a directive goes on. */
            const char *last_line = memrchr(next, '\n', (size_t)(end - next));
            buffer_format(code, "%s%*s", last_line == NULL ? "" : "/*\n",
                          (int)(end - (last_line == NULL ? next : last_line)), "");
        }
    }
    end_line(code);
    return true;
}

static bool is_one_of(const char *name, const struct strvec *files)
{
    struct stat marked;
    struct stat listed;
    /* What is not known to be another file may be one of them. */
    if (stat(name, &marked) != 0)
        return name[0] != '<';
    for (size_t i = 0; i < files->count; i++)
        if (stat(files->items[i], &listed) != 0 ||
            (listed.st_ino == marked.st_ino && listed.st_dev == marked.st_dev))
            return true;
    return false;
}

/* A function's name has the place of any lambda among its template's arguments, and constant
 * expressions can use it and leave no trace. */
static bool reads_comments_or_places(const struct source_line *line)
{
    const char *text = text_slice(line->start, line->size);
    if (line->kind == LINE_DIRECTIVE)
        return text_contains_any(text, TEXTS("-Wdocumentation", "-Weverything")) &&
               strstr(text, " ignored ") == NULL;
    return strstr(text, "__PRETTY_FUNCTION__") != NULL && strstr(text, "assert_fail") == NULL;
}

bool source_shows_lines(const struct buffer *text, const struct strvec *files)
{
    struct source_reader reader = source_read(text);
    struct source_line marker = {0};
    struct strvec askers = {0};
    if (!source_position_askers(text, &askers))
        return true;
    for (size_t i = 0; i < askers.count; i++)
        if (is_one_of(askers.items[i], files))
            return true;
    for (struct source_line line; source_next_line(&reader, &line);) {
        if (line.file != NULL)
            marker = line;
        else if (reads_comments_or_places(&line) ||
                 (memmem(line.start, line.size, SOURCE_LINE_MARK, strlen(SOURCE_LINE_MARK)) !=
                      NULL &&
                  (marker.file == NULL ||
                   is_one_of(text_slice(marker.file, marker.name_size), files))))
            return true;
    }
    return reader.failed;
}

/* clang names a lambda or an unnamed type after its place. PTX spells a text as decimal bytes. */
bool output_names_positions(const char *path)
{
    struct strvec texts = STRVEC("(lambda at ", "(unnamed ", "(anonymous struct",
                                 "(anonymous union", "(anonymous class", "(anonymous enum");
    for (size_t i = texts.count; i-- > 0;) {
        struct buffer decimal = {0};
        for (const char *byte = texts.items[i]; *byte != '\0'; byte++)
            buffer_format(&decimal, "%d, ", *byte);
        strvec_push(&texts, decimal.data);
    }
    return file_contains_any(path, texts.items);
}
