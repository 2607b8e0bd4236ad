/* What the commands print: JSON, aligned tables, colour and progress. */
#ifndef CUDACC_DRIVER_COMMANDS_REPORT_H
#define CUDACC_DRIVER_COMMANDS_REPORT_H

#include "support/text.h"

#include <jansson.h>
#include <stdint.h>

/* null for NULL. Bytes that are not UTF-8, as in some file names, become U+FFFD. */
json_t *report_json_text(const char *text);
json_t *report_json_texts(const struct strvec *texts);
/* A time in seconds. */
json_t *report_json_seconds(uint64_t microseconds);
/* Prints and releases it. */
void report_json(json_t *value);

enum report_style {
    STYLE_HEADING,
    STYLE_FAINT,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
};

/* Plain unless stdout is a terminal and NO_COLOR is unset or empty. */
const char *report_styled(enum report_style style, const char *text);
/* "3.4 s" */
const char *report_duration(uint64_t microseconds);
/* Local date and time, from microseconds since the epoch. */
const char *report_moment(uint64_t microseconds);
const char *report_number(uint64_t number);
/* Relative to the working folder, when that is easier to read. */
const char *report_short_path(const char *path);

struct report_table {
    const char *alignments; /* 'l' or 'r' for each column */
    struct strvec cells;    /* row after row */
};

#define REPORT_ROW(table, ...) report_row(table, (const char *const[]){__VA_ARGS__, NULL})
#define REPORT_HEADINGS(table, ...)                                                                \
    report_heading_row(table, (const char *const[]){__VA_ARGS__, NULL})

/* Missing cells are empty. Cells may be styled. */
void report_row(struct report_table *table, const char *const *cells);
void report_heading_row(struct report_table *table, const char *const *cells);
void report_print_table(const struct report_table *table, const char *indent);

/* Says on stderr, if that is a terminal, what is going on. NULL wipes the line. */
void report_progress(const char *activity);

#endif
