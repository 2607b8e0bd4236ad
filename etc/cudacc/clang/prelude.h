/* cudacc includes this first in a CUDA source that was written for another compiler and is compiled
 * by clang. It adds what such code takes for granted. */
#ifndef __CUDACC_PRELUDE_H__
#define __CUDACC_PRELUDE_H__
#pragma clang system_header

/* CUDA 13 can include <new> before clang has declared what the device's new and delete call.
 * The declarations must follow these headers, with which clang's own begins. */
#include <__clang_cuda_math_forward_declares.h>
#define __CUDACC__
#include <cstdlib>
#include <stdlib.h>
#undef __CUDACC__
extern "C" __attribute__((device, nothrow, malloc)) void *malloc(__SIZE_TYPE__);
extern "C" __attribute__((device, nothrow)) void free(void *);

/* Unlike nvcc, clang includes cuda.h, whose parameters and fields have names that builds define. */
#pragma push_macro("N")
#pragma push_macro("Width")
#pragma push_macro("Height")
#pragma push_macro("Depth")
#undef N
#undef Width
#undef Height
#undef Depth
/* With this, clang 15 and older can have their texture functions after CUDA 12. */
#if __clang_major__ <= 15 && __CUDACC_VER_MAJOR__ >= 12
#undef __CLANG_CUDA_TEXTURE_INTRINSICS_H__
namespace
{
namespace __cuda_tex
{
template <class, int, int> struct texture;
}
} // namespace
#endif
/* clang's own can be moved out of a loop that waits for a value. cache_hints.h has others. */
#define __ldcg __clang_ldcg
#define __ldcv __clang_ldcv
#include <__clang_cuda_runtime_wrapper.h>
#undef __ldcg
#undef __ldcv
#pragma pop_macro("Depth")
#pragma pop_macro("Height")
#pragma pop_macro("Width")
#pragma pop_macro("N")

/* nvcc includes these in every source. */
#include <assert.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <time.h>

/* Code asks for __NVCC__ to learn whether it is CUDA. Thrust, CUB and libcu++ choose their
 * workarounds by compiler, so they look first. */
#if __has_include(<cuda/std/__cccl/compiler.h>)
#include <cuda/std/__cccl/compiler.h>
#endif
#ifndef __NVCC__
#define __NVCC__ 1
#endif

/* These are errors to clang, and at most warnings to nvcc and gcc. */
#pragma clang diagnostic ignored "-Wenum-constexpr-conversion"
#pragma clang diagnostic ignored "-Wmissing-template-arg-list-after-template-kw"
#pragma clang diagnostic ignored "-Wregister"
#pragma clang diagnostic ignored "-Wreserved-user-defined-literal"

/* To clang, a lambda for the device is like any other. */
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

#include "attributes.h"
#include "cache_hints.h"
#include "host_functions.h"
#include "intrinsics.h"

/* These use the macros of intrinsics.h. */
#include "atomics.h"
#include "corrections.h"
#if __clang_major__ < 17
#include "before_17.h"
#endif
#ifndef __SURFACE_INDIRECT_FUNCTIONS_H__
#include "surfaces.h"
#endif

/* The tables of abstract classes point at it. */
extern "C" __device__ __attribute__((weak)) void __cxa_pure_virtual()
{
    __builtin_trap();
}

#endif
