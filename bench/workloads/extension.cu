// A PyTorch extension with one kernel: the time goes to parsing torch's headers.
#include <torch/extension.h>

__global__ void scale(float *p, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        p[i] *= 1.25f; // kernel edit
}

torch::Tensor run(torch::Tensor x)
{
    auto y = x.clone();
    scale<<<(y.numel() + 255) / 256, 256>>>(y.data_ptr<float>(), y.numel());
    return y + 100; // host edit
}

PYBIND11_MODULE(extension, m)
{
    m.def("run", &run);
}
