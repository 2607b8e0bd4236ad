// Kernels that launches.cu and launches.cpp start from other files.
#include "kernels.h"

__global__ void plain(int *values)
{
    values[0] = 1;
}

extern "C" __global__ void unmangled(int *values)
{
    values[1] = 2;
}

__global__ void outer::v1::mixed(int *values, char small, Wide wide, bool flag, double real)
{
    values[2] = small + wide.last + flag + int(real);
}

template <class T, typename Integer<sizeof(T) == 4>::type N> __global__ void outer::typed(T *values)
{
    values[N] = N + 1;
}
template __global__ void outer::typed<int, 3>(int *);

__global__ void by_address(int *values)
{
    values[4] = 5;
}

__global__ void by_argument(int *values)
{
    values[5] = 6;
}

template <void (*Kernel)(int *)> void launch(int *values)
{
    Kernel<<<1, 1>>>(values);
}
template void launch<by_argument>(int *);

__global__ void from_cxx(int *values)
{
    values[6] = 7;
}

void launch_shared(int *values)
{
    shared<int><<<1, 1>>>(values + 7);
}

__global__ void child(int *values, short value)
{
    values[8] = value;
}
