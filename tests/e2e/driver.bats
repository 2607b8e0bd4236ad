#!/usr/bin/env bats
# cudacc as a drop-in for nvcc.

load ../lib/common
load ../lib/nvcc

setup() {
  isolate
  export NVCC_APPEND_FLAGS=$LEAN_FLAGS
  write_lean k.cu <<<'__global__ void scale(float *p) { p[threadIdx.x] *= 2; }'
}

@test "every kind of output is nvcc's, cold and cached" {
  check_output_kinds
  cached_like_nvcc -ltoir -dlto -arch=sm_80 k.cu
}

# bats test_tags=slow
@test "every kind of output is that of nvcc 12.1" {
  need "$NVCC121"
  NVCC=$NVCC121 check_output_kinds
}

@test "with the whole runtime, the object is that of nvcc --keep, and the same on every cold run" {
  need "$NVCC121"
  unset NVCC_APPEND_FLAGS
  write_kernel k.cu
  mkdir kept
  for release in "$NVCC" "$NVCC121"; do
    "$release" -O2 -arch=sm_80 -c k.cu --keep --keep-dir kept -o plain.o
    CUDACC_DIR=$PWD/cold "$CUDACC" "$release" -O2 -arch=sm_80 -c k.cu
    cmp k.o plain.o
  done
}

@test "two cold runs give one object, with debug information or no external symbol" {
  need "$NVCC121"
  write_lean n.cu <<<'namespace { __global__ void hidden(int *p) { *p = 1; } void *use = (void *)hidden; }'
  for release in "$NVCC" "$NVCC121"; do
    for flags in "-g -G -c k.cu" "-w -c n.cu" "-w -dc n.cu"; do
      read -ra words <<<"$flags"
      CUDACC_DISABLE=1 "$CUDACC" "$release" "${words[@]}" -o same.o
      mv same.o first.o
      CUDACC_DISABLE=1 "$CUDACC" "$release" "${words[@]}" -o same.o
      cmp first.o same.o
    done
  done
}

@test "a script around a tool whose process id is fixed sees its own" {
  need "$NVCC121"
  cp -RLs "$(toolkit_of "$NVCC121")" toolkit
  rm -r toolkit/targets/x86_64-linux/nvvm
  ln -s ../../nvvm toolkit/targets/x86_64-linux/nvvm
  # shellcheck disable=SC2016 # the wrapper expands it
  wrap_tool toolkit/nvvm/bin/cicc 'read -r real _ </proc/self/stat; echo "$real $$" >>ids'
  "$CUDACC" "$PWD/toolkit/bin/nvcc" -c k.cu
  read -r real seen <ids
  [ "$real" = "$seen" ]
}

@test "debug and line information are nvcc's" {
  cached_like_nvcc -g -c k.cu
  mkdir kept
  for flags in "-c -o k.o" "-cubin -o one.cubin" "-cubin -o two.cubin"; do
    read -ra words <<<"$flags"
    expected=$(outcome "$NVCC" -G k.cu "${words[@]}" --keep --keep-dir kept | grep -v kept/)
    [ "$(outcome "$CUDACC" -G k.cu "${words[@]}")" = "$expected" ]
  done
  cached_like_nvcc -lineinfo -src-in-ptx -fatbin -arch=sm_80 k.cu
}

@test "a ptxas flag reruns no cicc, and another output name nothing" {
  "$CUDACC" -arch=sm_80 -c k.cu
  traced "$CUDACC" -arch=sm_80 -c k.cu -o other.o -t 2
  [ "$(started)" = 0 ]
  cmp k.o other.o
  traced "$CUDACC" -arch=sm_80 -c k.cu -Xptxas -O2
  [ "$(started cicc) $(started cudafe++) $(started ptxas)" = "0 0 1" ]
  "$NVCC" -arch=sm_80 -c k.cu -Xptxas -O2 -o plain.o
  same_code k.o plain.o
}

@test "a build for one architecture reuses the steps of a build for two" {
  "$CUDACC" -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 -c k.cu
  traced "$CUDACC" -gencode arch=compute_80,code=sm_80 -c k.cu -MD
  [ "$(started cicc) $(started ptxas)" = "0 0" ]
  "$NVCC" -gencode arch=compute_80,code=sm_80 -c k.cu -o plain.o
  same_code k.o plain.o
}

@test "the three ways in reach the real nvcc" {
  "$NVCC" -ptx k.cu -o plain.ptx
  "$CUDACC" -ptx k.cu -o direct.ptx
  "$CUDACC" nvcc -ptx k.cu -o launched.ptx
  PATH=$BUILD/lib/cudacc/bin:$PATH nvcc -ptx k.cu -o linked.ptx
  for way in direct launched linked; do cmp "$way.ptx" plain.ptx; done
  [ "$("$CUDACC" --version)" = "$("$NVCC" --version)" ]
}

@test "the nvcc on PATH may be a script, in a prefix of links to its toolkit" {
  mkdir -p prefix/bin
  ln -s "$TOOLKIT/nvvm" prefix
  printf '#!/bin/sh\nexec "%s" "$@"\n' "$NVCC" >prefix/bin/nvcc
  chmod +x prefix/bin/nvcc
  [ "$(toolkit_of prefix/bin/nvcc)" = "$TOOLKIT" ]
  "$NVCC" -ptx k.cu -o plain.ptx
  PATH=$PWD/prefix/bin:$PATH
  "$CUDACC" -ptx k.cu
  traced "$CUDACC" -ptx k.cu
  [ "$(started)" = 0 ]
  cmp k.ptx plain.ptx
  printf '#!/bin/sh\nexec "%s" -arch=sm_90 "$@"\n' "$NVCC" >prefix/bin/nvcc
  "$CUDACC" -ptx k.cu
  grep -q '^.target sm_90' k.ptx
}

@test "it never finds itself again, through a script or ccache" {
  need ccache
  "$NVCC" -ptx k.cu -o plain.ptx
  mkdir script masquerade
  printf '#!/bin/sh\nexec "%s" nvcc "$@"\n' "$CUDACC" >script/nvcc
  chmod +x script/nvcc
  ln -s "$(command -v ccache)" masquerade/nvcc
  local link=$BUILD/lib/cudacc/bin
  for folders in "$PWD/script" "$link:$PWD/script:$link" "$link:$PWD/masquerade" "$PWD/masquerade:$link"; do
    rm -rf k.ptx "$CUDACC_DIR"
    PATH=$folders:$PATH timeout 60 nvcc -ptx k.cu
    cmp k.ptx plain.ptx
  done
}

@test "warnings come in nvcc's order, and replay on a hit" {
  write_lean w.cu <<'EOF'
#warning from each pass
__global__ void unused(int *p) { int idle; *p = 1; }
int sign(int a, unsigned b) { return a < b; }
EOF
  cached_like_nvcc -O1 -O2 -c w.cu -Xcompiler -Wall -Xptxas -v -t 1 \
    -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90
  cached_like_nvcc -c w.cu -Xcompiler -Wall -gencode arch=compute_80,code=sm_80 \
    -gencode arch=compute_90,code=sm_90
  [[ $expected == *"from each pass"*"idle"*"sign-compare"* ]]
}

@test "colour is kept on a terminal, and never reaches a pipe" {
  write_lean w.cu <<<'#warning coloured'
  export TERM=xterm
  script -qec "'$NVCC' -c w.cu" /dev/null >plain.txt
  grep -q $'\e\\[' plain.txt
  for _ in cold cached; do
    script -qec "'$CUDACC' -c w.cu" /dev/null | cmp - plain.txt
  done
  diff <("$CUDACC" -c w.cu 2>&1) <("$NVCC" -c w.cu 2>&1)
}

@test "errors and exit statuses are nvcc's" {
  write_lean syntax.cu <<<'__global__ void broken() { int x = }'
  write_lean missing.cu <<<'#include "nowhere.h"'
  write_lean host.cu <<<'int f() { asm("not an instruction"); return 0; } static_assert(sizeof(int) == 3, "");'
  for arguments in "-c syntax.cu -MD" "-ptx syntax.cu -t 2" "-c missing.cu" "-c host.cu" "-c k.cu syntax.cu" "-c absent.cu" \
    "-c k.cu --no-such-option" "-c k.cu -arch=sm_1" "-c k.cu -o" "-c k.cu -o no/folder/k.o"; do
    read -ra words <<<"$arguments"
    like_nvcc "${words[@]}"
    [[ $expected != "status 0"* ]]
  done
}

@test "dependency files are nvcc's in every form" {
  mkdir -p "a folder" system out
  echo '#pragma once' >'a folder/odd#$.h'
  : >system/quiet.h
  : >device.h
  write_lean "d 1.cu" <<'EOF'
#include "a folder/odd#$.h"
#include <quiet.h>
#if __CUDA_ARCH__ == 900
#include "./device.h"
#endif
#line 1 "first.y"
#line 5 "later.y"
int external;
EOF
  local flags=("d 1.cu" -isystem system -gencode 'arch=compute_80,code=sm_80' -gencode 'arch=compute_90,code=sm_90')
  cached_like_nvcc -M "${flags[@]}" -g
  [[ $expected == *quiet.h*device.h* || $expected == *device.h*quiet.h* ]]
  cached_like_nvcc -MM -MP "${flags[@]}" -MT "a target" -o rule
  cached_like_nvcc -MM "${flags[@]}" k.cu -odir out
  cached_like_nvcc -MMD -fatbin "${flags[@]}" -odir out
  cached_like_nvcc -MMD -t2 -c "${flags[@]}" k.cu
  cached_like_nvcc -MMD -fatbin "${flags[@]}" -o "a folder/x y.fatbin"
  cached_like_nvcc -MD -MF other.d -MT target -fatbin "${flags[@]}" -odir out
}

@test "quotes, commas and variables in flags mean what they do to nvcc" {
  write_lean q.cu <<'EOF'
#define TEXT(x) QUOTE(x)
#define QUOTE(...) #__VA_ARGS__
__device__ char text[] = A B TEXT(C) TEXT(D) E;
EOF
  printf -- '-DC="two words"\r\n-optf inner' >outer
  printf -- '-DD=4' >inner
  # shellcheck disable=SC2016 # nvcc's own shell expands it
  local flags=(-ptx q.cu '-DA="a, b"' "-DB=\"it's\"" --options-file outer '-DE="$SHOWN"')
  SHOWN=one cached_like_nvcc "${flags[@]}"
  SHOWN=two cached_like_nvcc "${flags[@]}"
}

@test "a plan line that is not understood runs plain nvcc, and is counted" {
  # shellcheck disable=SC2016 # nvcc's own shell runs it
  like_nvcc -ptx k.cu '-DWHO=`echo me`'
  [[ $expected == *k.ptx* ]]
  [ "$(counted unknown-plan)" = 2 ]
}

@test "an unknown option reaches nvcc untouched" {
  cached_like_nvcc -forward-unknown-to-host-compiler -fPIC -march=x86-64 -c k.cu
  cached_like_nvcc -ptx k.cu --no-device-inline
}

@test "sources of one name stay apart in a library and in a program" {
  mkdir a b
  write_lean a/k.cu <<<'__device__ int first() { return 1; }'
  write_lean b/k.cu <<<'int main() { return 0; }'
  like_nvcc -lib a/k.cu b/k.cu -o both.a
  [[ $expected == *"2 members"* ]]
  like_nvcc -rdc=true a/k.cu b/k.cu
  [[ $expected == *"a program"* ]]
  [ "$(counted unknown-plan)" = 0 ]
}

@test "the linker's side files name the real output" {
  echo 'int main() { return 0; }' >main.cpp
  "$CUDACC" main.cpp -cudart none -o app -Xlinker --dependency-file=app.d -Xlinker -Map=app.map
  grep -q '^app:' app.d
  grep -q '^OUTPUT(app ' app.map
}

@test "-v shows nvcc's steps, and --keep leaves nvcc's files" {
  mkdir kept
  cached_like_nvcc -ptx k.cu
  like_nvcc -v --keep --keep-dir kept -c k.cu
  [[ $expected == *'#$ TOP='*kept/k.ptx* ]]
  [ "$(started cicc)" = 0 ]
}

@test "the option table has all that nvcc lists" {
  need "$NVCC121"
  for release in "$NVCC" "$NVCC121"; do
    NVCC_HELP=$("$release" --help) "$BUILD/gcc/tests/unit/nvcc_arguments"
  done
}

@test "base_dir shares results between checkouts, with each one's own dependency file" {
  export CUDACC_BASE_DIR=$PWD
  for checkout in one two; do
    mkdir -p "$checkout/src" "$checkout/include dir" "$checkout/build"
    echo '#define FACTOR 3' >"$checkout/include dir/factor.h"
    : >"$checkout/src/beside.h"
    printf '#include "factor.h"\n#include "beside.h"\n__device__ int v = FACTOR;\n' | write_lean "$checkout/src/k.cu"
    echo "-I\"$PWD/$checkout/include dir\"" >"$checkout/build/includes.rsp"
  done
  sleep 0.1
  (cd one/build && "$CUDACC" -optf includes.rsp -MD -c "$CUDACC_BASE_DIR/one/src/k.cu" -o "$PWD/k.o")
  cd two/build
  local flags=(-optf includes.rsp -MD -c "$CUDACC_BASE_DIR/two/src/k.cu" -o "$PWD/k.o")
  outcome traced "$CUDACC" "${flags[@]}"
  [ "$(started)" = 0 ]
  cached_like_nvcc "${flags[@]}"
  echo '#define FACTOR 4' >"../include dir/factor.h"
  cached_like_nvcc "${flags[@]}"
}

@test "under base_dir, a result that names its checkout is not shared" {
  export CUDACC_BASE_DIR=$PWD
  for checkout in one two; do
    mkdir -p "$checkout/build"
    cp -p k.cu "$checkout"
    (
      cd "$checkout/build"
      "$CUDACC" -lineinfo -ptx "$CUDACC_BASE_DIR/$checkout/k.cu"
      grep -q "/$checkout/" k.ptx
      "$CUDACC" -g -c ../k.cu
      readelf --debug-dump=info k.o | grep -q "comp_dir.*/$checkout/build"
    )
  done
}
