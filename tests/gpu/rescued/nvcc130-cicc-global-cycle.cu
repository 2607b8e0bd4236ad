#include "../../cases/failures/nvcc130-cicc-global-cycle/k.cu"
#include "check.h"

int main()
{
    int *out = to_device<int>({0});
    k<<<1, 1>>>(out);
    return check(out, {3});
}
