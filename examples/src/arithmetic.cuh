#pragma once

// Defined in another file than its caller, which takes separable compilation.
__device__ float multiply_add(float a, float x, float y);
