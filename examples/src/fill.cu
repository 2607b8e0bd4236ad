#include "vector.h"

__global__ void fill_kernel(float *values, int count, float value)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        values[i] = value;
}

void fill(float *values, int count, float value)
{
    fill_kernel<<<(count + 255) / 256, 256>>>(values, count, value);
}
