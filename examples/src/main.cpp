#include "vector.h"

#include <cstdio>
#include <cuda_runtime_api.h>

int main()
{
    const int count = 1000;
    void *memory = nullptr;
    const cudaError_t error = cudaMalloc(&memory, 2 * count * sizeof(float));
    if (error != cudaSuccess) {
        std::printf("saxpy: no GPU to run on (%s)\n", cudaGetErrorName(error));
        return 0;
    }
    float *x = static_cast<float *>(memory);
    float *y = x + count;
    fill(x, count, 20);
    fill(y, count, 2);
    saxpy(y, x, count, 2);

    float last = 0;
    cudaMemcpy(&last, y + count - 1, sizeof last, cudaMemcpyDeviceToHost);
    cudaFree(memory);
    std::printf("saxpy: 2 * 20 + 2 = %g\n", last);
    return last == 42 ? 0 : 1;
}
