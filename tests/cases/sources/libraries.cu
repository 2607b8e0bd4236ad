// Thrust, CUB, half precision and cooperative groups in one program, which checks its own results.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cstdio>
#include <cub/block/block_reduce.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>

namespace cg = cooperative_groups;

__global__ void sums(int *values)
{
    __shared__ cub::BlockReduce<int, 32>::TempStorage storage;
    int own = __half2int_rn(__hmul(__int2half_rn(threadIdx.x), __float2half(2)));
    int by_cub = cub::BlockReduce<int, 32>(storage).Sum(own);
    int by_group =
        cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), own, cg::plus<int>());
    if (threadIdx.x == 0) {
        values[0] = by_cub;
        values[1] = by_group + (int)__bfloat162float(__float2bfloat16(8));
    }
}

int main()
{
    thrust::device_vector<int> values(2);
    sums<<<1, 32>>>(values.data().get());
    thrust::transform(values.begin(), values.end(), values.begin(),
                      [] __host__ __device__(int x) { return x + 1; });
    puts(thrust::reduce(values.begin(), values.end()) == 992 * 2 + 8 + 2 ? "right" : "wrong");
}
