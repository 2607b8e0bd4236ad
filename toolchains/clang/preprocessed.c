/* How a bundle preprocesses a source with clang, and compiles it from there. */
#include "toolchains/clang/clang.h"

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
bool clang_preprocessed_form(const struct failed_compile *failure, enum source_side side,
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
