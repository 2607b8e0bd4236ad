#!/usr/bin/env bats
# cudacc run and env, ptxas on its own, and the launcher in front of other compilers.
# shellcheck disable=SC2016,SC2086 # shell text for scripts; LEAN_FLAGS is several words

load ../lib/failures

setup() {
  isolate
  write_lean k.cu <<<'__global__ void k(float *p) { *p *= 2; }'
  echo 'int f() { return 1; }' >a.cpp
}

@test "under cudacc run, a build finds the toolkit beside nvcc, and nvcc inside the toolkit" {
  cat >Makefile <<'MAKE'
ROOT := $(dir $(shell command -v nvcc))..
all:
	ls $(ROOT)/include/cuda_runtime.h $(ROOT)/lib64/libcudart_static.a $(ROOT)/nvvm/libdevice
	$(CUDA_HOME)/bin/nvcc $(LEAN_FLAGS) -c k.cu
	$(NVCC) $(LEAN_FLAGS) -c k.cu -o again.o
MAKE
  for release in "$NVCC" "$NVCC121"; do
    need "$release"
    CUDACC_CUDA_PATH=$(toolkit_of "$release") env -u NVCC "$CUDACC" run -- "$CUDACC" run make
    "$release" $LEAN_FLAGS -c k.cu -o plain.o
    same_code k.o plain.o
    view=$(CUDACXX=$release "$CUDACC" env --json | jq -r '.CUDACXX | rtrimstr("/bin/nvcc")')
    [ "$("$view/bin/nvcc" --version)" = "$("$release" --version)" ]
    [ "$(realpath "$view/bin/ptxas")" = "$(realpath "$view")/bin/ptxas" ]
  done
  CUDACXX=clang++ run -0 "$CUDACC" run printenv CUDACXX
  [[ $output == *"CUDACXX is left as it is"*$'\n'clang++ ]]
  "$CUDACC" stats --json | jq -e '.calls.hit == 2 and .calls.miss == 2'
  "$CUDACC" clean
  run -3 "$CUDACC" run sh -c 'nvcc --version && ptxas --version && exit 3'
  run -127 "$CUDACC" run -- no-such-command
  run -2 "$CUDACC" run
}

@test "where PATH and the variables name different toolkits, each keeps its own" {
  need "$NVCC121"
  local script='nvcc $0 -c k.cu -o path.o && $CUDA_HOME/bin/nvcc $0 -c k.cu -o home.o && [ -z "$NVCC$CUDACXX" ]'
  PATH=${NVCC121%/*}:$PATH CUDA_HOME=$TOOLKIT run -0 env -u NVCC -u CUDACXX \
    "$CUDACC" run "$CUDACC" run sh -c "$script" "$LEAN_FLAGS"
  [ "$output" = '' ]
  "$CUDACC" stats --json | jq -e '.calls.miss == 2'
  "$NVCC121" $LEAN_FLAGS -c k.cu
  same_code k.o path.o
  "$NVCC" $LEAN_FLAGS -c k.cu
  same_code k.o home.o
}

@test "after cudacc env, CMake's CUDA language and FindCUDAToolkit go through cudacc" {
  export CUDACC_DIR="$PWD/it's a cache"
  eval "$("$CUDACC" env)"
  [ "$("$CUDACC" env --json | jq -r .CUDA_HOME)" = "$CUDA_HOME" ]
  [ "$(command -v nvcc)" = "$CUDA_HOME/bin/nvcc" ]
  export CUDACC_DIR=$PWD/cache
  eval "$("$CUDACC" env)"
  printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' 'project(k CXX CUDA)' 'find_package(CUDAToolkit REQUIRED)' \
    'add_library(k k.cu)' 'target_link_libraries(k CUDA::cudart_static)' >CMakeLists.txt
  write_kernel k.cu
  cmake -B build -DCMAKE_CUDA_ARCHITECTURES=80
  cmake --build build
  "$CUDACC" explain k.cu | grep cicc
}

@test "without a toolkit, cudacc run says so and still runs the build" {
  CUDACC_CUDA_PATH=$PWD run -0 "$CUDACC" run echo built
  [[ $output == *"no CUDA toolkit"*built ]]
  CUDACC_CUDA_PATH=$PWD run -1 "$CUDACC" env
}

@test "ptxas gives its own cubin and messages for PTX under any name, and runs once" {
  ln -s "$CUDACC" ptxas
  for release in "$NVCC" "$NVCC121"; do
    need "$release"
    real=$(dirname "$release")/ptxas
    export CUDACC_CUDA_PATH=${release%/bin/nvcc}
    "$release" $LEAN_FLAGS -lineinfo -arch=sm_80 -ptx k.cu -o first.ptx
    "$real" -lineinfo -v --gpu-name sm_80 --opt-level 2 first.ptx -o plain.cubin
    ./ptxas -lineinfo -v --gpu-name sm_80 --opt-level 2 first.ptx -o first.cubin
    for way in "$PWD/ptxas" "$CUDACC $real"; do
      folder=$(mktemp -d)
      cp first.ptx "$folder/tempfile"
      run -0 traced env -C "$folder" $way -lineinfo -v --gpu-name sm_80 --opt-level 2 tempfile -o second
      [[ $output == *"Used "*" registers"* ]]
      [ "$(started)" = 1 ]
      cmp "$folder/second" plain.cubin
    done
    : >opened.cubin
    # shellcheck disable=SC2094 # a JIT compiler reads what it opened beforehand
    { ./ptxas -lineinfo -v --gpu-name sm_80 --opt-level 2 first.ptx -o opened.cubin && cmp - plain.cubin; } <opened.cubin
    [ "$(./ptxas --version)" = "$("$real" --version)" ]
  done
}

@test "ptxas's errors and warnings name the file of this call" {
  printf '.version 8.0\n.target sm_75\n.address_size 64\n.entry k() { .reg .f64 d; add.f64 d, d, d; ret; }\n' >a.ptx
  cp a.ptx b.ptx
  sed 's/ret;/frobnicate;/' a.ptx >c.ptx
  for name in a b c; do
    run ptxas -arch=sm_75 -warn-double-usage "$name.ptx" -o plain.cubin
    plain="$status $output"
    [[ $plain == *"$name.ptx"* ]]
    run "$CUDACC" ptxas -arch=sm_75 -warn-double-usage "$name.ptx" -o k.cubin
    [ "$status $(grep -v '^cudacc: ' <<<"$output")" = "$plain" ]
  done
}

@test "a crash of ptxas on its own is rescued on every call, and bundled" {
  break_tool ptxas "$(crashes_unless '*" -O1 "*')"
  "$NVCC" $LEAN_FLAGS -ptx k.cu
  ptxas -arch=sm_80 -O1 k.ptx -o plain.cubin
  for name in one two; do
    cp k.ptx $name.ptx
    run -0 "$CUDACC" "${BROKEN_NVCC%nvcc}ptxas" -arch=sm_80 $name.ptx -o k.cubin
    [[ $output == *"crashed on $name.ptx"*"rescued with"*"-O1"* ]]
    same_code k.cubin plain.cubin
  done
  run -1 "$CUDACC" bundle replay
}

@test "PTX that ptxas on its own rejects ends with ptxas's message and status" {
  printf '.version 99.0\n.target sm_80\n.entry k() { ret; }\n' >new.ptx
  run -255 "$CUDACC" ptxas -arch=sm_80 new.ptx -o k.cubin
  [[ $output == *"Unsupported .version 99.0"*"cudacc: cause: "* ]]
  run -255 "$CUDACC" ptxas -arch=sm_11 new.ptx -o k.cubin
  [[ $output == *"'sm_11' is not defined"* ]]
}

@test "another compiler runs once as typed, through the host launcher if there is one" {
  need ccache
  mkdir bin
  printf '#!/bin/sh\necho "$*" >>calls\nexec g++ "$@"\n' | tee bin/x86_64-linux-gnu-g++-12 >bin/my-compiler
  chmod +x bin/*
  "$CUDACC" bin/x86_64-linux-gnu-g++-12 -c a.cpp
  "$CUDACC" bin/my-compiler -O1 -c a.cpp
  [ "$(grep a.cpp calls)" = $'-c a.cpp\n-O1 -c a.cpp' ]
  run -1 "$CUDACC" g++ -c missing.cpp
  CUDACC_HOST_LAUNCHER=ccache "$CUDACC" g++ -c a.cpp
  "$CUDACC" ccache g++ -c a.cpp
  [ "$(ccache --print-stats | awk '/^(direct|preprocessed)_cache_hit|^cache_miss/ { n += $2 } END { print n }')" = 2 ]
  CUDACC_HOST_LAUNCHER=no-such-cache run -0 "$CUDACC" g++ -c a.cpp
  [[ $output == *"cannot run no-such-cache"* ]]
  [ "$(counted not-cuda)" = 6 ]
  "$CUDACC" ccache "$NVCC" $LEAN_FLAGS -c k.cu
  "$CUDACC" explain k.cu | grep cicc
  echo 'int NAME;' >b.cpp
  "$CUDACC" "$CUDACC" -DNAME=twice_launched -arch=sm_80 -c b.cpp
  nm b.o | grep twice_launched
  printf '#!/bin/sh\nexec nvcc "$@"\n' >bin/site
  chmod +x bin/site
  "$CUDACC" bin/site -c a.cpp
  [ "$(counted not-cuda)" = 6 ]
}

@test "a wrapper that calls nvcc twice, and --objdir-as-tempdir, are cached whole" {
  printf '#!/bin/sh\nnvcc $LEAN_FLAGS -c k.cu -o k.o && nvcc $LEAN_FLAGS -M k.cu -o k.d\n' >two_calls
  chmod +x two_calls
  "$NVCC" $LEAN_FLAGS -c k.cu -o plain.o
  for call in './two_calls -MD -MF k.d' "$NVCC $LEAN_FLAGS --objdir-as-tempdir"; do
    "$CUDACC" $call -c k.cu -o k.o
    rm k.o
    traced "$CUDACC" $call -c k.cu -o k.o
    [ "$(started)" = 0 ]
    same_code k.o plain.o
  done
}

@test "recache runs every step again, and later calls get that result" {
  printf '#!/bin/sh\nexec g++ $(printenv hidden_flag) "$@"\n' >g++
  chmod +x g++
  echo 'int NAME;' >a.cpp
  hidden_flag=-DNAME=stale "$CUDACC" "$NVCC" -ccbin ./g++ -c a.cpp
  hidden_flag=-DNAME=fresh CUDACC_RECACHE=1 "$CUDACC" "$NVCC" -ccbin ./g++ -c a.cpp
  rm a.o
  "$CUDACC" "$NVCC" -ccbin ./g++ -c a.cpp
  nm a.o | grep fresh
}

@test "host debug information in a new build folder reruns no device step, and names that folder" {
  write_kernel k.cu
  for folder in first second; do
    mkdir $folder
    (cd $folder && traced "$CUDACC" "$NVCC" -g -c "$OLDPWD/k.cu")
  done
  [ "$(started cicc) $(started ptxas)" = "0 0" ]
  cd second
  "$NVCC" -g -c "$OLDPWD/k.cu" -o plain.o
  same_code k.o plain.o
  # -v turns the shortcuts off.
  CUDACC_DISABLE=1 "$CUDACC" "$NVCC" -v -g -c "$OLDPWD/k.cu" -o unhurried.o
  cmp k.o unhurried.o
  readelf --debug-dump=info k.o | grep "DW_AT_comp_dir.*/second$"
}

@test "explain speaks of the compile, blames contents before times, and names base_dir" {
  echo '#include "h.h"' >>k.cu
  echo '__device__ inline float twice(float x) { return 2 * x; }' >h.h
  echo '__global__ void more(float *p) { *p = twice(*p); }' >>k.cu
  "$CUDACC" $LEAN_FLAGS -lineinfo -c k.cu
  echo '// longer' >>h.h
  "$CUDACC" $LEAN_FLAGS -lineinfo -c k.cu
  "$CUDACC" $LEAN_FLAGS -MM k.cu
  "$CUDACC" --version
  [ "$("$CUDACC" explain --json k.cu | jq -r '.outputs + .causes | join(": ")')" = "k.o: h.h changed" ]
  run -0 "$CUDACC" trace
  [[ $output != *a.out* ]]
  for checkout in a b; do
    mkdir $checkout
    cp a.cpp $checkout
    (cd $checkout && "$CUDACC" -c "$PWD/a.cpp")
  done
  "$CUDACC" explain b/a.cpp | grep "CUDACC_BASE_DIR=$PWD,"
}
