/* Reading and writing surface objects, for a clang that cannot. One instruction moves a value of
 * any type, as bits. */
#pragma clang system_header

#define __CUDACC_SURFACE_ASM(text, ...)                                                            \
    asm volatile("{ .reg .b16 h; cvt.u16.u32 h, %0; " text " }"                                    \
                 : "+r"(__w[0]), "+r"(__w[1]), "+r"(__w[2]), "+r"(__w[3])                          \
                 : "l"(__surface), __VA_ARGS__                                                     \
                 : "memory")
#define __CUDACC_SURFACE_READ(form, place, value, after, ...)                                      \
    __CUDACC_SURFACE_ASM("suld.b." form " " value ", [%4, " place "];" after, __VA_ARGS__)
#define __CUDACC_SURFACE_WRITE(form, place, value, after, ...)                                     \
    __CUDACC_SURFACE_ASM("sust.b." form " [%4, " place "], " value ";", __VA_ARGS__)

#define __CUDACC_SURFACE_SIZES(move, shape, mode, place, ...)                                      \
    if (sizeof(__T) == 1)                                                                          \
        move(shape ".b8" mode, place, "{h}", " cvt.u32.u16 %0, h;", __VA_ARGS__);                  \
    else if (sizeof(__T) == 2)                                                                     \
        move(shape ".b16" mode, place, "{h}", " cvt.u32.u16 %0, h;", __VA_ARGS__);                 \
    else if (sizeof(__T) == 4)                                                                     \
        move(shape ".b32" mode, place, "{%0}", "", __VA_ARGS__);                                   \
    else if (sizeof(__T) == 8)                                                                     \
        move(shape ".v2.b32" mode, place, "{%0, %1}", "", __VA_ARGS__);                            \
    else                                                                                           \
        move(shape ".v4.b32" mode, place, "{%0, %1, %2, %3}", "", __VA_ARGS__)

#define __CUDACC_SURFACE_MODES(move, shape, ...)                                                   \
    _Static_assert(sizeof(__T) <= 16 && (sizeof(__T) & (sizeof(__T) - 1)) == 0,                    \
                   "a surface holds values of 1, 2, 4, 8 or 16 bytes");                            \
    if (__mode == cudaBoundaryModeZero) {                                                          \
        __CUDACC_SURFACE_SIZES(move, shape, ".zero", __VA_ARGS__);                                 \
    } else if (__mode == cudaBoundaryModeClamp) {                                                  \
        __CUDACC_SURFACE_SIZES(move, shape, ".clamp", __VA_ARGS__);                                \
    } else {                                                                                       \
        __CUDACC_SURFACE_SIZES(move, shape, ".trap", __VA_ARGS__);                                 \
    }

#define __CUDACC_SURFACE_PARAMETERS(coordinates)                                                   \
    cudaSurfaceObject_t __surface, __CUDACC_ITEMS coordinates,                                     \
        cudaSurfaceBoundaryMode __mode = cudaBoundaryModeTrap
#define __CUDACC_SURFACE(name, shape, coordinates, ...)                                            \
    template <class __T>                                                                           \
    __device__ inline void surf##name##read(__T *__value,                                          \
                                            __CUDACC_SURFACE_PARAMETERS(coordinates))              \
    {                                                                                              \
        unsigned __w[4] = {0, 0, 0, 0};                                                            \
        __CUDACC_SURFACE_MODES(__CUDACC_SURFACE_READ, shape, __VA_ARGS__)                          \
        __builtin_memcpy(__value, __w, sizeof(__T));                                               \
    }                                                                                              \
    template <class __T>                                                                           \
    __device__ inline void surf##name##write(__T __value,                                          \
                                             __CUDACC_SURFACE_PARAMETERS(coordinates))             \
    {                                                                                              \
        unsigned __w[4] = {0, 0, 0, 0};                                                            \
        __builtin_memcpy(__w, &__value, sizeof(__T));                                              \
        __CUDACC_SURFACE_MODES(__CUDACC_SURFACE_WRITE, shape, __VA_ARGS__)                         \
    }
#define __CUDACC_SURFACE_RESULT(name, coordinates, ...)                                            \
    template <class __T>                                                                           \
    __device__ inline __T surf##name##read(__CUDACC_SURFACE_PARAMETERS(coordinates))               \
    {                                                                                              \
        __T __value;                                                                               \
        surf##name##read(&__value, __surface, __VA_ARGS__, __mode);                                \
        return __value;                                                                            \
    }

#define __CUDACC_SURFACE_2(name, shape, place)                                                     \
    __CUDACC_SURFACE(name, shape, (int __x, int __y), place, "r"(__x), "r"(__y))                   \
    __CUDACC_SURFACE_RESULT(name, (int __x, int __y), __x, __y)
#define __CUDACC_SURFACE_3(name, shape, place)                                                     \
    __CUDACC_SURFACE(name, shape, (int __x, int __y, int __z), place, "r"(__x), "r"(__y),          \
                     "r"(__z))                                                                     \
    __CUDACC_SURFACE_RESULT(name, (int __x, int __y, int __z), __x, __y, __z)

/* The instructions take a layer or a face first. */
__CUDACC_SURFACE(1D, "1d", (int __x), "{%5}", "r"(__x))
__CUDACC_SURFACE_RESULT(1D, (int __x), __x)
__CUDACC_SURFACE_2(2D, "2d", "{%5, %6}")
__CUDACC_SURFACE_2(1DLayered, "a1d", "{%6, %5}")
__CUDACC_SURFACE_3(3D, "3d", "{%5, %6, %7, %7}")
__CUDACC_SURFACE_3(2DLayered, "a2d", "{%7, %5, %6, %6}")
__CUDACC_SURFACE_3(Cubemap, "a2d", "{%7, %5, %6, %6}")
__CUDACC_SURFACE_3(CubemapLayered, "a2d", "{%7, %5, %6, %6}")
