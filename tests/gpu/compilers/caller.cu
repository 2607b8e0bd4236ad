// With callee.cu: calls, a variable and a launch across objects, and what the prelude adds to
// clang.
#include <cstdio>

extern __device__ int offset;
__device__ int triple(int x);
void launch_negate(int *values);

static __device__ int calls = 100;

static __global__ void fill(int *values)
{
    __stcs(&values[threadIdx.x], triple(__ldca(&values[threadIdx.x]) + threadIdx.x) + offset);
    atomicAdd(&calls, 1);
}

int main()
{
    int *values, copy[32], count = 0, wrong = 0;
    cudaMalloc(&values, sizeof copy);
    cudaMemset(values, 0, sizeof copy);
    fill<<<1, min(32, 64)>>>(values);
    launch_negate(values);
    cudaMemcpy(copy, values, sizeof copy, cudaMemcpyDeviceToHost);
    cudaMemcpyFromSymbol(&count, calls, sizeof count);
    for (int i = 0; i < 32; i++)
        wrong += copy[i] != -(3 * i + 7);
    cudaError_t error = cudaGetLastError();
    puts(error != cudaSuccess        ? cudaGetErrorName(error)
         : wrong > 0 || count != 132 ? "wrong"
                                     : "right");
}
