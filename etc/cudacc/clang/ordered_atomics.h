/* __nv_atomic_*, which take a memory order and a scope. Those are constants, so that of each choice
 * below the optimiser leaves one instruction. */
#pragma clang system_header

enum {
    __NV_ATOMIC_RELAXED,
    __NV_ATOMIC_CONSUME,
    __NV_ATOMIC_ACQUIRE,
    __NV_ATOMIC_RELEASE,
    __NV_ATOMIC_ACQ_REL,
    __NV_ATOMIC_SEQ_CST
};

enum {
    __NV_THREAD_SCOPE_THREAD,
    __NV_THREAD_SCOPE_BLOCK,
    __NV_THREAD_SCOPE_CLUSTER,
    __NV_THREAD_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_SYSTEM
};

#if __CUDACC_FROM_SM(90)
#define __CUDACC_CLUSTER ".cluster"
#else
#define __CUDACC_CLUSTER ".gpu"
#endif

#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#define __CUDACC_ATOMIC __device__ inline __attribute__((always_inline))
#define __CUDACC_ORDER int __order, int __scope = __NV_THREAD_SCOPE_SYSTEM
#define __CUDACC_VALUE typename __cudacc_plain<__T>::__type

template <class __T> struct __cudacc_plain {
    typedef __T __type;
};
template <class __T> struct __cudacc_plain<const __T> : __cudacc_plain<__T> {
};
template <class __T> struct __cudacc_plain<volatile __T> : __cudacc_plain<__T> {
};
template <class __T> struct __cudacc_plain<const volatile __T> : __cudacc_plain<__T> {
};

#define __CUDACC_IN_SCOPE(run, ...)                                                                \
    if (__scope <= __NV_THREAD_SCOPE_BLOCK)                                                        \
        run(".cta", __VA_ARGS__);                                                                  \
    else if (__scope == __NV_THREAD_SCOPE_CLUSTER)                                                 \
        run(__CUDACC_CLUSTER, __VA_ARGS__);                                                        \
    else if (__scope == __NV_THREAD_SCOPE_DEVICE)                                                  \
        run(".gpu", __VA_ARGS__);                                                                  \
    else                                                                                           \
        run(".sys", __VA_ARGS__)

#define __CUDACC_FENCE(scope, ...) asm volatile("fence.sc" scope ";" ::: "memory")
__CUDACC_ATOMIC void __nv_atomic_thread_fence(__CUDACC_ORDER)
{
    __CUDACC_IN_SCOPE(__CUDACC_FENCE, );
}

/* Defines __cudacc_NAME for one size of value, with the instructions for each order. Sequential
 * consistency is a fence, and then an acquire if there is a result. They are templates so that
 * clang looks no further into those that are not used. */
template <int> struct __cudacc_size {
};
#define __CUDACC_RUN(scope, bits, head, tail) __CUDACC_ON_BITS(bits, head scope tail, __r, __a, __b)
#define __CUDACC_OPERATION(name, size, bits, relaxed, acquire, release, both, tail)                \
    template <class __T>                                                                           \
    __CUDACC_ATOMIC __cudacc_bits __cudacc_##name(__cudacc_size<size>, __T *__p,                   \
                                                  __cudacc_bits __a, __cudacc_bits __b,            \
                                                  int __order, int __scope)                        \
    {                                                                                              \
        __cudacc_bits __r;                                                                         \
        if (__order == __NV_ATOMIC_SEQ_CST)                                                        \
            __nv_atomic_thread_fence(__order, __scope);                                            \
        if (__order == __NV_ATOMIC_RELAXED) {                                                      \
            __CUDACC_IN_SCOPE(__CUDACC_RUN, bits, relaxed, tail);                                  \
        } else if (__order == __NV_ATOMIC_RELEASE) {                                               \
            __CUDACC_IN_SCOPE(__CUDACC_RUN, bits, release, tail);                                  \
        } else if (__order == __NV_ATOMIC_ACQ_REL) {                                               \
            __CUDACC_IN_SCOPE(__CUDACC_RUN, bits, both, tail);                                     \
        } else {                                                                                   \
            __CUDACC_IN_SCOPE(__CUDACC_RUN, bits, acquire, tail);                                  \
        }                                                                                          \
        return __r;                                                                                \
    }
#define __CUDACC_ATOM(name, size, bits, operation, tail)                                           \
    __CUDACC_OPERATION(name, size, bits, "atom." operation ".relaxed",                             \
                       "atom." operation ".acquire", "atom." operation ".release",                 \
                       "atom." operation ".acq_rel", tail)
#define __CUDACC_LOAD_AND_STORE(size, bits, type)                                                  \
    __CUDACC_OPERATION(load, size, bits, "ld.relaxed", "ld.acquire", "ld.relaxed", "ld.acquire",   \
                       type " r, [%2]")                                                            \
    __CUDACC_OPERATION(store, size, bits, "st.relaxed", "st.relaxed", "st.release", "st.release",  \
                       type " [%2], a")
#define __CUDACC_ARITHMETIC(size, bits)                                                            \
    __CUDACC_ATOM(exchange, size, bits, "exch", ".b" #bits " r, [%2], a")                          \
    __CUDACC_ATOM(and, size, bits, "and", ".b" #bits " r, [%2], a")                                \
    __CUDACC_ATOM(or, size, bits, "or", ".b" #bits " r, [%2], a")                                  \
    __CUDACC_ATOM(xor, size, bits, "xor", ".b" #bits " r, [%2], a")                                \
    __CUDACC_ATOM(add, size, bits, "add", ".u" #bits " r, [%2], a")                                \
    __CUDACC_ATOM(real_add, size, bits, "add", ".f" #bits " r, [%2], a")                           \
    __CUDACC_ATOM(min, size, bits, "min", ".u" #bits " r, [%2], a")                                \
    __CUDACC_ATOM(max, size, bits, "max", ".u" #bits " r, [%2], a")                                \
    __CUDACC_ATOM(signed_min, size, bits, "min", ".s" #bits " r, [%2], a")                         \
    __CUDACC_ATOM(signed_max, size, bits, "max", ".s" #bits " r, [%2], a")
__CUDACC_LOAD_AND_STORE(1, 16, ".b8")
__CUDACC_LOAD_AND_STORE(2, 16, ".b16")
__CUDACC_LOAD_AND_STORE(4, 32, ".b32")
__CUDACC_LOAD_AND_STORE(8, 64, ".b64")
__CUDACC_LOAD_AND_STORE(16, 128, ".b128")
__CUDACC_ARITHMETIC(4, 32)
__CUDACC_ARITHMETIC(8, 64)
__CUDACC_ATOM(exchange, 16, 128, "exch", ".b128 r, [%2], a")
__CUDACC_ATOM(compare, 2, 16, "cas", ".b16 r, [%2], a, b")
__CUDACC_ATOM(compare, 4, 32, "cas", ".b32 r, [%2], a, b")
__CUDACC_ATOM(compare, 8, 64, "cas", ".b64 r, [%2], a, b")
__CUDACC_ATOM(compare, 16, 128, "cas", ".b128 r, [%2], a, b")

#define __CUDACC_APPLY(name, first, second)                                                        \
    __cudacc_##name(__cudacc_size<sizeof(__T)>(), __p, first, second, __order, __scope)
#define __CUDACC_RESULT(name, value)                                                               \
    __cudacc_value_of(__CUDACC_APPLY(name, __cudacc_bits_of(value), __cudacc_bits()), value)

template <class __T>
__CUDACC_ATOMIC void __nv_atomic_load(__T *__p, __CUDACC_VALUE *__result, __CUDACC_ORDER)
{
    const __cudacc_bits __r = __CUDACC_APPLY(load, __cudacc_bits(), __cudacc_bits());
    __builtin_memcpy((void *)__result, &__r, sizeof(__T));
}

template <class __T> __CUDACC_ATOMIC __CUDACC_VALUE __nv_atomic_load_n(__T *__p, __CUDACC_ORDER)
{
    __CUDACC_VALUE __result;
    __nv_atomic_load(__p, &__result, __order, __scope);
    return __result;
}

template <class __T>
__CUDACC_ATOMIC void __nv_atomic_store_n(__T *__p, __CUDACC_VALUE __value, __CUDACC_ORDER)
{
    __CUDACC_APPLY(store, __cudacc_bits_of(__value), __cudacc_bits());
}

template <class __T>
__CUDACC_ATOMIC void __nv_atomic_store(__T *__p, const __CUDACC_VALUE *__value, __CUDACC_ORDER)
{
    __nv_atomic_store_n(__p, *__value, __order, __scope);
}

template <class __T>
__CUDACC_ATOMIC __CUDACC_VALUE __nv_atomic_exchange_n(__T *__p, __CUDACC_VALUE __value,
                                                      __CUDACC_ORDER)
{
    return __CUDACC_RESULT(exchange, __value);
}

template <class __T>
__CUDACC_ATOMIC void __nv_atomic_exchange(__T *__p, const __CUDACC_VALUE *__value,
                                          __CUDACC_VALUE *__result, __CUDACC_ORDER)
{
    *__result = __nv_atomic_exchange_n(__p, *__value, __order, __scope);
}

/* One instruction serves both outcomes, so it gets an order that is strong enough for both. */
template <class __T>
__CUDACC_ATOMIC bool __nv_atomic_compare_exchange_n(__T *__p, __CUDACC_VALUE *__expected,
                                                    __CUDACC_VALUE __desired, bool, int __success,
                                                    __CUDACC_ORDER)
{
    if (__success == __NV_ATOMIC_RELEASE && __order != __NV_ATOMIC_RELAXED)
        __success = __NV_ATOMIC_ACQ_REL;
    __order = __success > __order ? __success : __order;
    const __cudacc_bits __old = __cudacc_bits_of(*__expected);
    const __cudacc_bits __r = __CUDACC_APPLY(compare, __old, __cudacc_bits_of(__desired));
    if (__r.__low == __old.__low && (sizeof(__T) < 16 || __r.__high == __old.__high))
        return true;
    __builtin_memcpy((void *)__expected, &__r, sizeof(__T));
    return false;
}

template <class __T>
__CUDACC_ATOMIC bool __nv_atomic_compare_exchange(__T *__p, __CUDACC_VALUE *__expected,
                                                  const __CUDACC_VALUE *__desired, bool __weak,
                                                  int __success, __CUDACC_ORDER)
{
    return __nv_atomic_compare_exchange_n(__p, __expected, *__desired, __weak, __success, __order,
                                          __scope);
}

#define __CUDACC_FETCH(name, takes_reals, ...)                                                     \
    template <class __T>                                                                           \
    __CUDACC_ATOMIC __CUDACC_VALUE __nv_atomic_fetch_##name(__T *__p, __CUDACC_VALUE __value,      \
                                                            __CUDACC_ORDER)                        \
    {                                                                                              \
        static_assert(takes_reals || (__CUDACC_VALUE)0.5 == 0,                                     \
                      "__nv_atomic_fetch_" #name " does not take this type");                      \
        return __VA_ARGS__;                                                                        \
    }                                                                                              \
    template <class __T>                                                                           \
    __CUDACC_ATOMIC void __nv_atomic_##name(__T *__p, __CUDACC_VALUE __value, __CUDACC_ORDER)      \
    {                                                                                              \
        __nv_atomic_fetch_##name(__p, __value, __order, __scope);                                  \
    }
#define __CUDACC_EITHER(condition, first, second)                                                  \
    (condition) ? __CUDACC_RESULT(first, __value) : __CUDACC_RESULT(second, __value)
__CUDACC_FETCH(add, true, __CUDACC_EITHER((__CUDACC_VALUE)0.5 != 0, real_add, add))
__CUDACC_FETCH(sub, true, __nv_atomic_fetch_add(__p, -__value, __order, __scope))
__CUDACC_FETCH(and, false, __CUDACC_RESULT(and, __value))
__CUDACC_FETCH(or, false, __CUDACC_RESULT(or, __value))
__CUDACC_FETCH(xor, false, __CUDACC_RESULT(xor, __value))
__CUDACC_FETCH(min, false, __CUDACC_EITHER((__CUDACC_VALUE)-1 < 0, signed_min, min))
__CUDACC_FETCH(max, false, __CUDACC_EITHER((__CUDACC_VALUE)-1 < 0, signed_max, max))

#pragma pop_macro("max")
#pragma pop_macro("min")
