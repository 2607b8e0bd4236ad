#include "../../cases/failures/clang19-static-guard/k.cu"
#include "check.h"

int main()
{
    int *io = to_device<int>({42, 0});
    k<<<1, 1>>>(io);
    return check(io, {42, 42});
}
