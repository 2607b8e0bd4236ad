// Sort and reduce: the time goes to the front ends and the host compiler.
#include "shared.h"

#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

__global__ void scale(float *p)
{
    p[threadIdx.x] *= 1.25f; // kernel edit
}

int main(int argc, char **)
{
    thrust::device_vector<float> values(32);
    scale<<<1, 32>>>(values.data().get());
    thrust::sort(values.begin(), values.end());
    return int(thrust::reduce(values.begin(), values.end())) + argc + 100; // host edit
}
