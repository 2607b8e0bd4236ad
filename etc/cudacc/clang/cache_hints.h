/* The loads and stores with cache hints: __ldcs, __stcs and the rest. They are templates, so that
 * those which clang, cuda_fp16.h or the program itself defines take precedence. */
#pragma clang system_header

template <class __T> struct __cudacc_same {
    typedef __T __type;
};

/* One instruction moves a value of any type, as bits. */
#define __CUDACC_HINTED_LOAD(name, hint)                                                           \
    template <class __T> __device__ inline __T name(const __T *__p)                                \
    {                                                                                              \
        _Static_assert(sizeof(__T) <= 16 && __alignof__(__T) == sizeof(__T),                       \
                       #name " takes an aligned type of up to 16 bytes");                          \
        unsigned long long __bits[2] = {0, 0};                                                     \
        if (sizeof(__T) == 1)                                                                      \
            asm volatile("ld.global." hint ".u8 %0, [%1];"                                         \
                         : "=l"(__bits[0])                                                         \
                         : "l"(__p)                                                                \
                         : "memory");                                                              \
        else if (sizeof(__T) == 2)                                                                 \
            asm volatile("ld.global." hint ".u16 %0, [%1];"                                        \
                         : "=l"(__bits[0])                                                         \
                         : "l"(__p)                                                                \
                         : "memory");                                                              \
        else if (sizeof(__T) == 4)                                                                 \
            asm volatile("ld.global." hint ".u32 %0, [%1];"                                        \
                         : "=l"(__bits[0])                                                         \
                         : "l"(__p)                                                                \
                         : "memory");                                                              \
        else if (sizeof(__T) == 8)                                                                 \
            asm volatile("ld.global." hint ".u64 %0, [%1];"                                        \
                         : "=l"(__bits[0])                                                         \
                         : "l"(__p)                                                                \
                         : "memory");                                                              \
        else                                                                                       \
            asm volatile("ld.global." hint ".v2.u64 {%0, %1}, [%2];"                               \
                         : "=l"(__bits[0]), "=l"(__bits[1])                                        \
                         : "l"(__p)                                                                \
                         : "memory");                                                              \
        __T __value;                                                                               \
        __builtin_memcpy(&__value, __bits, sizeof(__T));                                           \
        return __value;                                                                            \
    }

#define __CUDACC_HINTED_STORE(name, hint)                                                          \
    template <class __T>                                                                           \
    __device__ inline void name(__T *__p, typename __cudacc_same<__T>::__type __value)             \
    {                                                                                              \
        _Static_assert(sizeof(__T) <= 16 && __alignof__(__T) == sizeof(__T),                       \
                       #name " takes an aligned type of up to 16 bytes");                          \
        unsigned long long __bits[2] = {0, 0};                                                     \
        __builtin_memcpy(__bits, &__value, sizeof(__T));                                           \
        if (sizeof(__T) == 1)                                                                      \
            asm volatile("st.global." hint ".u8 [%0], %1;" ::"l"(__p), "l"(__bits[0]) : "memory"); \
        else if (sizeof(__T) == 2)                                                                 \
            asm volatile("st.global." hint ".u16 [%0], %1;" ::"l"(__p), "l"(__bits[0])             \
                         : "memory");                                                              \
        else if (sizeof(__T) == 4)                                                                 \
            asm volatile("st.global." hint ".u32 [%0], %1;" ::"l"(__p), "l"(__bits[0])             \
                         : "memory");                                                              \
        else if (sizeof(__T) == 8)                                                                 \
            asm volatile("st.global." hint ".u64 [%0], %1;" ::"l"(__p), "l"(__bits[0])             \
                         : "memory");                                                              \
        else                                                                                       \
            asm volatile("st.global." hint ".v2.u64 [%0], {%1, %2};" ::"l"(__p), "l"(__bits[0]),   \
                         "l"(__bits[1])                                                            \
                         : "memory");                                                              \
    }

__CUDACC_HINTED_LOAD(__ldca, "ca")
__CUDACC_HINTED_LOAD(__ldcg, "cg")
__CUDACC_HINTED_LOAD(__ldcs, "cs")
__CUDACC_HINTED_LOAD(__ldcv, "cv")
__CUDACC_HINTED_LOAD(__ldlu, "lu")
__CUDACC_HINTED_STORE(__stcg, "cg")
__CUDACC_HINTED_STORE(__stcs, "cs")
__CUDACC_HINTED_STORE(__stwb, "wb")
__CUDACC_HINTED_STORE(__stwt, "wt")

#undef __CUDACC_HINTED_STORE
#undef __CUDACC_HINTED_LOAD
