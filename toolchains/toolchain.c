#include "toolchain.h"

#include "path.h"

const struct toolchain *toolchain_for_program(const char *program)
{
    return text_starts(path_base(program), "nvcc") ? &nvcc_toolchain : NULL;
}

const struct toolchain *toolchain_for_arguments(const struct strvec *args)
{
    (void)args;
    return &nvcc_toolchain;
}
