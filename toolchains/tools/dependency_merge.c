/* Merges the dependency files of clang's passes. Its parameters are the targets, as one word, and
 * perhaps -MP. */
#include "support/file.h"
#include "toolchains/tools/descriptors.h"

#include <string.h>

#define PASS_TARGET "pass:"
#define LINE_WIDTH 75 /* clang's, so that the file reads as its own does */

/* The prerequisites of the one rule in the text, with make's escapes kept. */
static void read_prerequisites(const char *text, struct strset *seen, struct strvec *names)
{
    struct buffer name = {0};
    for (const char *c = text + strlen(PASS_TARGET);; c++) {
        bool continues = c[0] == '\\' && c[1] == '\n';
        if (continues || *c == ' ' || *c == '\n' || *c == '\0') {
            if (name.size > 0 && strset_add(seen, name.data))
                strvec_push(names, name.data);
            if (*c == '\0')
                return;
            name = (struct buffer){0};
        } else {
            size_t length = c[0] == '\\' && c[1] == ' ' ? 2 : 1;
            buffer_append(&name, c, length);
            c += length - 1;
        }
    }
}

static void write_rules(const struct strvec *parameters, const struct strvec *names,
                        struct buffer *text)
{
    buffer_format(text, "%s:", parameters->items[0]);
    size_t column = strlen(parameters->items[0]) + 1;
    for (size_t i = 0; i < names->count; i++) {
        size_t length = strlen(names->items[i]) + 1;
        if (column + length + 2 > LINE_WIDTH) {
            buffer_append_text(text, " \\\n ");
            column = 2;
        }
        buffer_format(text, " %s", names->items[i]);
        column += length;
    }
    buffer_append_text(text, "\n");
    for (size_t i = 1; parameters->count > 1 && i < names->count; i++)
        buffer_format(text, "%s:\n", names->items[i]);
}

static bool run_merge(const struct step *step, struct buffer *out)
{
    struct strset seen = {0};
    struct strvec names = {0};
    /* The host's pass comes last, and its list goes first. */
    for (size_t i = step->inputs.count; i-- > 0;) {
        struct buffer part = {0};
        if (!file_read(step->inputs.items[i], FILE_READ_LIMIT, &part) ||
            !text_starts(buffer_text(&part), PASS_TARGET))
            return false;
        read_prerequisites(part.data, &seen, &names);
    }
    struct buffer text = {0};
    write_rules(&step->argv, &names, step->output_count == 0 ? out : &text);
    return step->output_count == 0 || file_write(step->outputs[0].path, text.data, text.size);
}

bool dependencies_put_source_first(const struct step *pass)
{
    const char *path = step_value(pass, "-dependency-file");
    struct buffer text = {0};
    struct strvec names = {0};
    if (path == NULL)
        return true;
    if (!file_read(path, FILE_READ_LIMIT, &text) || !text_starts(buffer_text(&text), PASS_TARGET))
        return false;
    read_prerequisites(text.data, &(struct strset){0}, &names);
    const char *source = text_replace(pass->source, " ", "\\ ");
    source += text_starts(source, "./") ? strlen("./") : 0;
    if (!strvec_contains(&names, source))
        return false;
    strvec_remove(&names, strvec_find(&names, source));
    strvec_insert(&names, 0, source);
    text.size = 0;
    write_rules((struct strvec[]){STRVEC("pass")}, &names, &text);
    return file_write(path, text.data, text.size);
}

const struct tool dependency_merge_tool = {
    .name = "merge the dependency files", .kind = STEP_BUILTIN, .run = run_merge};
