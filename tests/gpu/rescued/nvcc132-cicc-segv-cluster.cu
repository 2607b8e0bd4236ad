#include "../../cases/failures/nvcc132-cicc-segv-cluster/k.cu"
#include "check.h"

int main()
{
    int *out = to_device(std::vector<int>(256));
    k<<<1, 256>>>(out, 9, 0);
    return check(out, std::vector<int>(256, 9));
}
