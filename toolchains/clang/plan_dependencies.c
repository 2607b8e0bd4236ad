/* Each of clang's passes over a source overwrites the one dependency file, which so lacks the
 * headers that only device code includes. Here each pass gets its own, and they are merged. */
#include "toolchains/clang/clang.h"

#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"

#include <string.h>

#define PASS_TARGET "pass"
#define LINE_WIDTH 75 /* clang's, so that the file reads as its own does */

struct merge {
    const char *source;
    const char *destination; /* "-" for stdout */
    struct strvec targets;
    bool phony;
    struct strvec parts;
};

/* The prerequisites of the one rule in the text, with make's escapes kept. */
static void read_prerequisites(const char *text, struct strset *seen, struct strvec *names)
{
    struct buffer name = {0};
    for (const char *c = text + strlen(PASS_TARGET ":");; c++) {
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

static void write_rules(const struct merge *merge, const struct strvec *names, struct buffer *text)
{
    buffer_format(text, "%s:", strvec_join(&merge->targets, " "));
    size_t column = strlen(strvec_join(&merge->targets, " ")) + 1;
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
    for (size_t i = 1; merge->phony && i < names->count; i++)
        buffer_format(text, "%s:\n", names->items[i]);
}

static enum step_verdict run_merge(const struct step *step, struct buffer *out)
{
    struct strset seen = {0};
    struct strvec names = {0};
    /* The host's pass comes last, and its list goes first. */
    for (size_t i = step->inputs.count; i-- > 0;) {
        struct buffer part = {0};
        if (!file_read(step->inputs.items[i], FILE_READ_LIMIT, &part) ||
            !text_starts(buffer_text(&part), PASS_TARGET ":"))
            return STEP_REFUTED;
        read_prerequisites(part.data, &seen, &names);
    }
    struct buffer text = {0};
    write_rules(step->builtin_data, &names, step->output_count == 0 ? out : &text);
    if (step->output_count > 0 && !file_write(step->outputs[0].path, text.data, text.size))
        return STEP_REFUTED;
    return STEP_HOLDS;
}

static void redirect(const struct plan *plan, struct step *step, struct merge *merge)
{
    struct strvec *argv = &step->argv;
    merge->targets = (struct strvec){0};
    for (size_t at = 0; (at = strvec_find(argv, "-MT")) + 1 < argv->count;) {
        strvec_push(&merge->targets, path_map_relocate(&plan->paths, argv->items[at + 1]));
        strvec_remove(argv, at);
        strvec_remove(argv, at);
    }
    merge->phony = strvec_contains(argv, "-MP");
    if (merge->phony)
        strvec_remove(argv, strvec_find(argv, "-MP"));

    const char *stem = text_format("%s/%s.%s", plan_folder(plan), path_base(step->source),
                                   step->arch == NULL ? "host" : step->arch);
    const char *part = text_format("%s.d", stem);
    for (unsigned i = 2; plan_producer(plan, plan->count, part) < plan->count; i++)
        part = text_format("%s.%u.d", stem, i);
    size_t at = strvec_find(argv, "-dependency-file");
    argv->items[at + 1] = part;
    strvec_insert(argv, at, PASS_TARGET);
    strvec_insert(argv, at, "-MT");
    step_add_output(step, part, NULL);
    strvec_push(&merge->parts, part);
}

static void add_merge(struct plan *plan, size_t index, const struct merge *merge)
{
    struct step *step = plan_insert(plan, index, STEP_INTERNAL);
    step->tool = "merge the dependency files";
    step->source = merge->source;
    step->inputs = merge->parts;
    step->builtin = run_merge;
    step->builtin_data = merge;
    if (!text_equal(merge->destination, "-"))
        (void)plan_stage_output(plan, step, merge->destination);
}

static const char *dependency_file(const struct step *step)
{
    return step->argv.count > 1 && text_equal(step->argv.items[1], "-cc1")
               ? clang_word_after(&step->argv, "-dependency-file")
               : NULL;
}

void clang_merge_dependencies(struct plan *plan)
{
    size_t count = plan->count;
    for (size_t first = 0; first < count; first++) {
        const char *destination = dependency_file(&plan->steps[first]);
        if (destination == NULL || path_is_within(destination, plan_folder(plan)))
            continue;
        struct merge *merge = arena_alloc(sizeof *merge);
        *merge = (struct merge){.source = plan->steps[first].source, .destination = destination};
        for (size_t i = first; i < count; i++)
            if (text_equal(dependency_file(&plan->steps[i]), destination) &&
                text_equal(plan->steps[i].source, merge->source))
                redirect(plan, &plan->steps[i], merge);
        add_merge(plan, plan->count, merge);
    }
}
