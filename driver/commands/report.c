#include "driver/commands/report.h"

#include "support/arena.h"
#include "support/path.h"
#include "support/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

/* Of the well-formed UTF-8 character at `text`, or 0. */
static size_t character_length(const char *text)
{
    for (size_t length = 1; length <= 4 && text[length - 1] != '\0'; length++) {
        json_t *valid = json_stringn(text, length);
        json_decref(valid);
        if (valid != NULL)
            return length;
    }
    return 0;
}

json_t *report_json_text(const char *text)
{
    json_t *value = text == NULL ? json_null() : json_string(text);
    if (value != NULL || text == NULL)
        return value;
    struct buffer valid = {0};
    while (*text != '\0') {
        const size_t length = character_length(text);
        buffer_append_text(&valid, length == 0 ? "\uFFFD" : text_slice(text, length));
        text += MAX(length, 1);
    }
    return json_string(buffer_text(&valid));
}

json_t *report_json_texts(const struct strvec *texts)
{
    json_t *array = json_array();
    for (size_t i = 0; i < texts->count; i++)
        json_array_append_new(array, report_json_text(texts->items[i]));
    return array;
}

json_t *report_json_seconds(uint64_t microseconds)
{
    return json_real((double)microseconds / 1e6);
}

void report_json(json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(value);
}

static bool is_capable_terminal(int fd)
{
    return isatty(fd) && !text_equal(getenv("TERM"), "dumb");
}

const char *report_styled(enum report_style style, const char *text)
{
    static const char *const codes[] = {
        [STYLE_HEADING] = "1",  [STYLE_FAINT] = "2", [STYLE_GOOD] = "32",
        [STYLE_WARNING] = "33", [STYLE_BAD] = "31",
    };
    const char *no_color = getenv("NO_COLOR");
    if (text[0] == '\0' || (no_color != NULL && no_color[0] != '\0') ||
        !is_capable_terminal(STDOUT_FILENO))
        return text;
    return text_format("\033[%sm%s\033[0m", codes[style], text);
}

const char *report_duration(uint64_t microseconds)
{
    return units_seconds((double)microseconds / 1e6);
}

const char *report_moment(uint64_t microseconds)
{
    const time_t seconds = (time_t)(microseconds / 1000000);
    char text[64];
    const struct tm *local = localtime(&seconds);
    return text_slice(text, local == NULL ? 0 : strftime(text, sizeof text, "%F %T", local));
}

const char *report_number(uint64_t number)
{
    return text_format("%" PRIu64, number);
}

const char *report_short_path(const char *path)
{
    const char *relative = path[0] == '/' ? path_relative(path, path_cwd()) : path;
    return strlen(relative) + 1 < strlen(path) && !text_starts(relative, "../../../") ? relative
                                                                                      : path;
}

void report_row(struct report_table *table, const char *const *cells)
{
    for (size_t column = 0; column < strlen(table->alignments); column++)
        strvec_push(&table->cells, *cells == NULL ? "" : *cells++);
}

void report_heading_row(struct report_table *table, const char *const *cells)
{
    const size_t first = table->cells.count;
    report_row(table, cells);
    for (size_t i = first; i < table->cells.count; i++)
        table->cells.items[i] = report_styled(STYLE_HEADING, table->cells.items[i]);
}

static size_t visible_width(const char *text)
{
    size_t width = 0;
    bool in_escape = false;
    for (; *text != '\0'; text++) {
        in_escape = in_escape || *text == '\033';
        width += !in_escape && (*text & 0xc0) != 0x80;
        in_escape = in_escape && *text != 'm';
    }
    return width;
}

void report_print_table(const struct report_table *table, const char *indent)
{
    const size_t columns = strlen(table->alignments);
    size_t *widths = arena_alloc(columns * sizeof *widths);
    for (size_t i = 0; i < table->cells.count; i++)
        widths[i % columns] = MAX(widths[i % columns], visible_width(table->cells.items[i]));
    for (size_t row = 0; row < table->cells.count; row += columns) {
        struct buffer line = {0};
        for (size_t column = 0; column < columns; column++) {
            const char *cell = table->cells.items[row + column];
            const int gap = (int)(widths[column] - visible_width(cell));
            const int before = table->alignments[column] == 'r' ? gap : 0;
            buffer_format(&line, "%*s%s%*s  ", before, "", cell, gap - before, "");
        }
        while (line.size > 0 && line.data[line.size - 1] == ' ')
            line.size--;
        printf("%s%.*s\n", line.size == 0 ? "" : indent, (int)line.size, buffer_text(&line));
    }
}

void report_progress(const char *activity)
{
    if (is_capable_terminal(STDERR_FILENO))
        fprintf(stderr, "\r\033[K%s", activity == NULL ? "" : activity);
}
