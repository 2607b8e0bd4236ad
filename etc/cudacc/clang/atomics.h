/* The atomic functions that clang lacks. */
#pragma clang system_header

/* The bits of a value of up to 16 bytes. */
struct __cudacc_bits {
    unsigned long long __low, __high;
};

template <class __T> __device__ inline __cudacc_bits __cudacc_bits_of(const __T &__value)
{
    __cudacc_bits __bits = {0, 0};
    __builtin_memcpy(&__bits, (const void *)__builtin_addressof(__value), sizeof(__T));
    return __bits;
}

/* It is copied over `__like`, since its type may have no default constructor. */
template <class __T> __device__ inline __T __cudacc_value_of(__cudacc_bits __bits, __T __like)
{
    __builtin_memcpy((void *)__builtin_addressof(__like), &__bits, sizeof(__T));
    return __like;
}

/* One instruction on `__p`. Its result is the register r, and its operands are a and b. */
#define __CUDACC_ON_BITS(bits, instruction, result, first, second)                                 \
    asm volatile("{ .reg .b" #bits " r, a, b; " __CUDACC_AROUND_##bits(instruction) " }"           \
                 : "=l"(result.__low), "=l"(result.__high)                                         \
                 : "l"(__p), "l"(first.__low), "l"(first.__high), "l"(second.__low),               \
                   "l"(second.__high)                                                              \
                 : "memory")
#define __CUDACC_AROUND_NARROW(type, instruction)                                                  \
    "cvt." type ".u64 a, %3; cvt." type ".u64 b, %5; " instruction "; cvt.u64." type " %0, r;"
#define __CUDACC_AROUND_16(instruction) __CUDACC_AROUND_NARROW("u16", instruction)
#define __CUDACC_AROUND_32(instruction) __CUDACC_AROUND_NARROW("u32", instruction)
#define __CUDACC_AROUND_64(instruction)                                                            \
    "mov.b64 a, %3; mov.b64 b, %5; " instruction "; mov.b64 %0, r;"
#define __CUDACC_AROUND_128(instruction)                                                           \
    "mov.b128 a, {%3, %4}; mov.b128 b, {%5, %6}; " instruction "; mov.b128 {%0, %1}, r;"

#if __CUDACC_FROM_SM(90)
template <class __T, bool = sizeof(__T) == 16 && __alignof__(__T) >= 16> struct __cudacc_wide {
};
template <class __T> struct __cudacc_wide<__T, true> {
    typedef __T __type;
};
#define __CUDACC_WIDE(__T)                                                                         \
    template <class __T> __device__ inline typename __cudacc_wide<__T>::__type

#define __CUDACC_WIDE_ATOMICS(suffix, scope)                                                       \
    __CUDACC_WIDE(__T) atomicCAS##suffix(__T *__p, __T __old, __T __new)                           \
    {                                                                                              \
        __cudacc_bits __r, __a = __cudacc_bits_of(__old), __b = __cudacc_bits_of(__new);           \
        __CUDACC_ON_BITS(128, "atom" scope ".cas.b128 r, [%2], a, b", __r, __a, __b);              \
        return __cudacc_value_of(__r, __old);                                                      \
    }                                                                                              \
    __CUDACC_WIDE(__T) atomicExch##suffix(__T *__p, __T __new)                                     \
    {                                                                                              \
        __cudacc_bits __r, __a = __cudacc_bits_of(__new);                                          \
        __CUDACC_ON_BITS(128, "atom" scope ".exch.b128 r, [%2], a", __r, __a, __a);                \
        return __cudacc_value_of(__r, __new);                                                      \
    }
__CUDACC_WIDE_ATOMICS(, "")
__CUDACC_WIDE_ATOMICS(_block, ".cta")
__CUDACC_WIDE_ATOMICS(_system, ".sys")
#endif

#if CUDA_VERSION >= 12080 && __cplusplus >= 201103L && __CUDACC_FROM_SM(70)
#include "ordered_atomics.h"
#endif
