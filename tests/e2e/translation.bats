#!/usr/bin/env bats
# Builds written for one compiler, carried out by another.
# shellcheck disable=SC2016 # text that must stay text

load ../lib/compilers
load ../lib/projects

setup() {
  isolate
  use_pair clang++-22 "$NVCC"
  write_kernel k.cu
}

@test "CMake 4, on clang 22 with CUDA 13.0" {
  check_cmake "$CMAKE4" 'Unix Makefiles' compiler "$NVCC"
}

@test "CMake, on clang 19 with CUDA 12.1" {
  use_pair clang++-19 "$NVCC121"
  check_cmake cmake Ninja compiler "$NVCC121"
}

@test "Make, on clang 19 with CUDA 13.0" {
  use_pair clang++-19 "$NVCC"
  check_make "$NVCC"
}

@test "Make, on clang 22 with CUDA 12.1" {
  use_pair clang++-22 "$NVCC121"
  check_make "$NVCC121"
}

@test "Meson, on clang" {
  check_meson "$NVCC"
}

@test "Thrust, CUB, half precision and cooperative groups, on clang" {
  use_pair clang++-19 "$NVCC"
  check_libraries
}

@test "the images are those that nvcc makes, even for architectures that clang does not know" {
  use_pair clang++-19 "$NVCC"
  write_lean k.cu <<<'__global__ void k(int *p) { *p = __CUDA_ARCH__; }'
  local targets=(-gencode 'arch=compute_80,code=[sm_86,compute_80]'
    -gencode 'arch=compute_120a,code=[sm_120a,compute_120a]')
  "$CUDACC" "${targets[@]}" -fatbin k.cu -no-compress -o clang.fatbin
  NVCC_APPEND_FLAGS=$LEAN_FLAGS "$NVCC" "${targets[@]}" -fatbin k.cu -o nvcc.fatbin
  [ "$(images clang.fatbin)" = 'elf:120 elf:86 ptx:120 ptx:80' ]
  [ "$(images nvcc.fatbin)" = "$(images clang.fatbin)" ]
  grep -aq '^.target sm_120a' clang.fatbin
  grep -aq 'mov.b32.*, 1200;' clang.fatbin
}

@test "the floating-point instructions are nvcc's" {
  echo '__global__ void k(float *p) { *p = sqrtf(p[1]); p[2] /= p[3]; p[4] = p[5] * p[6] + p[7]; }' >k.cu
  instructions() { grep -oE '\b(sqrt|div|fma|mul|add)\.[a-z.]*f32' "$1" | sort | xargs; }
  local flags clang
  for flags in -ftz=false -ftz=true -fmad=false --use_fast_math; do
    "$NVCC" -ptx "$flags" k.cu -o nvcc.ptx
    for clang in clang++-19 clang++-22; do
      CUDACC_BACKEND=$clang "$CUDACC" -ptx "$flags" k.cu
      [ "$(instructions k.ptx)" = "$(instructions nvcc.ptx)" ]
    done
  done
  [[ $(instructions k.ptx) == *sqrt.approx.ftz.f32 ]]
}

@test "a warp's reduction takes its value and its mask in the right order" {
  use_pair clang++-19 "$NVCC"
  echo '__global__ void k(int *p) { *p = __reduce_max_sync(0xffff, *p); }' >k.cu
  "$CUDACC" -arch=sm_80 -ptx k.cu
  local mask
  mask=$(sed -n 's/.*mov.[ub]32\s*\(%r[0-9]*\), 65535;/\1/p' k.ptx)
  grep -E "redux.sync.max.s32 %r[0-9]+, %r[0-9]+, (65535|$mask);" k.ptx
}

@test "what nvcc code takes for granted" {
  cat >k.cu <<'EOT'
#if !defined __NVCC__ || __CUDACC_VER_MAJOR__ != 13 || __CUDA_ARCH_LIST__ != 800
#error
#endif
struct Shape { __device__ virtual int sides() = 0; __device__ Shape() {} };
struct Square : Shape { __device__ int sides() { return 4; } };
__global__ void k(float4 *p, Shape **s) { __stcs(p, __ldlu(p + 1)); *s = new Square; }
int main(int argc, char **) { unsigned narrowed[] = {argc}; return max(min(N, 9), narrowed[0]); }
EOT
  run -7 "$CUDACC" -arch=sm_80 -DN=7 -Werror all-warnings k.cu --run
  [ "$output" = '' ]
}

@test "relocatable objects mix with nvcc's, and one source can be linked twice" {
  local sources=$ROOT/tests/gpu/compilers
  "$CUDACC" -arch=sm_80 -dc "$sources/caller.cu"
  "$NVCC" -arch=sm_80 -dc "$sources/callee.cu"
  echo 'static __global__ void hidden() {} static auto *volatile kept = hidden;' >anonymous.cu
  "$CUDACC" -arch=sm_80 -dc anonymous.cu -o first.o
  "$CUDACC" -arch=sm_80 -dc anonymous.cu -o second.o
  "$CUDACC" -lib first.o -o libfirst.a
  [ "$(ar t libfirst.a)" = first.o ]
  "$NVCC" -arch=sm_80 caller.o callee.o first.o second.o -o by-nvcc
  "$CUDACC" -arch=sm_80 -dlink caller.o callee.o first.o second.o -o linked.o
  g++ ./*.o -L"$CUDACC_CUDA_PATH/lib" -L"$CUDACC_CUDA_PATH/lib64" -lcudadevrt -lcudart_static -o by-gcc
  grep -aq '\.text\._Z6negatePi' by-nvcc
  grep -aq '\.text\._ZL4fillPi' by-gcc
}

@test "a link with -dlto keeps the kernels of nvcc's and of clang's objects" {
  use_pair clang++-22 "$NVCC121"
  "$CUDACC" -gencode arch=compute_80,code=lto_80 -dc k.cu
  "$NVCC121" -gencode arch=compute_80,code=lto_80 -dc "$ROOT/tests/gpu/compilers/callee.cu"
  "$CUDACC" -arch=sm_80 -dlto -dlink k.o callee.o -o linked.o
  grep -aq '\.text\._Z5scalePf' linked.o
  grep -aq '\.text\._Z6negatePi' linked.o
}

@test "dependency lists cover both sides and every architecture" {
  touch host.h 'sm 80.h' sm90.h
  printf '#if __CUDA_ARCH__ == 800\n#include "sm 80.h"\n#elif __CUDA_ARCH__ == 900\n#include "sm90.h"
#else\n#include "host.h"\n#endif\n' >k.cu
  run -0 "$CUDACC" -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 -MM k.cu
  [[ $output == 'k.o: k.cu '*host.h*sm90.h*'sm\ 80.h' ]]
  run -0 "$CUDACC" -rdc=true -arch=sm_90 -MM k.cu
  [[ $output == 'k.o: k.cu '*host.h*sm90.h ]]
}

@test "a hit starts nothing, and an edit that only the device sees is a miss" {
  echo '#define FACTOR 2' >factor.h
  printf '#ifdef __CUDA_ARCH__\n#include "factor.h"\n__global__ void k(float *p) { *p *= FACTOR; }\n#endif\n' >k.cu
  export CUDACC_BACKEND=clang
  "$CUDACC" -ptx k.cu
  traced "$CUDACC" -ptx k.cu
  [ "$(started)" = 0 ]
  echo '#define FACTOR 3' >factor.h
  "$CUDACC" -ptx k.cu
  grep -q 0f40400000 k.ptx
}

@test "files that are named after the object appear beside it" {
  mkdir out
  "$CUDACC" -Xcompiler --coverage,-g,-gsplit-dwarf -c k.cu -o out/x.o
  [ "$(echo out/*)" = 'out/x.dwo out/x.gcno out/x.o' ]
}

@test "a refusal names the option and the backend, and an error is clang's" {
  run -1 "$CUDACC" -Xcicc -O1 -c k.cu
  [ "$output" = "cudacc: clang cannot take '-Xcicc -O1' from nvcc's command line: it speaks to nvcc's internals" ]
  run -1 "$CUDACC" -c missing.cu
  [[ $output == *"no such file or directory: 'missing.cu'"* ]]
  echo 'nonsense;' >>k.cu
  run -1 "$CUDACC" -c k.cu
  [[ $output == 'k.cu:3:1: error: '* ]]
  [ ! -e k.o ]
}

@test "macros mean the same on either compiler" {
  local macros=('-DLIST=1,2' '-DTEXT="a\n, $b `c` \"d\""' '-DPAIR(a,b)=b a')
  echo 'here LIST TEXT PAIR(x, y)' >k.cu
  clang++-22 --cuda-host-only -w -E "${macros[@]}" k.cu | grep ^here >expected
  CUDACC_BACKEND=nvcc "$CUDACC" -x cuda -E "${macros[@]}" k.cu | grep ^here | diff expected -

  macros=('-DLIST=1\,2' '-DTEXT="a\\\\n, \\$b"' '-DPAIR(a\,b)=b a,here=there')
  "$NVCC" -E "${macros[@]}" k.cu | grep ^there >expected
  "$CUDACC" -E "${macros[@]}" k.cu | grep ^there | diff expected -
}

@test "nvcc's variables count when it is given clang's flags" {
  export CUDACC_BACKEND=nvcc
  write_lean k.cu <<<'__global__ void k(float *p) { *p *= FACTOR; }'
  NVCC_APPEND_FLAGS="$LEAN_FLAGS -DFACTOR=5" "$CUDACC" --cuda-device-only -S k.cu -o k.ptx
  NVCC_APPEND_FLAGS="$LEAN_FLAGS -DFACTOR=3" "$CUDACC" --cuda-device-only -S k.cu -o k.ptx
  grep -q 0f40400000 k.ptx
}

@test "a build with clang's flags works on nvcc" {
  export CUDACC_BACKEND=nvcc
  local sources=$ROOT/tests/gpu/compilers flags=(--offload-arch=sm_80 -fgpu-rdc -O2 -Wall -fPIC)
  cp "$sources/callee.cu" callee.cpp
  "$CUDACC" "${flags[@]}" -MD -x cuda -c callee.cpp
  traced "$CUDACC" "${flags[@]}" -MD -x cuda -c callee.cpp
  [ "$(started)" = 0 ]
  grep -q '^callee.o : callee.cpp' callee.d
  "$CUDACC" "${flags[@]}" "$sources/caller.cu" callee.o -lcudart_static -Wl,-z,now -o program
  grep -aq '\.text\._Z6negatePi' program
  readelf -d program | grep -q NOW
}
