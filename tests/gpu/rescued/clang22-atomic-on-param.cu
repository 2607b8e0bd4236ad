#include "../../cases/failures/clang22-atomic-on-param/k.cu"
#include "check.h"

int main()
{
    int *io = to_device<int>({0, 2});
    k<<<1, 1>>>(Tally{{1, 2, 3, 4}}, Tally{{5, 6, 7, 8}}, io);
    return check(io, {7});
}
