#include "toolchains/reproducer.h"

static const struct role_spelling spellings[] = {
    {"-o*", ROLE_DROPPED, NULL},
    {"--output*", ROLE_DROPPED, NULL},
    {"-MD", ROLE_DROPPED, NULL},
    {"-MMD", ROLE_DROPPED, NULL},
    {"-MP", ROLE_DROPPED, NULL},
    {"-MF*", ROLE_DROPPED, NULL},
    {"-MT*", ROLE_DROPPED, NULL},
    {"-MQ*", ROLE_DROPPED, NULL},
    {"-MJ*", ROLE_DROPPED, NULL},
    {"-v", ROLE_DROPPED, NULL},
    {"-save-temps*", ROLE_DROPPED, NULL},
    {"--save-temps*", ROLE_DROPPED, NULL},
    {"-ftime-trace*", ROLE_DROPPED, NULL},
    {"-fcrash-diagnostics-dir*", ROLE_DROPPED, NULL},
    {"--serialize-diagnostics", ROLE_DROPPED, NULL},
    {"@*", ROLE_DROPPED, NULL},

    {"-c", ROLE_PHASE, NULL},
    {"-S", ROLE_PHASE, NULL},
    {"-fsyntax-only", ROLE_PHASE, NULL},
    {"--cuda-device-only", ROLE_PHASE, NULL},
    {"--cuda-host-only", ROLE_PHASE, NULL},
    {"--offload-device-only", ROLE_PHASE, NULL},
    {"--offload-host-only", ROLE_PHASE, NULL},

    {"--cuda-gpu-arch*", ROLE_TARGET, NULL},
    {"--offload-arch*", ROLE_TARGET, NULL},

    {"-x*", ROLE_PREPROCESSOR, NULL},
    {"-D*", ROLE_PREPROCESSOR, NULL},
    {"-U*", ROLE_PREPROCESSOR, NULL},
    {"-I*", ROLE_INCLUDE_FOLDER, NULL},
    {"-isystem*", ROLE_INCLUDE_FOLDER, NULL},
    {"-iquote*", ROLE_INCLUDE_FOLDER, NULL},
    {"-idirafter*", ROLE_INCLUDE_FOLDER, NULL},
    {"-include-pch", ROLE_FORCED_INCLUDE, NULL},
    {"-include*", ROLE_FORCED_INCLUDE, NULL},
    {"-imacros*", ROLE_FORCED_INCLUDE, NULL},
    {"-L*", ROLE_LIBRARY_FOLDER, NULL},
    {"-l*", ROLE_LIBRARY, NULL},
    {"-B*", ROLE_INSTALLATION, NULL},
    {"--cuda-path=*", ROLE_INSTALLATION, NULL},
    {"--ptxas-path=*", ROLE_INSTALLATION, NULL},
    {"--gcc-install-dir=*", ROLE_INSTALLATION, NULL},
    {"--gcc-toolchain=*", ROLE_INSTALLATION, NULL},
    {"--sysroot=*", ROLE_INSTALLATION, NULL},
    {NULL, ROLE_KEPT, NULL},
};

static bool is_cuda(const struct failed_compile *failure)
{
    const struct argument_list *arguments = &failure->request->arguments;
    for (size_t i = 0; i < arguments->count; i++)
        if (text_equal(strvec_join(&arguments->items[i].words, ""), "-xcuda"))
            return true;
    return text_ends(failure->source, ".cu");
}

/* clang's own language for preprocessed CUDA loses the device's builtins, so it is read as CUDA
 * again, without the forced headers and without warnings about them. */
static bool preprocessed_form(const struct failed_compile *failure, enum source_side side,
                              struct preprocessed_form *form)
{
    const struct step *step = failure->step;
    if (!is_cuda(failure)) {
        /* With OpenMP offload, -E would print both sides as one text. The host's serves both. */
        form->suffix = text_ends(failure->source, ".c") ? ".c" : ".cpp";
        form->preprocess = STRVEC("-w", "-E");
        form->unwanted = "-fopenmp-targets=";
        form->compile = STRVEC("-w", "-c");
        return side == SIDE_HOST;
    }
    const char *only = side == SIDE_HOST ? "--cuda-host-only" : "--cuda-device-only";
    form->suffix = ".cu";
    form->preprocess = STRVEC("-w", "-E", only);
    form->compile = STRVEC("-w", "-nocudainc", only, "-c");
    /* A translated command, whose steps are for compute_NN, has just the one architecture. */
    const char *arch = failure->producer != NULL ? failure->producer->arch : step->arch;
    if (arch != NULL && text_starts(arch, "sm_"))
        form->target = STRVEC(text_format("--cuda-gpu-arch=%s", arch));
    form->repeats_step =
        side == SIDE_HOST ? step->kind == STEP_HOST_COMPILE
                          : step->kind == STEP_DEVICE_COMPILE || step->kind == STEP_DEVICE_ASSEMBLE;
    return true;
}

const struct reproducer_dialect clang_reproducer = {
    .compiler = "clang",
    .tracker = "https://github.com/llvm/llvm-project/issues",
    .version_pattern = "clang version ([0-9]+(\\.[0-9]+)+)",
    .spellings = spellings,
    .self_contained_steps = 1U << STEP_DEVICE_ASSEMBLE,
    .preprocessed_form = preprocessed_form,
};
