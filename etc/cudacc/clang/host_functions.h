/* Functions that nvcc has in host code too, and clang only for the device. */
#pragma clang system_header

#define __CUDACC_MIN_MAX(Result, Left, Right)                                                      \
    static inline Result min(Left __a, Right __b)                                                  \
    {                                                                                              \
        return (Result)__b < (Result)__a || __a != __a ? (Result)__b : (Result)__a;                \
    }                                                                                              \
    static inline Result max(Left __a, Right __b)                                                  \
    {                                                                                              \
        return (Result)__b > (Result)__a || __a != __a ? (Result)__b : (Result)__a;                \
    }

/* `Wide` is the type that the two are compared in when they are mixed. */
#define __CUDACC_MIN_MAX_PAIR(Narrow, Wide)                                                        \
    __CUDACC_MIN_MAX(Narrow, Narrow, Narrow)                                                       \
    __CUDACC_MIN_MAX(Wide, Wide, Wide)                                                             \
    __CUDACC_MIN_MAX(Wide, Narrow, Wide)                                                           \
    __CUDACC_MIN_MAX(Wide, Wide, Narrow)

#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
__CUDACC_MIN_MAX_PAIR(int, unsigned int)
__CUDACC_MIN_MAX_PAIR(long, unsigned long)
__CUDACC_MIN_MAX_PAIR(long long, unsigned long long)
__CUDACC_MIN_MAX_PAIR(float, double)

#undef __CUDACC_MIN_MAX_PAIR
#undef __CUDACC_MIN_MAX

/* As a template, it gives way to one that the program defines. */
#define __CUDACC_ON_HOST(declaration, ...)                                                         \
    template <int = 0> inline declaration                                                          \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }

__CUDACC_ON_HOST(void sincos(float __x, float *__sine, float *__cosine),
                 sincosf(__x, __sine, __cosine))
__CUDACC_ON_HOST(unsigned short __nv_bswap16(unsigned short __x), __builtin_bswap16(__x))
__CUDACC_ON_HOST(unsigned __nv_bswap32(unsigned __x), __builtin_bswap32(__x))
__CUDACC_ON_HOST(unsigned long long __nv_bswap64(unsigned long long __x), __builtin_bswap64(__x))

/* The DPX functions. `pick` is min or max, and `beats` its comparison. A pair is two halves of a
 * word, each of the type `Half`. */
#define __CUDACC_DPX(pick, beats, Type, type, Half, pair)                                          \
    __CUDACC_ON_HOST(Type __vib##pick##_##type(Type __a, Type __b, bool *__first),                 \
                     (*__first = __a beats __b) ? __a : __b)                                       \
    __CUDACC_ON_HOST(Type __vi##pick##3_##type(Type __a, Type __b, Type __c),                      \
                     pick(pick(__a, __b), __c))                                                    \
    __CUDACC_ON_HOST(Type __viadd##pick##_##type(Type __a, Type __b, Type __c),                    \
                     pick((Type)((unsigned)__a + __b), __c))                                       \
    __CUDACC_ON_HOST(                                                                              \
        unsigned __vib##pick##_##pair(unsigned __a, unsigned __b, bool *__high, bool *__low),      \
        (unsigned short)__vib##pick##_s32((Half)__a, (Half)__b, __low) |                           \
            (unsigned)__vib##pick##_s32((Half)(__a >> 16), (Half)(__b >> 16), __high) << 16)       \
    __CUDACC_ON_HOST(unsigned __cudacc_##pick##_##pair(unsigned __a, unsigned __b, bool __f = 0),  \
                     __vib##pick##_##pair(__a, __b, &__f, &__f))                                   \
    __CUDACC_ON_HOST(unsigned __vi##pick##3_##pair(unsigned __a, unsigned __b, unsigned __c),      \
                     __cudacc_##pick##_##pair(__cudacc_##pick##_##pair(__a, __b), __c))            \
    __CUDACC_ON_HOST(unsigned __viadd##pick##_##pair(unsigned __a, unsigned __b, unsigned __c),    \
                     __cudacc_##pick##_##pair(                                                     \
                         (unsigned short)(__a + __b) | ((__a >> 16) + (__b >> 16)) << 16, __c))
#define __CUDACC_RELU(pick, Type, type)                                                            \
    __CUDACC_ON_HOST(Type __vi##pick##3_##type##_relu(Type __a, Type __b, Type __c),               \
                     __vimax3_##type(__vi##pick##3_##type(__a, __b, __c), 0, 0))                   \
    __CUDACC_ON_HOST(Type __vi##pick##_##type##_relu(Type __a, Type __b),                          \
                     __vi##pick##3_##type##_relu(__a, __b, __b))                                   \
    __CUDACC_ON_HOST(Type __viadd##pick##_##type##_relu(Type __a, Type __b, Type __c),             \
                     __vimax3_##type(__viadd##pick##_##type(__a, __b, __c), 0, 0))
#define __CUDACC_PICKS(pick, beats)                                                                \
    __CUDACC_ON_HOST(unsigned u##pick(unsigned __a, unsigned __b), pick(__a, __b))                 \
    __CUDACC_ON_HOST(long long ll##pick(long long __a, long long __b), pick(__a, __b))             \
    __CUDACC_ON_HOST(unsigned long long ull##pick(unsigned long long __a, unsigned long long __b), \
                     pick(__a, __b))                                                               \
    __CUDACC_DPX(pick, beats, int, s32, short, s16x2)                                              \
    __CUDACC_DPX(pick, beats, unsigned, u32, unsigned short, u16x2)                                \
    __CUDACC_RELU(pick, int, s32)                                                                  \
    __CUDACC_RELU(pick, unsigned, s16x2)
__CUDACC_PICKS(max, >=)
__CUDACC_PICKS(min, <=)
#pragma pop_macro("max")
#pragma pop_macro("min")
