// A launch by the host compiler's code.
#include "kernels.h"

void launch_from_cxx(int *values)
{
    void *arguments[] = {&values};
    cudaLaunchKernel((const void *)from_cxx, dim3(1), dim3(1), arguments, 0, nullptr);
}
