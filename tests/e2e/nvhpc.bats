#!/usr/bin/env bats
# nvc++: the real one if it is on PATH, else a stand-in.

load ../lib/compilers

setup() {
  isolate
  command -v nvc++ >/dev/null || PATH=$(dirname "$STAND_IN"):$PATH
  export CUDACC_FALLBACK=off
  echo '#include "value.h"
int value() { return VALUE; }' >v.cpp
  echo '#define VALUE 1' >value.h
}

use_stand_in() {
  PATH=$(dirname "$STAND_IN"):$PATH
}

@test "calls with an explicit target are cached whole" {
  local mode
  for mode in '-stdpar -gpu=cc80,mem:managed' '-acc -gpu=cc80' '-mp=gpu -gpu=cc80' \
    '-acc -ta=tesla:cc70' -acc=multicore -stdpar=multicore; do
    # shellcheck disable=SC2086
    set -- nvc++ $mode -MD -c v.cpp -o out.o
    "$CUDACC" "$@"
    mv out.o first.o
    rm out.d
    traced "$CUDACC" "$@"
    [ "$(started)" = 0 ]
    cmp first.o out.o
    grep -q '^out.o *:' out.d
  done
  echo '#define VALUE 2' >value.h
  "$CUDACC" "$@"
  run ! cmp first.o out.o
}

@test "calls that depend on this machine's GPU are not cached" {
  local mode count=0
  for mode in -acc -acc=multicore,gpu -acc=noautopar '-stdpar -gpu=cc80' '-stdpar=multicore,gpu -gpu=cc80' \
    '-mp=gpu -gpu=ccnative' -mp=noautopar,gpu '-mp -target=gpu' -ta=tesla -ta=tesla:managed -Mcuda \
    -Mcuda=rdc '-acc -gpu=cc80 -ta=tesla:ccnative'; do
    # shellcheck disable=SC2086
    "$CUDACC" nvc++ $mode -c v.cpp
    count=$((count + 1))
    [ "$(counted native-target)" = $count ]
  done
}

@test "a macro of the time is not cached, even when the compiler reads no clock that can be seen" {
  use_stand_in
  # With this, the stand-in's g++ never asks for the local time.
  export SOURCE_DATE_EPOCH=86400
  echo '#define VALUE __DATE__[5]' >value.h
  "$CUDACC" nvc++ -c v.cpp
  [ "$(counted time-macro)" = 1 ]
  : >value.h
  "$CUDACC" nvc++ '-DVALUE=__TIME__[0]' -c v.cpp
  [ "$(counted time-macro)" = 2 ]
}

@test "another localrc, toolkit or user's rc file is a miss" {
  use_stand_in
  mkdir other
  touch other/.mynvrc
  local setting
  "$CUDACC" nvc++ -c v.cpp
  for setting in GCCLOCALRC=localrc NVLOCALRC=localrc "CUDA_HOME=$PWD" "HOME=$PWD/other"; do
    traced env "$setting" "$CUDACC" nvc++ -c v.cpp
    [ "$(started nvc++)" = 1 ]
  done
}

@test "the flags that CMake gives it are translated" {
  export CUDACC_BACKEND=nvcc
  echo 'int main() {}' >>v.cpp
  "$CUDACC" -O2 -s --c++17 --gnu_extensions -c v.cpp
  nm v.o | grep -q main
  "$CUDACC" -O2 -s --c++17 --gnu_extensions v.o -o program
  ./program
  [[ $(nm program 2>&1) == *'no symbols' ]]
}

@test "nvcc's flags build with it, and every build warns of __CUDA_ARCH__" {
  export CUDACC_BACKEND=nvc++
  write_kernel k.cu
  echo 'int main() {}' >>k.cu
  set -- -arch=sm_80 -O2 -lineinfo -std=c++17 --expt-relaxed-constexpr -Xcompiler -fPIC -MD -c k.cu
  run -0 "$CUDACC" "$@"
  [[ $output == 'cudacc: warning: k.cu is compiled by nvc++'*__CUDA_ARCH__* && ${#lines[@]} = 1 ]]
  local first=$output
  run -0 traced "$CUDACC" "$@"
  [ "$output" = "$first" ]
  [ "$(started)" = 0 ]
  "$CUDACC" -arch=sm_80 k.o -o program
  ./program
}

@test "its flags build with nvcc and with clang" {
  need clang++-22
  write_kernel k.cpp
  echo 'int main() {}' >>k.cpp
  local backend
  for backend in nvcc clang; do
    CUDACC_BACKEND=$backend "$CUDACC" -cuda -gpu=cc80,lineinfo -fast -Minfo=accel k.cpp -o program
    grep -aq '\.text\._Z5scalePf' program
    ./program
  done
}

@test "an unknown switch is nvc++'s to report" {
  run -1 "$CUDACC" nvc++ --cuda -c v.cpp
  [ "$output" = 'nvc++-Error-Unknown switch: --cuda' ]
}

@test "each recorded banner is understood" {
  use_stand_in
  ln -s "$STAND_IN" compiler
  local banner
  for banner in 'nvc++ 20.9-0 LLVM 64-bit target on x86-64 Linux -tp haswell' \
    'nvc++ 21.3-0 linuxpower target on Linuxpower' \
    'pgc++ (aka nvc++) 21.7-0 64-bit target on x86-64 Linux -tp haswell'; do
    NVHPC_STAND_IN_BANNER=$banner run -0 "$CUDACC" translate --to ./compiler -- -c k.cu
    [[ $output == './compiler -cuda '* ]]
  done
  printf '#!/bin/sh\necho "nvc 1.17.2 (Using LLVM 19)"\n' >vhdl
  chmod +x vhdl
  run -1 "$CUDACC" translate --to ./vhdl -- -c k.cu
}

@test "every switch that a translation makes is one that nvc++ is known to take" {
  use_stand_in
  export CUDACC_BACKEND=nvc++ NVHPC_STAND_IN_FAIL=U2
  run -2 "$CUDACC" -arch=sm_90a -dc -g -G -w --use_fast_math -fmad=false -maxrregcount=64 -res-usage \
    -Xptxas -dlcm=cg,-O2 --default-stream per-thread -ftemplate-depth 99 --diag-suppress 177 \
    -Werror all-warnings -ccbin g++ -Xcompiler -fopenmp,-fPIC,-Wextra -isystem . -include value.h v.cpp
  [[ $output == *'no storage class'* ]]
}
