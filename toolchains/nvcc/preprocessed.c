/* How a bundle preprocesses a source with nvcc, and compiles it from there. */
#include "toolchains/nvcc/nvcc.h"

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
bool nvcc_preprocessed_form(const struct failed_compile *failure, enum source_side side,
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
    } else if (text_equal(failure->step->tool, "tileiras")) {
        form->compile = STRVEC("--tilecubin");
        form->repeats_step = true;
    } else if (kind == STEP_DEVICE_COMPILE || kind == STEP_DEVICE_ASSEMBLE) {
        form->compile = STRVEC(kind == STEP_DEVICE_COMPILE ? "-ptx" : "-cubin");
        form->repeats_step = true;
    } else {
        form->compile = STRVEC("-fatbin");
    }
    return true;
}
