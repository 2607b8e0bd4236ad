/* nvcc writes dependency files itself, from the line markers of every preprocessing pass. */
#include "support/arena.h"
#include "support/file.h"
#include "support/path.h"
#include "toolchains/nvcc/plan.h"

#include <string.h>

struct rule {
    const char *target;
    const char *source;
    bool omits_system_headers;
    bool adds_phony_targets;
};

static void add_file(struct strset *seen, struct strvec *files, const char *name)
{
    if (strset_add(seen, name))
        strvec_push(files, text_replace(name, " ", "\\ "));
}

/* False for a name with escapes, which is left to nvcc. */
static bool find_files(const struct rule *rule, const char *text, struct strset *seen,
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
        if (name[0] == '<' || text_ends(name, "//") || (is_system && rule->omits_system_headers))
            continue;
        add_file(seen, files, name);
    }
    return true;
}

static enum step_verdict write_rule(const struct step *step, struct buffer *out)
{
    const struct rule *rule = step->builtin_data;
    struct strset seen = {0};
    struct strvec files = {0};
    struct buffer text = {0};
    if (step->inputs.count == 0)
        return STEP_REFUTED;
    add_file(&seen, &files, rule->source);
    for (size_t i = 0; i < step->inputs.count; i++) {
        text.size = 0;
        if (!file_read(step->inputs.items[i], FILE_READ_LIMIT, &text) ||
            !find_files(rule, text.data, &seen, &files))
            return STEP_REFUTED;
    }

    struct buffer written = {0};
    struct buffer *sink = step->output_count == 0 ? out : &written;
    buffer_format(sink, "%s : %s\n", rule->target, strvec_join(&files, " \\\n    "));
    for (size_t i = 1; rule->adds_phony_targets && i < files.count; i++)
        buffer_format(sink, "\n%s:\n", files.items[i]);
    return sink == out || file_write(step->outputs[0].path, written.data, written.size)
               ? STEP_HOLDS
               : STEP_REFUTED;
}

static const char *as_relocated(const struct request *request, const struct plan *plan,
                                const char *path)
{
    return strvec_contains(&request->relocated_paths, path) ? path_map_relocate(&plan->paths, path)
                                                            : path;
}

/* The line follows its source's passes, except under --threads. NULL when there is no telling. */
static const char *find_source(const struct request *request, const struct plan *plan, size_t index)
{
    const struct step *step = &plan->steps[index];
    if (request->threads == 0 || request->sources.count == 1)
        return index == 0 ? NULL : step[-1].source;
    const char *found = NULL;
    for (size_t i = 0; i < request->sources.count && step->output_count > 0; i++) {
        const char *source = request->sources.items[i];
        if (!text_equal(path_with_suffix(path_base(source), ".d"),
                        path_base(step->outputs[0].path)))
            continue;
        if (found != NULL)
            return NULL;
        found = source;
    }
    return found;
}

void nvcc_plan_dependencies(const struct request *request, struct plan *plan, size_t index)
{
    const struct argument_list *arguments = &request->arguments;
    struct step *step = &plan->steps[index];
    struct rule *rule = arena_alloc(sizeof *rule);
    step->builtin = write_rule;
    step->builtin_data = rule;
    step->source = find_source(request, plan, index);
    if (step->source == NULL)
        return;
    for (const struct step *earlier = plan->steps; earlier < step; earlier++)
        if (earlier->kind == STEP_PREPROCESS && earlier->output_count == 1 &&
            text_equal(earlier->source, step->source))
            strvec_push(&step->inputs, earlier->outputs[0].path);

    rule->target = as_relocated(request, plan, nvcc_dependency_target(request, step->source));
    rule->source = as_relocated(request, plan, step->source);
    rule->omits_system_headers =
        arguments_last(arguments, "--generate-nonsystem-dependencies") != NULL ||
        arguments_last(arguments, "--generate-nonsystem-dependencies-with-compile") != NULL;
    rule->adds_phony_targets = arguments_last(arguments, "--generate-dependency-targets") != NULL;
}
