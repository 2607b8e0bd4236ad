// Prints a digest of what one warp gets from each function that cudacc supplies or corrects. It
// needs sm_90 and CUDA 12.8.
#include <cstdio>
#include <cstring>

typedef unsigned long long Bits;
struct __align__(16) Pair
{
    Bits low, high;
};
struct Cells {
    Pair pair;
    float4 four;
    float2 two;
    Bits wide[3];
    double real;
    unsigned narrow[8];
    int whole[4];
    float single;
    unsigned short half[2];
    signed char byte;
};
struct Result {
    bool is_set;
    Bits digest;
};

__device__ Cells cells;
__device__ int4 inputs[32];
__device__ Result results[400];

// The order of the lanes does not count, since atomics give them their results in any.
template <class T> __device__ void record(int &count, T value)
{
    Bits bits[2] = {0, 0};
    memcpy(bits, &value, sizeof value);
    results[count].is_set = true;
    atomicAdd(&results[count++].digest, (bits[0] + 3 * bits[1] + 1) * (bits[0] >> 13 | 1));
    __syncwarp();
}
#define RECORD(...) record(count, (__VA_ARGS__))
#define AFTER(cell, ...) (__VA_ARGS__), __syncwarp(), RECORD(cell)
#define ALONE(cell, ...) RECORD(lane == 0 ? (__VA_ARGS__) : 0), RECORD(cell)

__global__ void compute(cudaSurfaceObject_t flat, cudaSurfaceObject_t layered)
{
    int count = 0;
    const int lane = threadIdx.x, small = lane - 20;
    const unsigned large = 0x87654321u * (lane + 1), all = ~0u;
    const Bits huge = 0x9e3779b97f4a7c15 * (lane + 1);
    const float real = small / 7.f;
    Cells &c = cells;

    RECORD(__tanhf(real));
    RECORD(__signbit((double)real) != 0), RECORD(isnan(nanf("")) && isnan(nan("")));
    RECORD(__nv_bswap16(large)), RECORD(__nv_bswap32(large)), RECORD(__nv_bswap64(huge));
    RECORD(__isGridConstant(&c)), RECORD(sizeof clock());
    RECORD(__int2float_rz(large)), RECORD(__uint2float_rz(large));
    RECORD(__ll2float_rz(huge)), RECORD(__ull2float_rz(huge));
    RECORD(__ll2double_rz(huge)), RECORD(__ull2double_rz(huge));
    RECORD(__fadd_rn(__fmul_rn(real, real), -1)), RECORD(__fdiv_rn(3, real) + __frcp_rn(real));
    RECORD(__dadd_rn(__dmul_rn(small / 7., small / 7.), -1));
#if !defined __CUDA_ARCH__ || __CUDA_ARCH__ >= 1000
    const float2 pair = {real, 1 / (real + 9)};
    RECORD(__ffma2_rn(pair, pair, pair)), RECORD(__fadd2_rd(pair, __fmul2_ru(pair, pair)));
    RECORD(__fmul2_rz(pair, pair));
#endif

    int same = 0;
    RECORD((double)__reduce_add_sync(all, small)), RECORD(__reduce_add_sync(all, large));
    RECORD(__reduce_min_sync(all, small)), RECORD(__reduce_max_sync(all, large));
    RECORD(__reduce_xor_sync(all, large)), RECORD(__shfl_down_sync(all, huge, 3) * lane);
    RECORD(__match_any_sync(all, Bits(lane / 3) << 40)), RECORD(__match_all_sync(all, 1.5, &same));
    RECORD(same);

    RECORD(__ldg(&inputs[lane])), RECORD(__ldg((short4 *)&inputs[lane]));
    RECORD(__ldg((char2 *)&inputs[lane])), RECORD(__ldg((double2 *)&inputs[lane]));
    RECORD(__ldcv(&inputs[lane].y)), RECORD(__ldcg(&inputs[lane]));
    void *block = __nv_aligned_device_malloc(24, 256);
    RECORD(block != nullptr && (size_t)block % 256 == 0);
    free(block);

    AFTER(c.narrow[0], atomicMax_block(&c.narrow[0], large));
    AFTER(c.narrow[0], atomicMin_system(&c.narrow[0], large));
    AFTER(c.wide[0], atomicMax_system(&c.wide[0], huge));
    AFTER(c.wide[0], atomicMin_block(&c.wide[0], huge));
    AFTER(c.two, atomicAdd(&c.two, float2{1, float(lane)}));
    AFTER(c.four, atomicAdd_block(&c.four, float4{1, 2, 3, float(lane)}));
    ALONE(c.half[0], atomicCAS(&c.half[0], 0, 40000));
    ALONE(c.whole[0], atomicCAS(&c.whole[0], 0, -5));
    ALONE(c.wide[1], atomicCAS(&c.wide[1], 0, huge));
    ALONE(c.pair, atomicExch(&c.pair, Pair{1, 2}).high);
    ALONE(c.pair, atomicCAS(&c.pair, Pair{1, 3}, Pair{8, 9}).high);
    ALONE(c.pair, atomicCAS_block(&c.pair, Pair{1, 2}, Pair{4, 5}).high);

    AFTER(c.whole[1], __nv_atomic_fetch_min(&c.whole[1], small, __NV_ATOMIC_RELAXED));
    AFTER(c.narrow[1], __nv_atomic_max(&c.narrow[1], large, __NV_ATOMIC_ACQ_REL));
    AFTER(c.narrow[2], __nv_atomic_sub(&c.narrow[2], large, __NV_ATOMIC_SEQ_CST));
    AFTER(c.narrow[3], __nv_atomic_or(&c.narrow[3], large & 0xf0f, __NV_ATOMIC_RELEASE));
    AFTER(c.narrow[3], __nv_atomic_and(&c.narrow[3], ~(large & 3), __NV_ATOMIC_ACQUIRE));
    AFTER(c.wide[2],
          __nv_atomic_xor(&c.wide[2], huge, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_BLOCK));
    AFTER(c.single,
          __nv_atomic_add(&c.single, 1.5f, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE));
    AFTER(c.real, __nv_atomic_sub(&c.real, 0.25, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_CLUSTER));
    AFTER(c.byte, __nv_atomic_store_n(&c.byte, (signed char)-3, __NV_ATOMIC_RELEASE));
    RECORD(__nv_atomic_load_n(&c.byte, __NV_ATOMIC_ACQUIRE) * 2);
    ALONE(c.whole[1], __nv_atomic_exchange_n(&c.whole[1], 6, __NV_ATOMIC_SEQ_CST));
    for (int round = 0, expected = 5; round < 2; round++) {
        ALONE(c.whole[1], __nv_atomic_compare_exchange_n(&c.whole[1], &expected, 7, false,
                                                         __NV_ATOMIC_ACQ_REL, __NV_ATOMIC_RELAXED));
        RECORD(expected);
    }
    Pair loaded;
    AFTER(loaded, __nv_atomic_load(&c.pair, &loaded, __NV_ATOMIC_RELAXED));

    // These were written by the launch before.
    RECORD(surf2Dread<uchar4>(flat, 4 * lane, 1).z * lane);
    RECORD(surf2Dread<uchar4>(flat, 4 * (lane + 16), 1, cudaBoundaryModeZero));
    RECORD(surf2Dread<uchar4>(flat, 4 * (lane + 16), 1, cudaBoundaryModeClamp));
    RECORD(surf2DLayeredread<int4>(layered, 16 * lane, 1, 2));
}

__global__ void draw(cudaSurfaceObject_t flat, cudaSurfaceObject_t layered)
{
    const int lane = threadIdx.x;
    inputs[lane] = make_int4(lane * 0x1010101, -lane, 77777 * lane, 5);
    surf2Dwrite(make_uchar4(1, 2, lane, 200), flat, 4 * lane, 1);
    surf2DLayeredwrite(make_int4(lane, 2, 3, 4), layered, 16 * lane, 1, 2);
}

template <class T> cudaSurfaceObject_t make_surface(size_t layers)
{
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    cudaMalloc3DArray(&resource.res.array.array, &format, make_cudaExtent(32, 4, layers),
                      cudaArraySurfaceLoadStore | (layers > 0 ? cudaArrayLayered : 0));
    cudaSurfaceObject_t surface = 0;
    cudaCreateSurfaceObject(&surface, &resource);
    return surface;
}

// Those that host code has too.
void print_from_host(unsigned a, unsigned b, unsigned c)
{
    bool high, low;
    const unsigned long long values[] = {umin(a, b),
                                         ullmax(a, b),
                                         Bits(llmin(int(a), b)),
                                         __nv_bswap16(a),
                                         __nv_bswap64(a),
                                         Bits(__vimax3_s32(a, b, c)),
                                         __vimin3_u32(a, b, c),
                                         __vimin3_s16x2(a, b, c),
                                         __vimax3_u16x2(a, b, c),
                                         __viaddmax_u32(a, b, c),
                                         __viaddmin_s16x2(a, b, c),
                                         __viaddmax_u16x2(a, b, c),
                                         __viaddmin_s16x2_relu(a, b, c),
                                         Bits(__vimin_s32_relu(a, b)),
                                         __vimax_s16x2_relu(a, b),
                                         Bits(__vimin3_s32_relu(a, b, c)),
                                         __vibmin_u32(a, b, &low),
                                         low,
                                         __vibmax_s16x2(a, b, &high, &low),
                                         high,
                                         low};
    for (Bits value : values)
        printf("%llx ", value);
    puts("on the host");
}

int main()
{
    for (unsigned i = 0; i < 16; i++)
        print_from_host(0x9e3779b9 * i, 0x7f4a7c15 * i * i, 0x85ebca6b * (i + 1));
    static Result copy[sizeof results / sizeof *results];
    const cudaSurfaceObject_t flat = make_surface<uchar4>(0), layered = make_surface<int4>(3);
    draw<<<1, 32>>>(flat, layered);
    compute<<<1, 32>>>(flat, layered);
    cudaMemcpyFromSymbol(copy, results, sizeof copy);
    const cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess)
        return puts(cudaGetErrorName(error)), 1;
    for (const Result *result = copy; result->is_set; result++)
        printf("exact %td: %016llx\n", result - copy, result->digest);
}
