// Prints a checksum of each operation over 65,536 inputs, many of them subnormal.
#include <cstdio>

enum {
    COUNT = 65536,
    OPERATIONS = 14
};

static const char *const names[OPERATIONS] = {
    "exact sqrtf",
    "exact float division",
    "exact float multiply-add",
    "exact subnormal product",
    "exact sqrt",
    "exact double division",
    "exact double multiply-add",
    "exact reciprocal root",
    "library expf",
    "library logf",
    "library sinf",
    "library powf",
    "library hypotf",
    "library asinf",
};

__device__ unsigned mix(unsigned x)
{
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    return x ^ (x >> 16);
}

// Positive, with an exponent from `lowest` up.
__device__ float sample(unsigned seed, unsigned lowest, unsigned range)
{
    return __uint_as_float((lowest + mix(~seed) % range) << 23 | (mix(seed) & 0x7fffff));
}

__device__ void add(unsigned long long *sums, int operation, unsigned i, double value)
{
    atomicAdd(&sums[operation], (unsigned long long)__double_as_longlong(value) / 8 * (2 * i + 1));
}

__global__ void compute(unsigned long long *sums)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    float wide = sample(i, 0, 200), tiny = sample(i + COUNT, 0, 4);
    float a = sample(i + 2 * COUNT, 120, 10), b = sample(i + 3 * COUNT, 120, 10);
    float c = sample(i + 4 * COUNT, 120, 10);
    double x = a / 3.0, y = b / 7.0, z = c / 11.0;
    add(sums, 0, i, sqrtf(wide));
    add(sums, 1, i, wide / a);
    add(sums, 2, i, a * b + c);
    add(sums, 3, i, tiny * c);
    add(sums, 4, i, sqrt(x));
    add(sums, 5, i, x / y);
    add(sums, 6, i, x * y + z);
    add(sums, 7, i, 1.0f / sqrtf(b));
    add(sums, 8, i, expf(a));
    add(sums, 9, i, logf(wide + a));
    add(sums, 10, i, sinf(b));
    add(sums, 11, i, powf(a, c));
    add(sums, 12, i, hypotf(a, b));
    add(sums, 13, i, asinf(sample(i, 125, 2)));
}

int main()
{
    unsigned long long *sums, copy[OPERATIONS];
    cudaMalloc(&sums, sizeof copy);
    cudaMemset(sums, 0, sizeof copy);
    compute<<<COUNT / 256, 256>>>(sums);
    cudaMemcpy(copy, sums, sizeof copy, cudaMemcpyDeviceToHost);
    cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess) {
        printf("%s\n", cudaGetErrorName(error));
        return 1;
    }
    for (int i = 0; i < OPERATIONS; i++)
        printf("%s %016llx\n", names[i], copy[i]);
}
