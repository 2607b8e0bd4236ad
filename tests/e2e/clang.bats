#!/usr/bin/env bats
# clang's own dialect on clang.
# shellcheck disable=SC2086 # lists of flags

load ../lib/compilers
load ../lib/edits

FLAGS='--offload-arch=sm_80 -O2 -Wno-unknown-cuda-version'

setup() {
  isolate
  need clang++-22 clang++-19
  export CUDACC_FALLBACK=off
  write_kernel k.cu
}

write_device_only_header() {
  echo '#define FACTOR 2' >device.h
  printf '#ifdef __CUDA_ARCH__\n#include "device.h"\n#else\n#define FACTOR 0\n#endif\n' >k.cu
  write_kernel body FACTOR
  cat body >>k.cu
}

@test "a miss and a hit give clang's own object, and another architecture reuses the first" {
  clang++-22 $FLAGS -c k.cu -o plain.o
  "$CUDACC" clang++-22 $FLAGS -c k.cu -o miss.o
  traced "$CUDACC" clang++-22 $FLAGS -c k.cu -o hit.o
  [ "$(started)" = 0 ]
  cmp plain.o miss.o
  cmp plain.o hit.o

  "$CUDACC" clang++-19 $FLAGS -c k.cu
  traced "$CUDACC" clang++-19 $FLAGS --offload-arch=sm_90 -c k.cu
  [ "$(started ptxas)" = 1 ]
  [ "$(started clang)" = 1 ]
  [ "$(images k.o)" = 'elf:80 elf:90 ptx:80 ptx:90' ]
}

@test "a header that only device code includes is a dependency, and its edit is seen" {
  write_device_only_header
  "$CUDACC" clang++-22 $FLAGS -MMD -MP -c k.cu
  [ "$(cat k.d)" = $'k.o: k.cu device.h\ndevice.h:' ]
  echo '#define FACTOR 3' >device.h
  "$CUDACC" clang++-22 $FLAGS -MMD -MP -c k.cu
  clang++-22 $FLAGS -c k.cu -o plain.o
  cmp k.o plain.o
}

@test "an edit to host code keeps the cubin, and a new ptxas does not" {
  linked_toolkit kit
  FLAGS+=" --cuda-path=$PWD/kit"
  "$CUDACC" clang++-22 $FLAGS -c k.cu
  echo 'int more() { return 1; }' >>k.cu
  traced "$CUDACC" clang++-22 $FLAGS -c k.cu
  [ "$(started ptxas)" = 0 ]
  wrap_tool kit/bin/ptxas 'echo replaced >&2'
  run -0 "$CUDACC" clang++-22 $FLAGS -c k.cu
  [ "$output" = replaced ]
}

@test "a unit id that the user chose is kept" {
  echo 'static __attribute__((global)) void k() {} void *taken = (void *)k;' >k.cu
  local id flags=(-nocudainc -nocudalib --cuda-device-only -fgpu-rdc -S k.cu)
  for id in -cuid=first -cuid=second -fuse-cuid=none; do
    clang++-22 $FLAGS "${flags[@]}" $id -o plain.s
    "$CUDACC" clang++-22 $FLAGS "${flags[@]}" $id -o k.s
    grep -q __intern__ k.s
    cmp k.s plain.s
  done
}

# rebuilds CLANG: to that clang's own object, dependencies and diagnostics. Prints how many device
# passes ran in full, and how many as a probe.
rebuilds() {
  local flags=(-nocudainc -nocudalib "--cuda-path=$TOOLKIT" -MMD -MT k -c k.cu)
  "$1" $FLAGS "${flags[@]}" --cuda-device-only -o plain.o 2>plain.err
  traced "$CUDACC" "$1" $FLAGS "${flags[@]}" --cuda-device-only 2>k.err -o k.o
  cmp k.o plain.o >&2 && cmp k.err plain.err >&2 && cmp k.d plain.d >&2 &&
    awk '/"-disable-llvm-passes"/ { probes++; next } /"-cc1"/ && !/"-E"/ { full++ }
      END { print full + 0, probes + 0 }' "$BATS_TEST_TMPDIR/started"
}

@test "an edit that device code cannot see keeps its PTX, with this compile's warnings" {
  export CUDACC_DEVICE_IR_CUTOFF_RATIO=0 CUDACC_TOKEN_CUTOFF=0
  local clang kernel='extern "C" __attribute__((global)) void k(int *p) { *p = FACTOR; asm("exit;"); }'
  for clang in clang++-19 clang++-22; do
    echo '#define FACTOR 2' >factor.h
    printf '#include "factor.h"\n%s\n' "$kernel" >k.cu
    [ "$(rebuilds $clang)" = '1 0' ]
    echo 'int declared();' >>factor.h
    [ "$(rebuilds $clang)" = '1 1' ]
    printf '#warning moved\n#include "other.h"\n' >>factor.h
    : >other.h
    [ "$(rebuilds $clang)" = '0 1' ]
    grep -q moved k.err
    grep -q other.h k.d
    echo '#define FACTOR 3' >factor.h
    [ "$(rebuilds $clang)" = '1 1' ]
    echo '#define FACTOR 3 // again' >factor.h
    [ "$(CUDACC_DEVICE_IR_CUTOFF=0 rebuilds $clang)" = '1 0' ]
  done
}

@test "the optimiser's warnings are never lost to the cutoff, even when a pragma hid them before" {
  export CUDACC_DEVICE_IR_CUTOFF_RATIO=0 CUDACC_TOKEN_CUTOFF=0
  local edit
  cat >k.cu <<'EOF'
#define PRAGMA(text) _Pragma(#text)
#define QUOTED(text) #text
#define IGNORING(flag) PRAGMA(clang diagnostic ignored flag)
#define IGNORE(group) IGNORING(QUOTED(-W##group))
#include "edited.h"
extern "C" __attribute__((global)) void k(int *p) {
#pragma clang loop vectorize(enable)
  while (*p != 0) p += p[1];
  *p = 1;
}
EOF
  for edit in 'IGNORE(pass-failed) // '{1,2} '#pragma GCC diagnostic ignored "-W" "pass-failed"' '// '{3,4}; do
    echo "$edit" >edited.h
    [[ $(rebuilds clang++-22) == '1 '* ]]
    [[ $edit == //* ]] || [ ! -s k.err ]
  done
  grep -q 'loop not vectorized' k.err
}

@test "device-only PTX and IR are cached" {
  local kind
  for kind in -S '-S -emit-llvm' '-c -emit-llvm'; do
    clang++-22 $FLAGS --cuda-device-only $kind k.cu -o plain
    "$CUDACC" clang++-22 $FLAGS --cuda-device-only $kind k.cu -o miss
    traced "$CUDACC" clang++-22 $FLAGS --cuda-device-only $kind k.cu -o hit
    [ "$(started)" = 0 ]
    cmp plain hit
  done
}

@test "OpenMP offloading is cached" {
  printf 'void twice(float *p) {\n#pragma omp target map(p[0:1])\n  p[0] *= 2;\n}\n' >omp.cpp
  local call
  for call in 'clang++-22 --offload-arch=sm_80' \
    'clang++-19 -fopenmp-targets=nvptx64-nvidia-cuda -Xopenmp-target -march=sm_80'; do
    $call -fopenmp -nogpulib -O2 -c omp.cpp -o plain.o
    "$CUDACC" $call -fopenmp -nogpulib -O2 -c omp.cpp -o miss.o
    traced "$CUDACC" $call -fopenmp -nogpulib -O2 -c omp.cpp -o hit.o
    [ "$(started)" = 0 ]
    cmp plain.o hit.o
  done
}

@test "clang 19 works with CUDA 13, also when it runs its own steps" {
  run ! clang++-19 $FLAGS -c k.cu
  "$CUDACC" clang++-19 -save-temps -w -c k.cu
  [ "$(images k.o)" = 'elf:75 ptx:75' ]
  [ "$(counted unplanned-option)" = 1 ]
}

@test "a conda toolkit is used whole" {
  need "$NVCC121"
  printf '#include <cuda.h>\nstatic_assert(CUDA_VERSION == 12010, "");\nint main() {}\n' >>k.cu
  traced "$CUDACC" clang++-22 $FLAGS --cuda-path="$TOOLCHAINS/cuda121" k.cu -lcudart_static -o program
  grep -q 'execve("[^"]*cuda121/bin/ptxas' "$BATS_TEST_TMPDIR/started"
  grep -q 'execve("[^"]*cuda121/bin/fatbinary' "$BATS_TEST_TMPDIR/started"
  ./program
}

@test "errors and warnings are clang's own" {
  echo '__global__ void unused() { int x; }' >>k.cu
  clang++-22 --offload-arch=sm_80 -Wall -c k.cu 2>plain
  "$CUDACC" clang++-22 --offload-arch=sm_80 -Wall -c k.cu 2>miss
  "$CUDACC" clang++-22 --offload-arch=sm_80 -Wall -c k.cu 2>hit
  diff plain miss
  diff plain hit
  run -1 clang++-22 $FLAGS --no-such-flag -c k.cu
  local plain=$output
  run -1 "$CUDACC" clang++-22 $FLAGS --no-such-flag -c k.cu
  [ "$output" = "$plain" ]
}

@test "a response file is read afresh, and one that includes itself is clang's to report" {
  write_kernel k.cu FACTOR
  echo "$FLAGS -DFACTOR=2 --cuda-device-only -S" >flags
  "$CUDACC" @flags k.cu -o two.ptx
  sed -i s/=2/=3/ flags
  "$CUDACC" @flags k.cu -o three.ptx
  grep -q 0f40400000 three.ptx
  echo @flags >flags
  run -1 "$CUDACC" @flags k.cu
  [[ $output == *'recursive expansion'* ]]
}

@test "checkouts under the base folder share results" {
  export CUDACC_BASE_DIR=$PWD
  write_device_only_header
  local copy
  for copy in one two; do
    mkdir -p $copy/build
    cp k.cu device.h $copy
    (cd $copy/build && traced "$CUDACC" clang++-22 $FLAGS -MMD -c "${PWD%/*}/k.cu" -o k.o)
  done
  [ "$(started)" = 0 ]
  [ "$(tr -d "\\\\" <two/build/k.d | xargs)" = "k.o: $PWD/two/k.cu $PWD/two/device.h" ]
}

# matches_clang CLANG ARGS...: to that clang's own object and diagnostics, and the dependencies of a
# compile with no cache.
matches_clang() {
  local flags=("--cuda-path=$TOOLCHAINS/cuda121/targets/x86_64-linux" "-B$TOOLCHAINS/cuda121/bin"
    -cuid=unit -MD -MT k -c k.cu "${@:2}")
  need "$NVCC121"
  "$1" $FLAGS "${flags[@]}" -o plain.o 2>plain.err
  "$CUDACC" "$1" $FLAGS "${flags[@]}" -o k.o 2>k.err
  # Debug information names the headers, which plain clang may take from another toolkit.
  [[ $* == *-g* ]] || cmp k.o plain.o
  cmp k.err plain.err
  CUDACC_DIR=$PWD/none CUDACC_DISABLE=1 "$CUDACC" "$1" $FLAGS "${flags[@]}" -o fresh.o -MF fresh.d 2>/dev/null
  cmp k.o fresh.o
  cmp k.d fresh.d
}

@test "a ptxas flag costs ptxas alone" {
  echo '__global__ void k(int *p) { for (int i = 0; i < 9; i++) p[i] *= p[i + 1]; }' >k.cu
  for clang in clang++-19 clang++-22; do
    for flags in -O2 -g; do
      matches_clang $clang $flags
      size=$(stat -c %s k.o)
      matches_clang $clang $flags -Xcuda-ptxas -O0
      [ "$(origins host-compile) $(origins device-compile)" = 'new_fatbin hit' ]
      [ "$(stat -c %s k.o)" != "$size" ]
    done
  done
  "$CUDACC" clang++-22 $FLAGS -fgpu-rdc -c k.cu
  "$CUDACC" clang++-22 $FLAGS -fgpu-rdc -c k.cu -Xcuda-ptxas -O0
  mv k.o kept.o
  CUDACC_DISABLE=1 "$CUDACC" clang++-22 $FLAGS -fgpu-rdc -c k.cu -Xcuda-ptxas -O0
  cmp k.o kept.o
}

@test "a comment reruns only preprocessing, unless a line that moved is in the code" {
  printf '#include <cassert>\ninline int checked(int x) { assert(x); return x; }\n' >checked.h
  echo 'enum { FACTOR = 2 };' >factor.h
  write_kernel body 'FACTOR'
  printf '#include "checked.h"\n#include "factor.h"\nint f(int x) { return checked(x); }\n' | cat - body >k.cu
  matches_clang clang++-19
  sed -i '1i // A licence.\n' k.cu factor.h
  sed -i '$s,$, /* why */,' k.cu
  matches_clang clang++-19
  [ "$(origins host-compile) $(origins device-compile)" = 'same_tokens same_tokens' ]
  sed -i '1i // This moves an assertion.' checked.h
  matches_clang clang++-19
  [ "$(origins host-compile)" != same_tokens ]
  write_place_header
  printf '#include "place.h"\nint host() { return logged(); }\n' >k.cu
  matches_clang clang++-19
  sed -i '1i // A licence.' k.cu
  matches_clang clang++-19
  [ "$(origins host-compile)" = same_tokens ]
  sed -i '1i // This moves the call.' place.h
  matches_clang clang++-19
  for text in $'#include "place.h"\nint host() { return Place::current().line; }' \
    $'#if __LINE__ % 2\nint odd;\n#endif' 'int line = __builtin_LINE();' \
    'template <class T> const char *name(T) { return __PRETTY_FUNCTION__; } const char *n = name([] {});' \
    'template <class T> constexpr int at(T) { return sizeof __PRETTY_FUNCTION__; } int n = at([] {});' \
    'int idle() { int unused; return 0; }'; do
    echo "$text" >k.cu
    matches_clang clang++-19 -Wunused
    sed -i '1i // This moves\n\n\n\n\n\n\n\n\n\n// each line by eleven.' k.cu
    matches_clang clang++-19 -Wunused
  done
  for text in $'int f(int x) {\n#define STEP x++; \\\n  // edit\n  x *= 3;\n  return x; }' \
    $'#pragma clang diagnostic warning "-Wdocumentation"\n/// \\param wrong text\n// edit\nint f(int x);'; do
    echo "$text" >k.cu
    matches_clang clang++-19
    sed -i '/edit/d' k.cu
    matches_clang clang++-19
  done
}

@test "clang's prelude is precompiled, and a project's headers are not" {
  # With this header in a precompiled one, host code could not reach the variable.
  printf 'static __device__ int v;\ninline void set(int x) { cudaMemcpyToSymbol(v, &x, 4); }\n' >set.h
  for clang in clang++-19 clang++-22; do
    for factor in 2 3 4 5; do
      printf '#include "set.h"\n__global__ void k(int *p) { *p = v * %s; }\nvoid f() { set(%s); }\n' $factor $factor >k.cu
      matches_clang $clang
      await_headers
    done
    [ "$(origins host-compile) $(origins device-compile)" = 'ran_with_precompiled_header ran_with_precompiled_header' ]
    [[ $(head -n 1 k.d) == 'k: k.cu '* ]]
  done
}
