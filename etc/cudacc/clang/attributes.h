/* The toolkit spells nvcc's attributes in ways that clang ignores, with a warning at most. Here
 * each gets its meaning back, or becomes an error. */
#pragma clang system_header

#undef __block_size__
#undef __cluster_dims__
#undef __local_maxnreg__
#undef __maxnreg__

/* It converts an attribute's arguments as nvcc does. Those that are not given are 0. */
struct __cudacc_numbers {
    int __x, __y, __z;
};

#ifdef __CUDA_ARCH__
/* cudacc makes directives of these annotations (toolchains/tools/ptx_directives.c), and takes the
 * mark out of the PTX. If it is left in, ptxas or nvlink fails on the function that it points at.
 */
extern "C" __device__ void __cudacc_directives_for_attributes_are_missing();
template <int>
__device__ __attribute__((nodebug)) void (*__cudacc_directives)() =
    __cudacc_directives_for_attributes_are_missing;
#define __CUDACC_MARK &__cudacc_directives<0>
#else
#define __CUDACC_MARK 0
#endif
#define __CUDACC_DIRECTIVE(name, ...)                                                              \
    __attribute__((annotate("cudacc " #name, __CUDACC_MARK, (__cudacc_numbers{__VA_ARGS__}))))

#define __CUDACC_ITEMS(...) __VA_ARGS__
#define __CUDACC_BLOCK_SIZE(block, cluster, ...)                                                   \
    __CUDACC_DIRECTIVE(block_size, __CUDACC_ITEMS block)                                           \
    __CUDACC_DIRECTIVE(block_cluster, __CUDACC_ITEMS cluster)
#define __block_size__(...) __CUDACC_BLOCK_SIZE(__VA_ARGS__, (1), )
#define __cluster_dims__(...) __CUDACC_DIRECTIVE(cluster_dims, __VA_ARGS__)
#define __local_maxnreg__(...) __CUDACC_DIRECTIVE(local_maxnreg, __VA_ARGS__)
#define __maxnreg__(...) __CUDACC_DIRECTIVE(maxnreg, __VA_ARGS__)

/* The C++ library has a word of its own with this name, so it goes first. */
#if __clang_major__ < 15
#undef __noinline__
#include <memory>
#include <string>
#define __noinline__ __attribute__((noinline))
#endif

#undef __nv_pure__
#define __nv_pure__ __attribute__((pure))
/* It asks for inlining across files, in a link that clang's objects take no part in. */
#undef __inline_hint__
#define __inline_hint__

/* Errors that -w does not hide. etc/cudacc/causes.conf says what to do about each. */
#undef __managed__
#define __managed__ _Pragma("GCC error \"this clang lacks __managed__\"") __device__
#if !__has_attribute(grid_constant)
#undef __grid_constant__
#define __grid_constant__ _Pragma("GCC error \"this clang lacks __grid_constant__\"")
#endif
#undef __tile__
#define __tile__ _Pragma("GCC error \"this clang lacks __tile__\"")
#undef __tile_global__
#define __tile_global__ _Pragma("GCC error \"this clang lacks __tile_global__\"")
/* The name of a pragma is no macro. */
#pragma GCC poison nv_abi
