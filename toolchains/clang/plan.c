/* The steps of a call on clang. Every step of clang's own is a -cc1 command from `clang -###`. */
#include "toolchains/clang/clang.h"

#include "plan/reasons.h"
#include "support/arena.h"
#include "support/path.h"
#include "toolchains/args/gnu_style.h"

#include <string.h>

#define RANDOM_PART_LENGTH 7 /* a dash and six digits */

static const struct {
    const char *program;
    enum step_kind kind;
} tool_kinds[] = {
    {"ptxas", STEP_DEVICE_ASSEMBLE},
    {"fatbinary", STEP_FATBIN},
    {"clang-offload-bundler", STEP_FATBIN},
    {"clang-offload-packager", STEP_FATBIN},
    {"llvm-offload-binary", STEP_FATBIN},
    {"nvlink", STEP_DEVICE_LINK},
    {"clang-nvlink-wrapper", STEP_DEVICE_LINK},
    {"clang-offload-wrapper", STEP_DEVICE_LINK},
};

/* clang's random names for temporary files, and the stable ones that replace them. */
struct renaming {
    struct strvec random;
    struct strvec stable;
};

static bool is_cc1(const struct strvec *argv)
{
    return argv->count > 2 && text_equal(argv->items[1], "-cc1");
}

static bool classify(struct step *step, bool is_final_link)
{
    const struct strvec *argv = &step->argv;
    if (is_cc1(argv)) {
        const char *triple = step_value(step, "-triple");
        bool is_device = triple != NULL && text_starts(triple, "nvptx");
        step->tool = "clang";
        step->kind = is_device ? STEP_DEVICE_COMPILE : STEP_HOST_COMPILE;
        step->arch = is_device ? step_value(step, "-target-cpu") : NULL;
        step->source = argv->items[argv->count - 1];
        return true;
    }
    step->tool = path_base(argv->items[0]);
    step->arch = step_value(step, "--gpu-name");
    step->kind = is_final_link ? STEP_LINK : STEP_HOST_ASSEMBLE;
    step->uncached = is_final_link;
    for (size_t i = 0; !is_final_link && i < COUNT_OF(tool_kinds); i++) {
        if (step->arch != NULL || text_starts(step->tool, tool_kinds[i].program)) {
            step->kind = tool_kinds[i].kind;
            return true;
        }
    }
    return is_final_link || strvec_contains(argv, "-cc1as") || text_equal(step->tool, "as") ||
           text_ends(step->tool, "-as");
}

static const char *stable_name(const struct plan *plan, const struct renaming *names,
                               const char *random)
{
    const char *suffix = path_suffix(random);
    const char *stem = path_with_suffix(path_base(random), "");
    size_t length = strlen(stem);
    if (length > RANDOM_PART_LENGTH && stem[length - RANDOM_PART_LENGTH] == '-' &&
        strspn(stem + length - RANDOM_PART_LENGTH + 1, "0123456789abcdef") ==
            RANDOM_PART_LENGTH - 1)
        stem = text_slice(stem, length - RANDOM_PART_LENGTH);
    const char *name = text_format("%s/%s%s", plan_folder(plan), stem, suffix);
    for (unsigned i = 2; strvec_contains(&names->stable, name); i++)
        name = text_format("%s/%s.%u%s", plan_folder(plan), stem, i, suffix);
    return name;
}

/* The first step to name a temporary file is the one that writes it. */
static const char *link_file(const struct plan *plan, struct step *step, struct renaming *names,
                             const char *random)
{
    size_t known = strvec_find(&names->random, random);
    if (known >= names->stable.count) {
        const char *stable = stable_name(plan, names, random);
        strvec_push(&names->stable, stable);
        strvec_push(&names->random, random);
        return step_add_output(step, stable, NULL)->path;
    }
    const char *path = names->stable.items[known];
    const struct step *producer = &plan->steps[plan_producer(plan, plan->count, path)];
    if (producer != step)
        strvec_push_unique(&step->inputs, path);
    if (step->kind != STEP_LINK && (step->source == NULL || text_equal(step->source, random)))
        step->source = producer->source;
    return path;
}

static void link_temporary_files(const struct plan *plan, struct step *step, struct renaming *names)
{
    /* The driver gives tools a TMPDIR beside the plan's folder. */
    const char *prefix = text_format("%s/", path_folder(plan_folder(plan)));
    for (size_t i = 1; i < step->argv.count; i++) {
        const char *rest = step->argv.items[i];
        struct buffer word = {0};
        for (const char *at = NULL; (at = strstr(rest, prefix)) != NULL;) {
            /* Only within a longer word can a comma end the name. */
            size_t length = at == step->argv.items[i]
                                ? strlen(at)
                                : strlen(prefix) + strcspn(at + strlen(prefix), ",");
            buffer_append(&word, rest, (size_t)(at - rest));
            buffer_append_text(&word, link_file(plan, step, names, text_slice(at, length)));
            rest = at + length;
        }
        if (word.size > 0)
            step->argv.items[i] = text_format("%s%s", word.data, rest);
    }
}

static void stage_final_output(const struct plan *plan, struct step *step)
{
    struct strvec flags = STRVEC("-o", "--output-file", "--create");
    struct strvec prefixes = STRVEC("-outputs=", "-output=");
    for (size_t i = 1; step->output_count == 0 && i < step->argv.count; i++) {
        const char **word = &step->argv.items[i];
        if (strvec_contains(&flags, word[-1]))
            *word = translation_output(plan, step, *word);
        for (size_t j = 0; step->kind == STEP_FATBIN && j < prefixes.count; j++)
            if (text_starts(*word, prefixes.items[j]))
                *word = text_format(
                    "%s%s", prefixes.items[j],
                    translation_output(plan, step, text_after(*word, prefixes.items[j])));
    }
}

static const char *plan_own_dialect(const struct request *request, const struct backend *backend,
                                    struct plan *plan)
{
    struct strvec argv = gnu_relocated_words(request);
    strvec_insert(&argv, 0, backend->path);
    struct strvec link_env = {0};
    clang_add_workarounds(request, backend, &argv, &link_env);
    struct clang_commands commands = {0};
    if (!clang_ask_commands(plan, &argv, &commands, &plan->preamble))
        return REASON_BAD_ARGUMENTS;

    struct intent intent = {0};
    gnu_describe(request, &intent);
    bool links = intent_find(&intent, "goal") == NULL && !intent_is(&intent, "side", "device");
    struct renaming names = {0};
    for (size_t i = 0; i < commands.count; i++) {
        struct step *step = plan_insert(plan, plan->count, STEP_WHOLE);
        step->argv = commands.items[i];
        if (!classify(step, links && i + 1 == commands.count))
            return REASON_UNKNOWN_PLAN;
        if (step->kind == STEP_LINK)
            step->env = link_env;
        link_temporary_files(plan, step, &names);
        stage_final_output(plan, step);
        if (step->output_count == 0)
            return REASON_UNKNOWN_PLAN;
        if (text_equal(step->tool, "fatbinary") && backend->toolkit != NULL &&
            toolkit_info(backend->toolkit, backend->cache_dir).major >= 13)
            fatbinary_modernise(&step->argv);
    }
    return NULL;
}

/* A command stays as it is if clang rejects it, so that it fails in clang's own words, or if clang
 * is behind a wrapper. */
static void replace_with_cc1(struct plan *plan, struct step *step)
{
    struct clang_commands commands = {0};
    struct buffer remarks = {0};
    if (!clang_ask_commands(plan, &step->argv, &commands, &remarks) || commands.count != 1 ||
        !is_cc1(&commands.items[0])) {
        step->uncached = true;
        return;
    }
    step->argv = commands.items[0];
    if (step->kind == STEP_DEVICE_COMPILE && step->inputs.count > 0)
        clang_resume_from_ir(step);
    if (strstr(buffer_text(&plan->preamble), buffer_text(&remarks)) == NULL)
        buffer_append_text(&plan->preamble, buffer_text(&remarks));
}

const char *clang_plan(const struct request *request, const struct backend *backend,
                       struct plan *plan)
{
    if (backend->intent == NULL) {
        const char *reason = plan_own_dialect(request, backend, plan);
        if (reason != NULL)
            return reason;
    } else {
        translation_render(request, backend, plan);
        for (size_t i = 0; i < plan->count; i++)
            if (text_equal(plan->steps[i].tool, "clang") && plan->steps[i].kind != STEP_LINK)
                replace_with_cc1(plan, &plan->steps[i]);
    }
    clang_merge_dependencies(plan);
    const bool keeps_unit_id =
        backend->intent == NULL && arguments_last(&request->arguments, "-cuid=") != NULL;
    plan->release = clang_major_version(backend);
    for (struct step *step = plan->steps; step != END_OF(plan->steps, plan->count); step++) {
        if (is_cc1(&step->argv)) {
            clang_generalise_step(plan, step, keeps_unit_id);
            clang_plan_probe(plan, step);
            clang_plan_shortcuts(plan, step);
        }
        for (size_t i = 0; i < step->output_count; i++)
            if (step->outputs[i].alias == NULL &&
                path_is_within(step->outputs[i].path, plan_folder(plan)))
                step->outputs[i].alias = path_base(step->outputs[i].path);
    }
    return NULL;
}
