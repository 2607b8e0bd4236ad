// Starts the kernels of kernels.cu, in each way that there is.
#include "../rescued/check.h"
#include "kernels.h"

#ifdef FROM_DEVICE
__global__ void parent(int *values)
{
    child<<<1, 1>>>(values, 9);
}
#endif

int main()
{
    int *values = to_device(std::vector<int>(9));
    void *arguments[] = {&values};
    plain<<<1, 1>>>(values);
    unmangled<<<1, 1>>>(values);
    outer::v1::mixed<<<1, 1>>>(values, 10, Wide{0, {}, -28}, true, 20.5);
    outer::typed<int, 3><<<1, 1>>>(values);
    cudaLaunchKernel((const void *)by_address, 1, 1, arguments, 0, nullptr);
    launch<by_argument>(values);
    launch_from_cxx(values);
    launch_shared(values);
    shared<int><<<1, 1>>>(values + 7);
#ifdef FROM_DEVICE
    parent<<<1, 1>>>(values);
#else
    child<<<1, 1>>>(values, 9);
#endif
    return check(values, {1, 2, 3, 4, 5, 6, 7, 8, 9});
}
