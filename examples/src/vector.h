#pragma once

// Both work on device memory, and return before the GPU has finished.
void fill(float *values, int count, float value);
void saxpy(float *y, const float *x, int count, float a);
