#include "../../cases/failures/clang22-pure-virtual/k.cu"
#include "check.h"

int main()
{
    int *out = to_device<int>({0});
    k<<<1, 1>>>(out);
    return check(out, {3});
}
