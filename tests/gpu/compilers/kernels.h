#include <cuda_runtime.h>

struct Wide {
    double first;
    int rest[9], last;
};
template <bool> struct Integer {
    typedef int type;
};

__global__ void plain(int *values);
extern "C" __global__ void unmangled(int *values);
namespace outer
{
namespace v1
{
__global__ void mixed(int *values, char small, Wide wide, bool flag, double real);
}
template <class T, typename Integer<sizeof(T) == 4>::type N> __global__ void typed(T *values);
} // namespace outer
__global__ void by_address(int *values);
__global__ void by_argument(int *values);
template <void (*Kernel)(int *)> void launch(int *values);
__global__ void from_cxx(int *values);
void launch_from_cxx(int *values);
__global__ void child(int *values, short value);

// Both CUDA sources instantiate it.
template <class T> __global__ void shared(T *value)
{
    *value += 4;
}
void launch_shared(int *values);
