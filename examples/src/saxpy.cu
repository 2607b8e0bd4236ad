#include "arithmetic.cuh"
#include "vector.h"

__global__ void saxpy_kernel(float *y, const float *x, int count, float a)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        y[i] = multiply_add(a, x[i], y[i]);
}

void saxpy(float *y, const float *x, int count, float a)
{
    saxpy_kernel<<<(count + 255) / 256, 256>>>(y, x, count, a);
}
