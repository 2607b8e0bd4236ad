/* Functions that clang has, but with another meaning than nvcc's. */
#pragma clang system_header

/* The attribute makes it an overload of its own, and the one that a call prefers. */
#define __CUDACC_REPLACE(declaration)                                                              \
    __device__ inline __attribute__((always_inline)) declaration __attribute__((enable_if(1, "")))

/* clang's has 32 bits. */
__CUDACC_REPLACE(clock_t clock())
{
    return clock64();
}

#if __CUDACC_FROM_SM(80)
/* clang has only the unsigned one, which makes a negative sum a large one. */
__CUDACC_SUPPLY int __reduce_add_sync(unsigned __mask, int __value)
{
    asm volatile("redux.sync.add.s32 %0, %0, %1;" : "+r"(__value) : "r"(__mask));
    return __value;
}
#endif

#define __CUDACC_ATOM_ON(Type, name, instruction, kind)                                            \
    __CUDACC_REPLACE(Type name(Type *__p, Type __v))                                               \
    {                                                                                              \
        asm volatile(instruction " %0, [%1], %0;" : "+" kind(__v) : "l"(__p) : "memory");          \
        return __v;                                                                                \
    }
#if __CUDACC_FROM_SM(60)
/* clang's compare these as if they had signs. */
#define __CUDACC_UNSIGNED_ATOM(name, instruction)                                                  \
    __CUDACC_ATOM_ON(unsigned, name, instruction ".u32", "r")                                      \
    __CUDACC_ATOM_ON(unsigned long long, name, instruction ".u64", "l")
__CUDACC_UNSIGNED_ATOM(atomicMin_block, "atom.cta.min")
__CUDACC_UNSIGNED_ATOM(atomicMax_block, "atom.cta.max")
__CUDACC_UNSIGNED_ATOM(atomicMin_system, "atom.sys.min")
__CUDACC_UNSIGNED_ATOM(atomicMax_system, "atom.sys.max")
#endif

/* Release 22 puts a fence for the whole system before each. Release 19 lacks the short one. */
#define __CUDACC_COMPARE_AND_SWAP(Type, bits, kind)                                                \
    __CUDACC_REPLACE(Type atomicCAS(Type *__p, Type __old, Type __new))                            \
    {                                                                                              \
        asm volatile("atom.cas.b" #bits " %0, [%1], %0, %2;"                                       \
                     : "+" kind(__old)                                                             \
                     : "l"(__p), kind(__new)                                                       \
                     : "memory");                                                                  \
        return __old;                                                                              \
    }
#if __clang_major__ >= 20
__CUDACC_COMPARE_AND_SWAP(int, 32, "r")
__CUDACC_COMPARE_AND_SWAP(unsigned, 32, "r")
__CUDACC_COMPARE_AND_SWAP(unsigned long long, 64, "l")
#endif
#if __CUDACC_FROM_SM(70)
__CUDACC_COMPARE_AND_SWAP(unsigned short, 16, "h")
#endif

#if __CUDACC_FROM_SM(90)
/* clang's are optimised away when their result is not used. */
#define __CUDACC_VECTOR_ADD(suffix, scope)                                                         \
    __CUDACC_REPLACE(float2 atomicAdd##suffix(float2 *__p, float2 __v))                            \
    {                                                                                              \
        asm volatile("atom" scope ".add.v2.f32 {%0, %1}, [%2], {%0, %1};"                          \
                     : "+f"(__v.x), "+f"(__v.y)                                                    \
                     : "l"(__p)                                                                    \
                     : "memory");                                                                  \
        return __v;                                                                                \
    }                                                                                              \
    __CUDACC_REPLACE(float4 atomicAdd##suffix(float4 *__p, float4 __v))                            \
    {                                                                                              \
        asm volatile("atom" scope ".add.v4.f32 {%0, %1, %2, %3}, [%4], {%0, %1, %2, %3};"          \
                     : "+f"(__v.x), "+f"(__v.y), "+f"(__v.z), "+f"(__v.w)                          \
                     : "l"(__p)                                                                    \
                     : "memory");                                                                  \
        return __v;                                                                                \
    }
__CUDACC_VECTOR_ADD(, "")
__CUDACC_VECTOR_ADD(_block, ".cta")
__CUDACC_VECTOR_ADD(_system, ".sys")
#endif

#if __clang_major__ >= 20
/* For vectors, clang's make ordinary loads. */
#define __CUDACC_READ_ONLY(Type, instruction, ...)                                                 \
    __CUDACC_REPLACE(Type __ldg(const Type *__p))                                                  \
    {                                                                                              \
        unsigned __w[4];                                                                           \
        asm volatile("ld.global.nc" instruction:__VA_ARGS__ : "l"(__p));                           \
        Type __value;                                                                              \
        __builtin_memcpy(&__value, __w, sizeof __value);                                           \
        return __value;                                                                            \
    }
#define __CUDACC_READ_2(Type) __CUDACC_READ_ONLY(Type, ".u16 %0, [%1];", "=r"(__w[0]))
#define __CUDACC_READ_4(Type) __CUDACC_READ_ONLY(Type, ".b32 %0, [%1];", "=r"(__w[0]))
#define __CUDACC_READ_8(Type)                                                                      \
    __CUDACC_READ_ONLY(Type, ".v2.b32 {%0, %1}, [%2];", "=r"(__w[0]), "=r"(__w[1]))
#define __CUDACC_READ_16(Type)                                                                     \
    __CUDACC_READ_ONLY(Type, ".v4.b32 {%0, %1, %2, %3}, [%4];", "=r"(__w[0]), "=r"(__w[1]),        \
                       "=r"(__w[2]), "=r"(__w[3]))
#define __CUDACC_READ_INTEGERS(size, Type) __CUDACC_READ_##size(Type) __CUDACC_READ_##size(u##Type)
__CUDACC_READ_INTEGERS(2, char2)
__CUDACC_READ_INTEGERS(4, char4)
__CUDACC_READ_INTEGERS(4, short2)
__CUDACC_READ_INTEGERS(8, short4)
__CUDACC_READ_INTEGERS(8, int2)
__CUDACC_READ_INTEGERS(16, int4)
__CUDACC_READ_INTEGERS(16, longlong2)
__CUDACC_READ_8(float2)
__CUDACC_READ_16(float4)
__CUDACC_READ_16(double2)
#endif

#define __CUDACC_UNARY(Result, name, Operand, instruction, result_kind, operand_kind)              \
    __CUDACC_REPLACE(Result name(Operand __x))                                                     \
    {                                                                                              \
        Result __result;                                                                           \
        asm(instruction " %0, %1;" : "=" result_kind(__result) : operand_kind(__x));               \
        return __result;                                                                           \
    }

#if __clang_major__ < 22
/* clang's round to the nearest. */
__CUDACC_UNARY(float, __int2float_rz, int, "cvt.rz.f32.s32", "f", "r")
__CUDACC_UNARY(float, __uint2float_rz, unsigned, "cvt.rz.f32.u32", "f", "r")
__CUDACC_UNARY(float, __ll2float_rz, long long, "cvt.rz.f32.s64", "f", "l")
__CUDACC_UNARY(float, __ull2float_rz, unsigned long long, "cvt.rz.f32.u64", "f", "l")
__CUDACC_UNARY(double, __ll2double_rz, long long, "cvt.rz.f64.s64", "d", "l")
__CUDACC_UNARY(double, __ull2double_rz, unsigned long long, "cvt.rz.f64.u64", "d", "l")
#endif

#if __clang_major__ < 18
/* clang's are fused with their neighbours, or approximated. */
#define __CUDACC_ROUNDED(Type, name, instruction, kind)                                            \
    __CUDACC_REPLACE(Type name(Type __x, Type __y))                                                \
    {                                                                                              \
        asm(instruction " %0, %0, %1;" : "+" kind(__x) : kind(__y));                               \
        return __x;                                                                                \
    }
__CUDACC_ROUNDED(float, __fadd_rn, "add.rn" __CUDACC_F32, "f")
__CUDACC_ROUNDED(float, __fmul_rn, "mul.rn" __CUDACC_F32, "f")
__CUDACC_ROUNDED(float, __fdiv_rn, "div.rn" __CUDACC_F32, "f")
__CUDACC_ROUNDED(double, __dadd_rn, "add.rn.f64", "d")
__CUDACC_ROUNDED(double, __dmul_rn, "mul.rn.f64", "d")
__CUDACC_UNARY(float, __frcp_rn, float, "rcp.rn" __CUDACC_F32, "f", "f")

/* clang's call themselves without end. */
#define __CUDACC_SHUFFLE(name, Lane)                                                               \
    __CUDACC_REPLACE(unsigned long long name(unsigned __mask, unsigned long long __value,          \
                                             Lane __lane, int __width = warpSize))                 \
    {                                                                                              \
        return name(__mask, (long long)__value, __lane, __width);                                  \
    }
__CUDACC_SHUFFLE(__shfl_sync, int)
__CUDACC_SHUFFLE(__shfl_up_sync, unsigned)
__CUDACC_SHUFFLE(__shfl_down_sync, unsigned)
__CUDACC_SHUFFLE(__shfl_xor_sync, int)

#if __CUDACC_FROM_SM(70)
/* ptxas rejects clang's. */
#define __CUDACC_MATCH(Type)                                                                       \
    __CUDACC_REPLACE(unsigned __match_any_sync(unsigned __mask, Type __value))                     \
    {                                                                                              \
        asm volatile("match.any.sync.b64 %0, %1, %0;" : "+r"(__mask) : __CUDACC_BITS(__value));    \
        return __mask;                                                                             \
    }                                                                                              \
    __CUDACC_REPLACE(unsigned __match_all_sync(unsigned __mask, Type __value, int *__all))         \
    {                                                                                              \
        asm volatile("{ .reg .pred p; match.all.sync.b64 %0|p, %2, %0; selp.u32 %1, 1, 0, p; }"    \
                     : "+r"(__mask), "=r"(*__all)                                                  \
                     : __CUDACC_BITS(__value));                                                    \
        return __mask;                                                                             \
    }
__CUDACC_MATCH(long)
__CUDACC_MATCH(unsigned long)
__CUDACC_MATCH(long long)
__CUDACC_MATCH(unsigned long long)
__CUDACC_MATCH(double)
#endif
#endif
