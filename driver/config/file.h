/* Files in libconfig's syntax, read the same way whatever libconfig's version.
 *
 * A byte order mark, CRLF, a missing last newline and trailing commas are accepted. In strings,
 * only \\ \" \n \r \t and \xNN are escapes, so that a pattern's \b or \. reaches it whole.
 * `@include "FILE"` is relative to the file that says it. Two strings in a list with no comma
 * between them are an error, as is an integer that libconfig would wrap. */
#ifndef CUDACC_DRIVER_CONFIG_FILE_H
#define CUDACC_DRIVER_CONFIG_FILE_H

#include "support/text.h"

#include <libconfig.h>

#define CONFIG_FILE_MAX_SIZE ((size_t)1 << 20) /* with all that it includes */
#define CONFIG_FILE_MAX_INCLUDES 64
#define CONFIG_FILE_MAX_SETTINGS 10000

struct config_file_line {
    const char *path;
    unsigned number;
};

struct config_file {
    config_t tree;
    struct config_file_line *lines; /* where each line that libconfig saw came from */
    size_t line_count;
    size_t line_capacity;
    bool is_absent;
};

/* Returns NULL, after which the caller ends with config_destroy(&file->tree); or else a message
 * with file, line and cause. */
const char *config_file_read(struct config_file *file, const char *path);
/* "FILE:LINE" */
const char *config_file_place(const struct config_file *file, const config_setting_t *setting);

#endif
