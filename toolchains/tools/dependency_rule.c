/* Writes a dependency file as nvcc does, from the line markers of every preprocessing pass. Its
 * parameters are the target, the source, and perhaps -MM and -MP. */
#include "support/file.h"
#include "toolchains/tools/descriptors.h"

#include <string.h>

static void add_file(struct strset *seen, struct strvec *files, const char *name)
{
    if (strset_add(seen, name))
        strvec_push(files, text_replace(name, " ", "\\ "));
}

/* False for a name with escapes, which is left to nvcc. */
static bool find_files(bool omits_system_headers, const char *text, struct strset *seen,
                       struct strvec *files)
{
    static const char mark[] = "# 1 \"";
    for (const char *found = text; (found = strstr(found, mark)) != NULL; found++) {
        if (found != text && found[-1] != '\n')
            continue;
        const char *start = found + strlen(mark);
        const size_t length = strcspn(start, "\"\\\n");
        if (start[length] != '"')
            return false;
        const char *name = text_slice(start, length);
        const bool is_system = memchr(start + length, '3', strcspn(start + length, "\n")) != NULL;
        /* With -g, a name that ends in two slashes is the working folder. */
        if (name[0] == '<' || text_ends(name, "//") || (is_system && omits_system_headers))
            continue;
        add_file(seen, files, name);
    }
    return true;
}

static bool write_rule(const struct step *step, struct buffer *out)
{
    struct strset seen = {0};
    struct strvec files = {0};
    struct buffer text = {0};
    if (step->inputs.count == 0)
        return false;
    add_file(&seen, &files, step->argv.items[1]);
    for (size_t i = 0; i < step->inputs.count; i++) {
        text.size = 0;
        if (!file_read(step->inputs.items[i], FILE_READ_LIMIT, &text) ||
            !find_files(strvec_contains(&step->argv, "-MM"), text.data, &seen, &files))
            return false;
    }

    struct buffer written = {0};
    struct buffer *sink = step->output_count == 0 ? out : &written;
    buffer_format(sink, "%s : %s\n", step->argv.items[0], strvec_join(&files, " \\\n    "));
    for (size_t i = 1; strvec_contains(&step->argv, "-MP") && i < files.count; i++)
        buffer_format(sink, "\n%s:\n", files.items[i]);
    return sink == out || file_write(step->outputs[0].path, written.data, written.size);
}

const struct tool dependency_rule_tool = {
    .name = "dependencies", .kind = STEP_BUILTIN, .run = write_rule};
