__device__ int offset = 7;

__device__ int triple(int x)
{
    return 3 * x;
}

__global__ void negate(int *values)
{
    values[threadIdx.x] = -values[threadIdx.x];
}

void launch_negate(int *values)
{
    negate<<<1, 32>>>(values);
}
