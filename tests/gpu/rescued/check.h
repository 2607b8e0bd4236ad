// What the rescued programs share. Each prints "right" only when its kernel gave the expected
// values.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

template <class T> T *to_device(const std::vector<T> &values)
{
    T *device = nullptr;
    cudaMalloc(&device, values.size() * sizeof(T));
    cudaMemcpy(device, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return device;
}

template <class T> int check(const T *device, const std::vector<T> &expected, double tolerance = 0)
{
    std::vector<T> got(expected.size());
    cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess)
        error = cudaMemcpy(got.data(), device, got.size() * sizeof(T), cudaMemcpyDeviceToHost);
    if (error != cudaSuccess)
        return printf("%s\n", cudaGetErrorName(error)), 1;
    for (size_t i = 0; i < got.size(); i++)
        if (!(std::fabs(double(got[i]) - double(expected[i])) <= tolerance))
            return printf("value %zu is %.17g, not %.17g\n", i, double(got[i]),
                          double(expected[i])),
                   1;
    return puts("right"), 0;
}
