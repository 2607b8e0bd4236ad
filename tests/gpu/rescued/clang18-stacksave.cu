#include "../../cases/failures/clang18-stacksave/k.cu"
#include "check.h"

__global__ void squares(int *out, int level)
{
    reserve(level);
    out[threadIdx.x] = threadIdx.x * threadIdx.x + level;
}

int main()
{
    int *out = to_device(std::vector<int>(4));
    k<<<1, 1>>>(1);
    squares<<<1, 4>>>(out, 2);
    return check(out, {2, 3, 6, 11});
}
