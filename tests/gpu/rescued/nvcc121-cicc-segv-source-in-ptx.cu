#include "../../cases/failures/nvcc121-cicc-segv-source-in-ptx/k.cu"
#include "check.h"

int main()
{
    double *x = to_device<double>({1.5, 2.5, 0.75});
    k<<<1, 1>>>(x);
    return check(x, {std::pow(1.5, 2.5) + std::sin(0.75)}, 1e-14);
}
