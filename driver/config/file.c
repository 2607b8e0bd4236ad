/* Rewrites a file into text that every libconfig reads alike, and then has it parsed. */
#include "driver/config/file.h"

#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\f"
#define NO_BREAK_SPACE "\xc2\xa0"

struct expansion {
    struct config_file *file;
    struct buffer text;
    size_t bytes_read;
    size_t includes;
    size_t settings;
    struct strvec open_files;
    struct buffer brackets; /* that are open */
    char last_mark;         /* the first character of the last token */
    size_t last_mark_offset;
    struct config_file_line last_mark_place;
};

struct scanner {
    struct expansion *out;
    struct config_file_line place;
    const char *next;
};

static const char *expand_file(struct expansion *out, const char *path, const char *blame);

static const char *place_text(struct config_file_line place)
{
    return text_format("%s:%u", place.path, place.number);
}

static const char *complain(const struct scanner *scanner, const char *cause)
{
    return text_format("%s: %s", place_text(scanner->place), cause);
}

static void end_line(struct scanner *scanner)
{
    struct config_file *file = scanner->out->file;
    ARENA_APPEND(file->lines, file->line_count, file->line_capacity, scanner->place);
    buffer_append_text(&scanner->out->text, "\n");
}

static void copy(struct scanner *scanner, size_t length)
{
    buffer_append(&scanner->out->text, scanner->next, length);
    scanner->next += length;
}

static const char *skip_block_comment(struct scanner *scanner)
{
    const char *end = strstr(scanner->next + 2, "*/");
    if (end == NULL)
        return complain(scanner, "this comment has no end");
    for (; scanner->next < end + 2; scanner->next++)
        scanner->place.number += *scanner->next == '\n';
    buffer_append_text(&scanner->out->text, " ");
    return NULL;
}

static const char *scan_string(struct scanner *scanner)
{
    const struct expansion *out = scanner->out;
    if (out->last_mark == '"' && out->brackets.size > 0 &&
        out->brackets.data[out->brackets.size - 1] != '{')
        return complain(scanner, "a comma is missing between two strings");
    copy(scanner, 1);
    for (;;) {
        copy(scanner, strcspn(scanner->next, "\"\\\n"));
        if (*scanner->next != '\\')
            break;
        const bool is_escape = strspn(scanner->next + 1, "\\\"nrtx") > 0;
        buffer_append_text(&scanner->out->text, is_escape ? "" : "\\");
        copy(scanner, is_escape ? 2 : 1);
    }
    if (*scanner->next != '"')
        return complain(scanner, "the closing double quote is missing");
    copy(scanner, 1);
    return NULL;
}

static const char *scan_include(struct scanner *scanner)
{
    const char *quote = text_after(scanner->next, "@include");
    quote = quote == NULL ? "" : quote + strspn(quote, BLANKS);
    const size_t length = *quote == '"' ? strcspn(quote + 1, "\"\n") : 0;
    if (length == 0 || quote[length + 1] != '"')
        return complain(scanner, "expected @include \"FILE\"");
    if (++scanner->out->includes > CONFIG_FILE_MAX_INCLUDES)
        return complain(scanner, text_format("more than %d includes", CONFIG_FILE_MAX_INCLUDES));
    scanner->next = quote + length + 2;
    end_line(scanner);
    const char *path = path_join(path_folder(scanner->place.path), text_slice(quote + 1, length));
    return expand_file(scanner->out, path, complain(scanner, path));
}

static bool awaits_value(const struct expansion *out)
{
    return out->last_mark == '=' || out->last_mark == ':';
}

static const char *missing_value(const struct expansion *out)
{
    return text_format("%s: the value is missing", place_text(out->last_mark_place));
}

/* libconfig would blame a later line for most of these, or take the wrong value. */
static const char *check_bare_value(const struct scanner *scanner)
{
    const size_t length = strcspn(scanner->next, ";,})]#\n");
    const char *value = text_slice(scanner->next, length);
    const char *first = text_slice(value, strcspn(value, BLANKS));
    const char *rest = value + strlen(first);
    rest += strspn(rest, BLANKS);
    char *end = NULL;
    const double number = strtod(first, &end);
    const bool is_number = end != first && *end == '\0' && !isalpha((unsigned char)*first);
    const bool is_truth = strcasecmp(first, "true") == 0 || strcasecmp(first, "false") == 0;
    /* What follows on the line can only be a comment or the next setting. */
    const bool has_unit = *rest != '\0' && *rest != '/' && strpbrk(rest, "=:") == NULL;
    const bool is_next_line = scanner->place.number != scanner->out->last_mark_place.number;
    if (length == 0 || (is_next_line && !is_number && !is_truth))
        return missing_value(scanner->out);
    if (has_unit || !(is_number || is_truth))
        return complain(scanner, "this value needs double quotes, as in key = \"value\";");
    if (is_number && (number > 0x1p31 - 1 || number < -0x1p31))
        return complain(scanner, "a number this large needs double quotes, as in \"5G\"");
    return NULL;
}

static const char *scan_token(struct scanner *scanner)
{
    struct expansion *out = scanner->out;
    const char mark = *scanner->next;
    const size_t offset = out->text.size;
    const char *problem = NULL;
    if (mark == '"') {
        problem = scan_string(scanner);
    } else {
        if (strchr("{([", mark) != NULL)
            buffer_append(&out->brackets, &mark, 1);
        else if (awaits_value(out))
            problem = check_bare_value(scanner);
        if (strchr("})]", mark) != NULL && out->brackets.size > 0)
            out->brackets.size--;
        if (strchr(")]", mark) != NULL && out->last_mark == ',')
            out->text.data[out->last_mark_offset] = ' ';
        /* libconfig's time is quadratic in the settings of a group. */
        if (strchr("=:", mark) != NULL && ++out->settings > CONFIG_FILE_MAX_SETTINGS)
            problem =
                complain(scanner, text_format("more than %d settings", CONFIG_FILE_MAX_SETTINGS));
        copy(scanner, 1);
    }
    out->last_mark = mark;
    out->last_mark_offset = offset;
    out->last_mark_place = scanner->place;
    return problem;
}

static const char *scan(struct scanner *scanner)
{
    const char *problem = NULL;
    while (problem == NULL && *scanner->next != '\0') {
        const char *next = scanner->next;
        if (*next == '\n') {
            end_line(scanner);
            scanner->place.number++;
            scanner->next++;
        } else if (strchr(BLANKS, *next) != NULL) {
            copy(scanner, 1);
        } else if (text_starts(next, NO_BREAK_SPACE)) {
            buffer_append_text(&scanner->out->text, " ");
            scanner->next += strlen(NO_BREAK_SPACE);
        } else if (*next == '#' || text_starts(next, "//")) {
            scanner->next += strcspn(next, "\n");
        } else if (text_starts(next, "/*")) {
            problem = skip_block_comment(scanner);
        } else {
            problem = *next == '@' ? scan_include(scanner) : scan_token(scanner);
        }
    }
    end_line(scanner);
    return problem == NULL && awaits_value(scanner->out) ? missing_value(scanner->out) : problem;
}

/* `blame` starts the message when the file as a whole is at fault. */
static const char *expand_file(struct expansion *out, const char *path, const char *blame)
{
    if (out->includes > 0)
        for (size_t i = 0; i < out->open_files.count; i++)
            if (text_equal(path_real(out->open_files.items[i]), path_real(path)))
                return text_format("%s: this file includes itself", blame);
    struct buffer contents = {0};
    if (!file_read(path, CONFIG_FILE_MAX_SIZE - out->bytes_read, &contents)) {
        out->file->is_absent = out->includes == 0 && (errno == ENOENT || errno == ENOTDIR);
        return text_format("%s: %s", blame,
                           errno == EFBIG ? "over the limit of 1 MiB" : strerror(errno));
    }
    out->bytes_read += contents.size;
    const char *text = buffer_text(&contents);
    if (strlen(text) != contents.size)
        return text_format("%s:1: this is UTF-16 or not text; save it as UTF-8", path);

    text = text_replace(text_replace(text, "\r\n", "\n"), "\r", "\n");
    const char *after_mark = text_after(text, "\xef\xbb\xbf");
    struct scanner scanner = {out, {path, 1}, after_mark == NULL ? text : after_mark};
    strvec_push(&out->open_files, path);
    const char *problem = scan(&scanner);
    strvec_remove(&out->open_files, out->open_files.count - 1);
    return problem;
}

static const char *line_place(const struct config_file *file, size_t line)
{
    return place_text(
        file->lines[line == 0 || line > file->line_count ? file->line_count - 1 : line - 1]);
}

const char *config_file_read(struct config_file *file, const char *path)
{
    *file = (struct config_file){0};
    struct expansion out = {.file = file};
    const char *problem = expand_file(&out, path, path);
    if (problem != NULL)
        return problem;
    config_init(&file->tree);
    if (config_read_string(&file->tree, buffer_text(&out.text)) == CONFIG_TRUE)
        return NULL;
    problem = text_format("%s: %s", line_place(file, (size_t)config_error_line(&file->tree)),
                          config_error_text(&file->tree));
    config_destroy(&file->tree);
    return problem;
}

const char *config_file_place(const struct config_file *file, const config_setting_t *setting)
{
    return line_place(file, config_setting_source_line(setting));
}
