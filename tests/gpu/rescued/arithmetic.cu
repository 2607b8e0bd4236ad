// Division, square root, fma, a denormal and shared memory, which must be exact at every rung.
#include "check.h"

enum {
    COUNT = 256
};

__host__ __device__ float mix(float own, float other)
{
    return fmaf(sqrtf(own), own / other, (own * 1e-39f) / 1e-39f);
}

__global__ void __launch_bounds__(COUNT) k(float *values)
{
    __shared__ float tile[COUNT];
    tile[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = mix(tile[threadIdx.x], tile[COUNT - 1 - threadIdx.x]);
}

int main()
{
    std::vector<float> values(COUNT), expected(COUNT);
    for (int i = 0; i < COUNT; i++)
        values[i] = 0.37f * float(i + 1);
    for (int i = 0; i < COUNT; i++)
        expected[i] = mix(values[i], values[COUNT - 1 - i]);
    float *device = to_device(values);
    k<<<1, COUNT>>>(device);
    return check(device, expected);
}
