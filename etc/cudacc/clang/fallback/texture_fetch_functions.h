/* clang 19 and older include this header, which CUDA 13 no longer has. Nothing in it is needed. */
