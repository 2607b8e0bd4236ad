/*TOP*/
#include <assert.h>
#include <stdio.h>

struct Pair { float a; int b; };
struct Shape { __device__ virtual float area() const { return 1.5f; } };
enum Mode { SLOW, FAST };
typedef unsigned Count;
static const int host_only = 11;
constexpr int WIDTH = 16;
__constant__ float table[4] = {1.0f, 2.0f, 3.0f, 4.0f};
__device__ int counter = 5;
namespace { __device__ int hidden = 6; }

__device__ float helper(float x, const float *q) { return x / q[1] + x * q[2]; }
template <int N, class T> __device__ T repeat(T x) { for (int i = 0; i < N; i++) x = x * x + T(1); return x; }
/*MIDDLE*/
__global__ void first(float *out, const float *in, const Pair pair, int n)
{
    __shared__ float tile[WIDTH];
    float local[8];
    int t = threadIdx.x;
    /*ASSUME*/
    tile[t % WIDTH] = in[t];
    /*LOOP*/
    for (int i = 0; i < n; i++) local[i & 7] = in[i] * 0.1f + tile[i % WIDTH];
    if (t > 3) out[t] = helper(local[t & 7], in) + table[t & 3]; else out[0] = pair.a;
    out[t + 1] = repeat<3, float>(in[t]) + in[t];
    switch (n) { case 1: out[2] = 1; break; case 2: out[3] = 2; break; case 3: out[5] = 4; break; }
    asm("add.s32 %0, %0, 1;" : "+r"(t));
    auto twice = [=](int v) { return v * 2 + pair.b; };
    counter += twice(t) + hidden++;
    /*BODY*/
}

__global__ void second(Shape *shape, Count *count, double *sum, Mode mode)
{
    static int calls = 7;
    *count += (Count)shape->area() + calls++;
    *sum = *sum * 1.000000000000001 + (mode == FAST ? 2.0 : 3.0);
#ifndef LEAN
    assert(*count != 99);
    printf("count %u\n", *count);
    *sum += sqrtf(*count) + expf(*count);
    atomicAdd(count, 1u);
    __syncthreads();
#endif
}

int host(int x) { return x + host_only; }
/*END*/
