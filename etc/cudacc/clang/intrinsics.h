/* Functions of nvcc's that clang lacks. */
#pragma clang system_header

/* As a template, it gives way to one that a later clang or the program itself defines. */
#define __CUDACC_SUPPLY template <int = 0> __device__ inline __attribute__((always_inline))
#ifdef __CUDA_ARCH__
#define __CUDACC_FROM_SM(number) (__CUDA_ARCH__ >= number##0)
#else
#define __CUDACC_FROM_SM(number) 1
#endif

#ifdef __CUDACC_FTZ__
#define __CUDACC_F32 ".ftz.f32"
#else
#define __CUDACC_F32 ".f32"
#endif

#define __CUDACC_BITS(value) "l"(__builtin_bit_cast(unsigned long long, value))

__CUDACC_SUPPLY int __signbit(double __x)
{
    return __signbitd(__x);
}

__CUDACC_SUPPLY float __tanhf(float __x)
{
#if __CUDACC_FROM_SM(75)
    asm("tanh.approx.f32 %0, %0;" : "+f"(__x));
    return __x;
#else
    return tanhf(__x);
#endif
}

extern "C" __device__ void *__cuda_syscall_aligned_malloc(size_t, size_t);
__CUDACC_SUPPLY void *__nv_aligned_device_malloc(size_t __size, size_t __alignment)
{
    return __cuda_syscall_aligned_malloc(__size, __alignment);
}

/* These are declared, and left for the compiler to fill in. */
#if __clang_major__ <= 22
static __device__ inline double nan(const char *__tag)
{
    return __nv_nan((const signed char *)__tag);
}

static __device__ inline float nanf(const char *__tag)
{
    return __nv_nanf((const signed char *)__tag);
}

extern "C" {
#define __CUDACC_SWAP(bits, Type)                                                                  \
    __device__ inline Type __nv_bswap##bits##_impl(Type __x)                                       \
    {                                                                                              \
        return __builtin_bswap##bits(__x);                                                         \
    }
__CUDACC_SWAP(16, unsigned short)
__CUDACC_SWAP(32, unsigned)
__CUDACC_SWAP(64, unsigned long long)
#undef __CUDACC_SWAP

__device__ inline unsigned __nv_isGridConstant_impl(const void *__p)
{
    unsigned __answer;
    asm("{ .reg .pred p; isspacep.param p, %1; selp.u32 %0, 1, 0, p; }"
        : "=r"(__answer)
        : "l"(__p));
    return __answer;
}
}
#endif

#if __CUDACC_FROM_SM(100)
#define __CUDACC_PAIR __CUDACC_F32 "x2 "
#define __CUDACC_PAIR_FUNCTION(name, parameters, instruction, ...)                                 \
    __CUDACC_SUPPLY float2 name parameters                                                         \
    {                                                                                              \
        unsigned long long __result;                                                               \
        asm(instruction : "=l"(__result) : __VA_ARGS__);                                           \
        return __builtin_bit_cast(float2, __result);                                               \
    }
#define __CUDACC_PAIR_FUNCTIONS(suffix, rounding)                                                  \
    __CUDACC_PAIR_FUNCTION(__fadd2_##suffix, (float2 __x, float2 __y),                             \
                           "add." rounding __CUDACC_PAIR "%0, %1, %2;", __CUDACC_BITS(__x),        \
                           __CUDACC_BITS(__y))                                                     \
    __CUDACC_PAIR_FUNCTION(__fmul2_##suffix, (float2 __x, float2 __y),                             \
                           "mul." rounding __CUDACC_PAIR "%0, %1, %2;", __CUDACC_BITS(__x),        \
                           __CUDACC_BITS(__y))                                                     \
    __CUDACC_PAIR_FUNCTION(__ffma2_##suffix, (float2 __x, float2 __y, float2 __z),                 \
                           "fma." rounding __CUDACC_PAIR "%0, %1, %2, %3;", __CUDACC_BITS(__x),    \
                           __CUDACC_BITS(__y), __CUDACC_BITS(__z))
__CUDACC_PAIR_FUNCTIONS(rn, "rn")
__CUDACC_PAIR_FUNCTIONS(rz, "rz")
__CUDACC_PAIR_FUNCTIONS(rd, "rm")
__CUDACC_PAIR_FUNCTIONS(ru, "rp")
#endif
