// The GPU and the runtime see each kernel's attributes. It needs sm_90.
#include "../rescued/check.h"

template <int X>
__global__ void __cluster_dims__(X, 1, 1) __launch_bounds__(64) clustered(int *values)
{
    __shared__ int own;
    own = 10 * blockIdx.x;
    __cluster_barrier_arrive();
    __cluster_barrier_wait();
    const int next = (__clusterRelativeBlockRank() + 1) % __clusterSizeInBlocks();
    values[blockIdx.x] = *(int *)__cluster_map_shared_rank(&own, next) + __clusterDim().x;
    __cluster_barrier_arrive();
    __cluster_barrier_wait();
}

#if __CUDACC_VER_MAJOR__ >= 13
// A launch of this one counts clusters.
__global__ void __block_size__((32, 2, 1), (2, 1, 1)) sized(int *values)
{
    atomicAdd(values, 1);
}

__global__ void __maxnreg__(32) frugal(float *p)
{
    float held[64];
#pragma unroll
    for (int i = 0; i < 64; i++)
        held[i] = ((volatile float *)p)[i];
#pragma unroll
    for (int i = 0; i < 64; i++)
        ((volatile float *)p)[i] = held[63 - i];
}
#endif

struct Table {
    int values[32];
};

#if !defined __clang__ || __clang_major__ >= 20
__device__ __noinline__ int look_up(const Table *table, int *other)
{
    return table->values[*other] + 100 * __isGridConstant(table) + 1000 * __isGridConstant(other);
}

__global__ void constant(const __grid_constant__ Table table, int *values)
{
    *values = look_up(&table, values);
}
#endif

int main()
{
    std::vector<int> expected = {12, 2, 32, 22, 14, 24, 34, 4, 0, 0};
    int *values = to_device(std::vector<int>(expected.size()));
    clustered<2><<<4, 1>>>(values);
    clustered<4><<<4, 1>>>(values + 4);
#if __CUDACC_VER_MAJOR__ >= 13
    sized<<<3, 1>>>(values + 8);
    expected[8] = 3 * 2 * 64;
    cudaFuncAttributes attributes = {};
    if (cudaFuncGetAttributes(&attributes, frugal) == cudaSuccess && attributes.numRegs > 32)
        return printf("%d registers\n", attributes.numRegs), 1;
#endif
#if !defined __clang__ || __clang_major__ >= 20
    constant<<<1, 1>>>(Table{{7}}, values + 9);
    expected[9] = 107;
#endif
    return check(values, expected);
}
