#include "../../cases/failures/nvcc130-ptxas-slow/k.cu"
#include "check.h"

int main()
{
    unsigned *io = to_device<unsigned>({3, 7});
    k<<<1, 1>>>(io);
    unsigned expected = 3;
    for (int i = 0; i < 80000; i++)
        expected = expected * expected + 7;
    return check(io, {expected});
}
