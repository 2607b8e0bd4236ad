#include "../../cases/failures/clang19-dynamic-alloca-bad-ptx/k.cu"
#include "check.h"

int main()
{
    int *io = to_device<int>({5, 3, 8, 13});
    k<<<1, 1>>>(io, 4);
    return check(io, {13});
}
