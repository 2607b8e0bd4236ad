/* The device link, link and archive that nvcc would add, for objects from clang or from nvcc. */
#include "toolchains/clang/clang.h"

#include "support/path.h"

#include <string.h>

/* Host flags whose code calls a runtime library that comes with the compiler. */
static const char *const runtime_flags[] = {"-fopenmp",   "-fsanitize=",     "--coverage",
                                            "-fprofile-", "-ftest-coverage", NULL};

static const char *temporary(const struct clang_build *build, const char *name)
{
    return path_join(plan_folder(build->plan), name);
}

static void depend_on_objects(const struct clang_build *build, struct step *step)
{
    struct strvec objects = intent_values(&build->intent, "object");
    for (size_t i = 0; i < objects.count; i++)
        if (plan_producer(build->plan, build->plan->count, objects.items[i]) < build->plan->count)
            strvec_push(&step->inputs, objects.items[i]);
}

static void add_toolkit_libraries(const struct clang_build *build, struct strvec *argv)
{
    const struct toolkit *toolkit = build->backend->toolkit;
    STRVEC_PUSH(argv, text_format("-L%s/stubs", toolkit->lib), text_format("-L%s", toolkit->lib));
    if (toolkit->math != NULL)
        strvec_push(argv, text_format("-L%s/lib64", toolkit->math));
    if (!intent_is(&build->intent, "device-runtime", "none"))
        strvec_push(argv, "-lcudadevrt");
}

/* `arch` is "sm_80", or "compute_80" to list the modules and leave the link to the GPU's driver. */
static struct step *render_nvlink(struct clang_build *build, const char *arch, const char *modules)
{
    struct step *step =
        clang_add_step(build, STEP_DEVICE_LINK, toolkit_program(build->backend->toolkit, "nvlink"));
    step->arch = arch;
    STRVEC_PUSH(&step->argv, "-m64", text_format("--arch=%s", arch));
    if (modules != NULL) {
        strvec_push(&step->argv, text_format("--register-link-binaries=%s", modules));
        step_add_output(step, modules, NULL);
    }
    clang_spell(build, IN_DEVICE_LINK, &step->argv);
    add_toolkit_libraries(build, &step->argv);
    if (intent_find(&build->intent, "device-lto") != NULL)
        strvec_push(&step->argv, text_format("-nvvmpath=%s/nvvm", build->backend->toolkit->home));
#if defined(__aarch64__)
    strvec_push(&step->argv, "-cpu-arch=AARCH64");
#else
    strvec_push(&step->argv, "-cpu-arch=X86_64");
#endif
    STRVEC_PUSH(&step->argv, "--host-ccbin", build->host_compiler);
    depend_on_objects(build, step);
    return step;
}

static void render_linked_fatbin(struct clang_build *build, const char *modules, const char *fatbin)
{
    struct strvec cubins = {0};
    struct strvec images = {0};
    for (size_t i = 0; i < build->targets.count; i++) {
        const char *code = build->targets.items[i].code;
        const char *cubin =
            code == NULL ? NULL : temporary(build, text_format("dlink.sm_%s.cubin", code));
        if (cubin == NULL || strvec_contains(&cubins, cubin))
            continue;
        struct step *step =
            render_nvlink(build, text_format("sm_%s", code), cubins.count == 0 ? modules : NULL);
        STRVEC_PUSH(&step->argv, "-o", cubin);
        step_add_output(step, cubin, NULL);
        strvec_push(&cubins, cubin);
        strvec_push(&images, text_format("--image3=kind=elf,sm=%s,file=%s", code, cubin));
    }
    if (cubins.count == 0)
        (void)render_nvlink(build, text_format("compute_%s", build->targets.items[0].arch),
                            modules);

    struct step *step =
        clang_add_step(build, STEP_FATBIN, toolkit_program(build->backend->toolkit, "fatbinary"));
    step->inputs = cubins;
    STRVEC_PUSH(&step->argv, "-64", "--cmdline=--compile-only", "-link");
    strvec_extend(&step->argv, &images);
    strvec_push(&step->argv, text_format("--embedded-fatbin=%s", fatbin));
    step_add_output(step, fatbin, NULL);
    step_add_output(step, path_with_suffix(fatbin, ""), NULL)->discarded = true;
}

const char *clang_render_device_link(struct clang_build *build, const char *destination)
{
    const char *modules = temporary(build, "dlink.reg.c");
    const char *fatbin = temporary(build, "dlink.fatbin.c");
    render_linked_fatbin(build, modules, fatbin);

    struct step *step = clang_add_step(build, STEP_HOST_COMPILE, build->host_compiler);
    step->tool = path_base(build->host_compiler);
    step->inputs = STRVEC(modules, fatbin);
    STRVEC_PUSH(&step->argv, "-c", "-x", "c++", "-fPIC", "-w", "-I.",
                "-D__NV_EXTRA_INITIALIZATION=", "-D__NV_EXTRA_FINALIZATION=",
                "-D__CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__",
                text_format("-DFATBINFILE=\"%s\"", fatbin),
                text_format("-DREGISTERLINKBINARYFILE=\"%s\"", modules),
                text_format("-I%s", build->backend->toolkit->include));
    toolkit_add_version_macros(&build->info, &step->argv);

    const char *object = temporary(build, "dlink.o");
    if (destination != NULL)
        object = translation_output(build->plan, step, destination);
    else
        step_add_output(step, object, NULL);
    STRVEC_PUSH(&step->argv, build->backend->toolkit->link_stub, "-o", object);
    return object;
}

static bool needs_clang_to_link(const struct clang_build *build)
{
    struct strvec flags = intent_values(&build->intent, "host-flag");
    for (size_t i = 0; i < flags.count; i++)
        for (const char *const *prefix = runtime_flags; *prefix != NULL; prefix++)
            if (text_starts(flags.items[i], *prefix))
                return true;
    return intent_find(&build->intent, "openmp-offload") != NULL;
}

void clang_render_link(struct clang_build *build)
{
    const struct intent *intent = &build->intent;
    const char *linked = NULL;
    if (intent_is(intent, "device-link", "true"))
        linked = clang_render_device_link(build, NULL);

    struct step *step = clang_add_step(
        build, STEP_LINK, needs_clang_to_link(build) ? build->backend->path : build->host_compiler);
    step->uncached = true;
    strvec_push(&step->argv, "-Wl,--start-group");
    if (linked != NULL) {
        strvec_push(&step->argv, linked);
        strvec_push(&step->inputs, linked);
    }
    depend_on_objects(build, step);
    clang_spell(build, IN_LINK, &step->argv);
    clang_add_offload_flags(build, &step->argv);
    if (intent_find(intent, "openmp-offload") != NULL)
        clang_add_link_variables(build->backend->toolkit, &step->env);
    add_toolkit_libraries(build, &step->argv);
    if (intent_is(intent, "runtime", "static"))
        STRVEC_PUSH(&step->argv, "-lcudart_static", "-lrt", "-lpthread", "-ldl");
    else if (intent_is(intent, "runtime", "shared"))
        strvec_push(&step->argv, "-lcudart");
    STRVEC_PUSH(&step->argv, "-Wl,--end-group", "-o",
                translation_output(build->plan, step, intent_output(intent, NULL)));
}

void clang_render_archive(struct clang_build *build)
{
    const char *archiver = intent_value(&build->intent, "archiver");
    struct step *step = clang_add_step(build, STEP_LINK, archiver == NULL ? "ar" : archiver);
    step->tool = "ar";
    /* Staged, since ar would add to what is there. */
    STRVEC_PUSH(&step->argv, "cr",
                translation_output(build->plan, step, intent_output(&build->intent, NULL)));
    step->uncached = true;
    clang_spell(build, IN_ARCHIVE, &step->argv);
    depend_on_objects(build, step);
}
