#include "arithmetic.cuh"

__device__ float multiply_add(float a, float x, float y)
{
    return a * x + y;
}
