/* Puts the real fatbin's .quad lines into assembly that was compiled around an empty fatbin. Its
 * inputs are the assembly and the two fatbins, as C. */
#include "toolchains/tools/descriptors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DATA_LABEL "fatbinData:\n"

/* What shows in the assembly that a wrapper added an unsuited flag out of our sight. */
static const char *const unsuited_marks[] = {".gnu.lto_", ".debug_", "__asan_", "__ubsan_", NULL};

struct text_file {
    FILE *stream;
    char *line;
    size_t capacity;
};

static bool next_line(struct text_file *file)
{
    return getline(&file->line, &file->capacity, file->stream) > 0;
}

static bool next_line_but_data(struct text_file *file)
{
    bool found = next_line(file);
    while (found &&
           (text_starts(file->line, "\".quad ") || strstr(file->line, " fatbinData[") != NULL))
        found = next_line(file);
    return found;
}

static bool differ_only_in_data(struct text_file *empty, struct text_file *real)
{
    while (next_line_but_data(empty))
        if (!next_line_but_data(real) || strcmp(empty->line, real->line) != 0)
            return false;
    return !next_line_but_data(real);
}

static bool copy_data(struct text_file *real, FILE *bound)
{
    rewind(real->stream);
    while (next_line(real)) {
        if (!text_starts(real->line, "\".quad "))
            continue;
        const size_t length = strcspn(real->line + 1, "\\\"");
        if (!text_equal(real->line + 1 + length, "\\n\"\n"))
            return false;
        fprintf(bound, "%.*s\n", (int)length, real->line + 1);
    }
    return true;
}

static bool splice(struct text_file *assembly, struct text_file *real, FILE *bound)
{
    unsigned labels = 0;
    while (next_line(assembly)) {
        if (text_contains_any(assembly->line, unsuited_marks))
            return false;
        fputs(assembly->line, bound);
        if (!text_equal(assembly->line, DATA_LABEL))
            continue;
        labels++;
        if (!next_line(assembly) || !text_starts(assembly->line, ".quad ") ||
            !copy_data(real, bound) || !next_line(assembly) ||
            text_starts(assembly->line, ".quad "))
            return false;
        fputs(assembly->line, bound);
    }
    return labels == 1 && ferror(assembly->stream) == 0 && ferror(real->stream) == 0;
}

enum {
    ASSEMBLY,
    EMPTY_FATBIN,
    REAL_FATBIN,
    INPUT_COUNT
};

static bool bind_fatbin(const struct step *step, struct buffer *out)
{
    (void)out;
    struct text_file files[INPUT_COUNT] = {0};
    FILE *bound = fopen(step->outputs[0].path, "we");
    bool holds = bound != NULL;
    for (size_t i = 0; i < INPUT_COUNT; i++) {
        files[i].stream = fopen(step->inputs.items[i], "re");
        holds = holds && files[i].stream != NULL;
    }
    holds = holds && differ_only_in_data(&files[EMPTY_FATBIN], &files[REAL_FATBIN]) &&
            splice(&files[ASSEMBLY], &files[REAL_FATBIN], bound) && ferror(bound) == 0;
    for (size_t i = 0; i < INPUT_COUNT; i++) {
        if (files[i].stream != NULL)
            fclose(files[i].stream);
        free(files[i].line);
    }
    return bound != NULL && fclose(bound) == 0 && holds;
}

const struct tool fatbin_binding_tool = {
    .name = "fatbin binding", .kind = STEP_BUILTIN, .run = bind_fatbin};
