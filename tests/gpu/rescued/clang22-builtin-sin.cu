#include "../../cases/failures/clang22-builtin-sin/k.cu"
#include "check.h"

int main()
{
    float *x = to_device<float>({100.5f});
    k<<<1, 1>>>(x);
    return check(x, {std::sin(100.5f)}, 2e-7);
}
