#include "toolchains/checkup.h"

#include "support/arena.h"

#include <string.h>

const char checkup_source[] = "__global__ void twice(float *p) { p[threadIdx.x] *= 2; }\n"
                              "int main() { twice<<<1, 1>>>(0); }\n";

#define INSTALL_GXX "install g++, which compiles and links the host side"

/* The first whose sign is in the output applies. */
static const struct {
    const char *sign;
    const char *advice;
} remedies[] = {
    {"unsupported GNU version", "install a g++ that this toolkit supports and set NVCC_CCBIN to "
                                "it, or use CUDACC_BACKEND=clang"},
    {"Failed to preprocess host compiler", INSTALL_GXX},
    {"gcc: No such file", INSTALL_GXX},
    {"cc1plus", INSTALL_GXX},
    {"'cmath' file not found",
     "install the libstdc++ headers (libstdc++-NN-dev) of the newest gcc"},
    {"is not a CUDA toolkit",
     "set CUDACC_CUDA_PATH to the folder that holds the toolkit's bin/ptxas"},
    {"needs a CUDA toolkit", "install a CUDA toolkit, or set CUDACC_CUDA_PATH to yours"},
    {"cicc",
     "the toolkit lacks nvvm/bin/cicc: install its NVVM package, or use CUDACC_BACKEND=clang"},
    {"cudafe++", "the toolkit lacks bin/cudafe++: reinstall it, or use CUDACC_BACKEND=clang"},
    {"cuda_runtime.h",
     "install the toolkit's runtime headers (cuda-cudart-dev, nvidia-cuda-runtime)"},
    {"-lcudart", "install the toolkit's static runtime (cuda-cudart-static, nvidia-cuda-runtime)"},
    {"-lcudadevrt",
     "install the toolkit's static runtime (cuda-cudart-static, nvidia-cuda-runtime)"},
    {"Unsupported .version",
     "this clang writes newer PTX than the toolkit reads: use a newer toolkit"},
    {"matching the current driver version",
     "set CUDACC_CUDA_PATH or NVHPC_CUDA_HOME to one of the SDK's cuda/X.Y folders"},
    {"error while loading shared libraries", "install the library that is named above"},
};

struct strvec checkup_arguments(void)
{
    return STRVEC(CHECKUP_SOURCE_NAME, "-o", "kernel");
}

const char *checkup_advice(const char *output)
{
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        if (strstr(output, remedies[i].sign) != NULL)
            return remedies[i].advice;
    return "reinstall this compiler, or choose another with CUDACC_BACKEND";
}
