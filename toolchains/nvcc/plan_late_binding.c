/* The host source includes its fatbin as an asm block of .quad lines. Compiled to assembly around
 * an empty fatbin, it needs neither ptxas nor a rerun when only device code changes; the real lines
 * are put in just before assembling. The object is the same, byte for byte. */
#include "support/path.h"
#include "toolchains/nvcc/plan.h"

#include <stdlib.h>

#define EMBED_OPTION "--embedded-fatbin="

/* With these the object may hold the fatbin's size or the source's line numbers, or the compiler
 * may not go by way of assembly. */
static const char *const unsuited_flags[] = {
    "-g3",           "-ggdb3",    "-gz*",       "-gsplit*", "-flto*",   "-fsanitize*", "-fopenacc",
    "-foffload*",    "-fplugin*", "-frecord-*", "-specs*",  "--specs*", "-S",          "-E",
    "-fsyntax-only", "-v",        "--verbose",  "-Wa,-a*",  "@*",       NULL};
static const char *const other_hosts[] = {"--clang*", "--icc*", "--icx*",
                                          "--pgc++",  "--grco", NULL};
/* The options of fatbinary that shape the text around the data. */
static const char *const shaping_options[] = {"-64", "--device-c", EMBED_OPTION "*", NULL};

static void replace_word(struct strvec *argv, const char *word, const char *replacement)
{
    argv->items[strvec_find(argv, word)] = replacement;
}

/* The real fatbin takes a new name, and a step that makes an empty one takes the old. */
static const char *set_fatbin_aside(struct plan *plan, size_t index)
{
    const struct step real = plan->steps[index];
    const char *path = step_value(&real, EMBED_OPTION);
    const char *stem = path_with_suffix(path, "");
    const char *real_stem = path_with_suffix(stem, ".real.fatbin");

    struct step *empty = plan_insert(plan, index + 1, STEP_FATBIN);
    *empty = (struct step){
        .kind = STEP_FATBIN, .tool = real.tool, .source = real.source, .env = real.env};
    for (size_t i = 0; i < real.argv.count; i++)
        if (i == 0 || text_matches_any(real.argv.items[i], shaping_options))
            strvec_push(&empty->argv, real.argv.items[i]);
    step_add_output(empty, path, NULL);
    step_add_output(empty, stem, NULL)->discarded = true;

    for (size_t i = 0; i < real.argv.count; i++)
        real.argv.items[i] = text_replace(real.argv.items[i], stem, real_stem);
    for (size_t i = 0; i < real.output_count; i++)
        real.outputs[i].path = text_replace(real.outputs[i].path, stem, real_stem);
    return step_value(&real, EMBED_OPTION);
}

static void split_host_compile(struct plan *plan, size_t index, const char *host_source,
                               const char *empty_fatbin, const char *real_fatbin)
{
    const struct step whole = plan->steps[index];
    const char *assembly = path_with_suffix(host_source, ".s");
    const char *bound = path_with_suffix(host_source, ".bound.s");

    struct step *compile = &plan->steps[index];
    compile->argv = strvec_copy(&whole.argv);
    replace_word(&compile->argv, "-c", "-S");
    replace_word(&compile->argv, whole.outputs[0].path, assembly);
    compile->outputs = NULL;
    compile->output_count = 0;
    step_add_output(compile, assembly, NULL);
    compile->ignores_line_numbers = true;

    struct step *bind = plan_insert(plan, index + 1, STEP_BUILTIN);
    bind->tool = "fatbin binding";
    bind->source = whole.source;
    bind->inputs = STRVEC(assembly, empty_fatbin, real_fatbin);
    step_add_output(bind, bound, NULL);

    struct step *assemble = plan_insert(plan, index + 2, STEP_HOST_ASSEMBLE);
    *assemble = whole;
    assemble->kind = STEP_HOST_ASSEMBLE;
    assemble->host_source = NULL;
    /* The line numbers in reused assembly may be old ones. */
    assemble->must_be_silent = true;
    assemble->inputs = STRVEC(bound);
    assemble->argv.items[strvec_find(&assemble->argv, "-x") + 1] = "assembler";
    replace_word(&assemble->argv, host_source, bound);
}

static size_t producer_of_kind(const struct plan *plan, size_t index, enum step_kind kind)
{
    const struct strvec *inputs = &plan->steps[index].inputs;
    for (size_t i = 0; i < inputs->count; i++) {
        const size_t producer = plan_producer(plan, index, inputs->items[i]);
        if (plan->steps[producer].kind == kind)
            return producer;
    }
    return plan->count;
}

void nvcc_plan_host_compiles(struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        struct step *step = &plan->steps[i];
        if (step->kind != STEP_HOST_COMPILE || step->output_count != 1)
            continue;
        const size_t front_end = producer_of_kind(plan, i, STEP_FRONT_END);
        const size_t fatbin = producer_of_kind(plan, i, STEP_FATBIN);
        if (front_end == plan->count || fatbin == plan->count ||
            step_has_argument(step, unsuited_flags) ||
            step_has_argument(&plan->steps[front_end], other_hosts))
            continue;
        const char *version = step_value(&plan->steps[front_end], "--gnu_version=");
        plan->host_release = version == NULL ? 0 : (unsigned)strtoul(version, NULL, 10) / 10000;
        const char *host_source = step_value(&plan->steps[front_end], "--gen_c_file_name");
        /* Debug information has the fatbin's size, and numbers its files otherwise after a
         * precompiled header. */
        if (step_has_argument(step, TEXTS("-g*"))) {
            step->fatbin = step_value(&plan->steps[fatbin], EMBED_OPTION);
            continue;
        }
        /* Only the first header that gcc reads can be a precompiled one. */
        if (strvec_contains(&step->argv, host_source) && step_value(step, "-x") != NULL &&
            !step_has_argument(step, TEXTS("-include*", "-imacros*")))
            step->host_source = host_source;
        if (!plan->late_binding)
            continue;
        const char *empty_fatbin = step_value(&plan->steps[fatbin], EMBED_OPTION);
        const char *real_fatbin = set_fatbin_aside(plan, fatbin);
        split_host_compile(plan, ++i, host_source, empty_fatbin, real_fatbin);
    }
}
