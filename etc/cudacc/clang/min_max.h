/* nvcc's global min and max also work in host code; clang's are for the device only. */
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
#pragma pop_macro("max")
#pragma pop_macro("min")

#undef __CUDACC_MIN_MAX_PAIR
#undef __CUDACC_MIN_MAX
