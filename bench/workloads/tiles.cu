// Unrolled template kernels, like a matrix library's: the time goes to cicc's optimiser and ptxas.
#include "shared.h"

template <int N> __global__ void tile(const float *a, const float *b, float *c, int depth)
{
    float sum[N][8] = {};
    for (int k = 0; k < depth; k += 8)
#pragma unroll
        for (int step = 0; step < 8; step++)
#pragma unroll
            for (int i = 0; i < N; i++)
#pragma unroll
                for (int j = 0; j < 8; j++)
                    sum[i][j] += a[(k + step) * N + i + threadIdx.x] * b[(k + step) * 8 + j];
#pragma unroll
    for (int i = 0; i < N * 8; i++)
        c[i * depth + threadIdx.x] = tanhf(sum[i / 8][i % 8]) * 1.25f; // kernel edit
}

template <int N> void launch(float *p, int n)
{
    if (n == N)
        tile<N><<<1, 32>>>(p, p, p, n);
    if constexpr (N > 1)
        launch<N - 1>(p, n);
}

int main(int argc, char **)
{
    launch<16>(nullptr, argc);
    return argc + 100; // host edit
}
