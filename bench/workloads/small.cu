// One small kernel: the time goes to parsing the runtime's headers.
#include "shared.h"

__global__ void scale(float *p)
{
    p[threadIdx.x] *= 1.25f; // kernel edit
}

int main(int argc, char **)
{
    scale<<<1, 32>>>(nullptr);
    return argc + 100; // host edit
}
