#include "toolchains/reproducer.h"

static const struct role_spelling spellings[] = {
    {"--options-file", ROLE_DROPPED, NULL},
    {"--output-file", ROLE_DROPPED, NULL},
    {"--output-directory", ROLE_DROPPED, NULL},
    {"--dependency-output", ROLE_DROPPED, NULL},
    {"--dependency-target-name", ROLE_DROPPED, NULL},
    {"--generate-dependency-targets", ROLE_DROPPED, NULL},
    {"--generate-dependencies-with-compile", ROLE_DROPPED, NULL},
    {"--generate-nonsystem-dependencies-with-compile", ROLE_DROPPED, NULL},
    {"--keep", ROLE_DROPPED, NULL},
    {"--keep-dir", ROLE_DROPPED, NULL},
    {"--save-temps", ROLE_DROPPED, NULL},
    {"--objdir-as-tempdir", ROLE_DROPPED, NULL},
    {"--time", ROLE_DROPPED, NULL},
    {"--fdevice-time-trace", ROLE_DROPPED, NULL},
    {"--verbose", ROLE_DROPPED, NULL},

    {"--compile", ROLE_PHASE, NULL},
    {"--device-c", ROLE_PHASE, "-rdc=true"},
    {"--device-w", ROLE_PHASE, NULL},
    {"--device-link", ROLE_PHASE, NULL},
    {"--cuda", ROLE_PHASE, NULL},
    {"--ptx", ROLE_PHASE, NULL},
    {"--cubin", ROLE_PHASE, NULL},
    {"--fatbin", ROLE_PHASE, NULL},
    {"--optix-ir", ROLE_PHASE, NULL},
    {"--ltoir", ROLE_PHASE, NULL},
    {"--lib", ROLE_PHASE, NULL},
    {"--link", ROLE_PHASE, NULL},
    {"--generate-dependencies", ROLE_PHASE, NULL},
    {"--generate-nonsystem-dependencies", ROLE_PHASE, NULL},

    {"--gpu-architecture", ROLE_TARGET, NULL},
    {"--gpu-code", ROLE_TARGET, NULL},
    {"--generate-code", ROLE_TARGET, NULL},

    {"--x", ROLE_PREPROCESSOR, NULL},
    {"--define-macro", ROLE_PREPROCESSOR, NULL},
    {"--undefine-macro", ROLE_PREPROCESSOR, NULL},
    {"--include-path", ROLE_INCLUDE_FOLDER, NULL},
    {"--system-include", ROLE_INCLUDE_FOLDER, NULL},
    {"--pre-include", ROLE_FORCED_INCLUDE, NULL},
    {"--library-path", ROLE_LIBRARY_FOLDER, NULL},
    {"--library", ROLE_LIBRARY, NULL},
    {"--compiler-bindir", ROLE_INSTALLATION, NULL},
    {"--libdevice-directory", ROLE_INSTALLATION, NULL},
    {NULL, ROLE_KEPT, NULL},
};

static bool is_cuda(const struct failed_compile *failure)
{
    const char *language = arguments_value(&failure->request->arguments, "--x");
    return language == NULL ? text_ends(failure->source, ".cu") : text_equal(language, "cu");
}

static struct strvec target_of(const struct failed_compile *failure)
{
    const char *arch = failure->step->arch;
    if (arch == NULL)
        return (struct strvec){0};
    if (failure->producer == NULL || failure->producer->arch == NULL)
        return STRVEC(text_format("-arch=%s", arch));
    return STRVEC(text_format("-gencode=arch=%s,code=%s", failure->producer->arch, arch));
}

/* nvcc -E shows only the device pass, and takes its output back only under the suffix .cup. */
static bool preprocessed_form(const struct failed_compile *failure, enum source_side side,
                              struct preprocessed_form *form)
{
    const enum step_kind kind = failure->step->kind;
    form->preprocess = STRVEC("-E");
    form->compile = STRVEC("-c");
    if (!is_cuda(failure)) {
        form->suffix = text_ends(failure->source, ".c") ? ".i" : ".ii";
        return side == SIDE_HOST && !text_ends(failure->source, ".ptx");
    }
    form->suffix = ".cup";
    form->target = target_of(failure);
    if (side == SIDE_HOST) {
        form->preprocess =
            STRVEC("-E", "-Xcompiler", "-U__CUDA_ARCH__,-UCUDA_DOUBLE_MATH_FUNCTIONS");
        form->repeats_step = kind == STEP_FRONT_END;
    } else if (kind == STEP_DEVICE_COMPILE || kind == STEP_DEVICE_ASSEMBLE) {
        form->compile = STRVEC(kind == STEP_DEVICE_COMPILE ? "-ptx" : "-cubin");
        form->repeats_step = true;
    } else {
        form->compile = STRVEC("-fatbin");
    }
    return true;
}

const struct reproducer_dialect nvcc_reproducer = {
    .compiler = "nvcc",
    .tracker = "https://developer.nvidia.com/bugs",
    .version_pattern = ", V([0-9]+(\\.[0-9]+)+)",
    .spellings = spellings,
    .self_contained_steps =
        1U << STEP_FRONT_END | 1U << STEP_DEVICE_COMPILE | 1U << STEP_DEVICE_ASSEMBLE,
    .preprocessed_form = preprocessed_form,
};
