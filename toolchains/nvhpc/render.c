/* The nvc++ commands for a request in another dialect: one for each object, or one that links. */
#include "toolchains/nvhpc/nvhpc.h"

#include "support/file.h"
#include "support/path.h"

#include <stdlib.h>
#include <string.h>

/* CMake names a compiler by the macros that this source sees. It holds no device code. */
#define CMAKE_ID_SOURCE "CMakeCUDACompilerId.cu"

struct strvec nvhpc_environment(const struct backend *backend)
{
    struct strvec env = {0};
    for (size_t i = 0; i < backend->key_words.count; i++)
        if (text_starts(backend->key_words.items[i], NVHPC_TOOLKIT_SETTING) ||
            text_starts(backend->key_words.items[i], NVHPC_HOME_SETTING))
            strvec_push(&env, backend->key_words.items[i]);
    return env;
}

void nvhpc_check(struct intent *intent)
{
    const struct term *deps = intent_find(intent, "deps");
    if (deps != NULL && intent_is(intent, "goal", "link"))
        intent_refuse(intent, deps->origin,
                      "it is translated only for a compile that does not link");
}

static void add_targets(const struct backend *backend, const struct intent *intent,
                        struct strvec *argv)
{
    struct strvec words = {0};
    struct strvec targets = intent_values(intent, "target");
    for (size_t i = 0; i < targets.count; i++) {
        struct strvec parts = strvec_split(targets.items[i], ":");
        const char *code = parts.items[parts.count == 2 && !text_equal(parts.items[1], "ptx")];
        bool has_suffix = parts.count == 2 && strpbrk(code, "af") != NULL;
        strvec_push_unique(&words, text_format(has_suffix ? "sm_%s" : "cc%s", code));
    }
    /* Left to itself it would compile for this machine's GPUs, unlike the others. */
    if (words.count == 0 && backend->toolkit != NULL)
        strvec_push(
            &words,
            text_format("cc%s", toolkit_info(backend->toolkit, backend->cache_dir).default_arch));
    else if (words.count == 0)
        strvec_push(&words, "ccall-major");

    /* A link must accept relocatable objects even when its own command line does not say so. */
    bool only_links = intent_source_count(intent) == 0 && intent_is(intent, "device-link", "true");
    if (intent_find(intent, "openmp-offload") == NULL)
        strvec_push(&words, only_links || intent_is(intent, "rdc", "true") ? "rdc" : "nordc");
    strvec_push(argv, text_format("-gpu=%s", strvec_join(&words, ",")));
}

static void add_level(const struct intent *intent, bool has_device_code, struct strvec *argv)
{
    const char *host = intent_value(intent, "host-opt");
    const char *device = has_device_code ? intent_value(intent, "device-opt") : NULL;
    unsigned long level = host == NULL ? 0 : text_equal(host, "s") ? 2 : strtoul(host, NULL, 10);
    if (device != NULL && strtoul(device, NULL, 10) > level)
        level = strtoul(device, NULL, 10);
    strvec_push(argv, text_format("-O%lu", level));
}

static void add_mode(const struct backend *backend, const struct intent *intent, bool links,
                     struct strvec *argv)
{
    const char *cuda = intent_value(intent, "cuda-source");
    if (cuda != NULL && text_equal(path_base(cuda), CMAKE_ID_SOURCE) && backend->toolkit != NULL) {
        struct toolkit_info info = toolkit_info(backend->toolkit, backend->cache_dir);
        STRVEC_PUSH(argv, "-x", "c++", "-D__CUDACC__", "-D__NVCC__");
        toolkit_add_version_macros(&info, argv);
        return;
    }
    bool offloads = intent_find(intent, "openmp-offload") != NULL;
    if (cuda != NULL || (links && !offloads))
        strvec_push(argv, "-cuda");
    else if (backend->toolkit != NULL && !offloads)
        STRVEC_PUSH(argv, "-isystem", backend->toolkit->include);
    if (cuda != NULL)
        STRVEC_PUSH(argv, "--diag_suppress", "cuda_compile");
    if (cuda != NULL || links || offloads)
        add_targets(backend, intent, argv);
    add_level(intent, cuda != NULL || offloads, argv);
}

static void add_host_library(const struct intent *intent, struct strvec *argv)
{
    if (intent_find(intent, "host-compiler") == NULL)
        return;
    const char *compiler = file_find_program(translation_host_compiler(intent), getenv("PATH"));
    if (compiler != NULL)
        strvec_push(argv, text_format("--gcc-toolchain=%s", path_folder(path_folder(compiler))));
}

static void add_outputs(const struct intent *intent, const struct plan *plan, struct step *step)
{
    bool lists = intent_is(intent, "goal", "dependencies");
    bool all = intent_is(intent, "deps", "all");
    const char *output = intent_output(intent, step->source);
    if (intent_find(intent, "deps") != NULL) {
        const char *target = intent_value(intent, "deps-target");
        const char *file = intent_value(intent, "deps-file");
        if (target == NULL)
            target = lists ? path_with_suffix(path_base(step->source), ".o")
                           : path_map_relocate(&plan->paths, output);
        if (file == NULL)
            file = lists ? intent_value(intent, "output")
                         : intent_dependency_file(intent, step->source);
        STRVEC_PUSH(&step->argv, lists ? (all ? "-M" : "-MM") : (all ? "-MD" : "-MMD"), "-MT",
                    target);
        if (file != NULL)
            STRVEC_PUSH(&step->argv, "-MF", translation_output(plan, step, file));
    }
    if (!lists &&
        (!intent_is(intent, "goal", "preprocess") || intent_find(intent, "output") != NULL))
        STRVEC_PUSH(&step->argv, "-o", translation_output(plan, step, output));
}

static void add_command(const struct backend *backend, const struct intent *intent,
                        const char *source, struct plan *plan)
{
    bool links = intent_is(intent, "goal", "link");
    struct step *step = plan_insert(plan, plan->count, source == NULL ? STEP_LINK : STEP_WHOLE);
    step->tool = "nvc++";
    step->source = source;
    step->reads_source = source != NULL;
    step->uncached = links || intent_names_this_machine(intent);
    step->env = nvhpc_environment(backend);
    strvec_push(&step->argv, backend->path);
    add_mode(backend, intent, links, &step->argv);
    add_host_library(intent, &step->argv);
    rendering_spell(&nvhpc_renderings, intent, links ? IN_LINK : IN_COMPILE, 0, &step->argv);
    /* Since 22.7 the file with main makes the processor flush subnormal numbers. */
    STRVEC_PUSH(&step->argv, "-Mnoflushz", "-Mnodaz");
    add_outputs(intent, plan, step);
    if (links)
        step->kind =
            source == NULL || intent_find(intent, "verbose") != NULL ? STEP_LINK : STEP_WHOLE;
}

/* The intent with no other source than the one at `index`. */
static struct intent for_one_source(const struct backend *backend, const struct plan *plan,
                                    size_t index)
{
    struct intent intent = translation_relocated_intent(backend, plan);
    size_t kept = 0;
    for (size_t i = 0; i < intent.count; i++)
        if (i == index || !term_is_source(&intent.terms[i]))
            intent.terms[kept++] = intent.terms[i];
    intent.count = kept;
    return intent;
}

void nvhpc_render(const struct backend *backend, struct plan *plan)
{
    struct intent intent = translation_relocated_intent(backend, plan);
    bool links = intent_is(&intent, "goal", "link");
    const char *last_source = NULL;
    for (size_t i = 0; i < intent.count; i++) {
        const struct term *term = &intent.terms[i];
        if (!term_is_source(term))
            continue;
        last_source = term->value;
        if (text_equal(term->name, "cuda-source") &&
            !text_equal(path_base(term->value), CMAKE_ID_SOURCE))
            buffer_format(&plan->preamble,
                          "cudacc: warning: %s is compiled by nvc++, which does not define "
                          "__CUDA_ARCH__: code that tests it takes the host's branch on the GPU\n",
                          term->value);
        if (!links) {
            struct intent one = for_one_source(backend, plan, i);
            add_command(backend, &one, term->value, plan);
        }
    }
    if (links)
        add_command(backend, &intent, last_source, plan);
}
