// CMake chooses its flags by the macros that one source of its own sees. When it has been given
// a clang, it must go on to write clang's flags, whichever compiler carries them out.
#undef __NVCC__
#undef __NVCOMPILER
#undef __PGI
#ifndef __clang__
#define __clang__ 1
#define __clang_major__ 19
#define __clang_minor__ 0
#define __clang_patchlevel__ 0
#endif
