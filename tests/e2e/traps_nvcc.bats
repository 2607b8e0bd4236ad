#!/usr/bin/env bats
# The ways in which a cache goes wrong that are particular to nvcc.
# shellcheck disable=SC2154,SC2030,SC2031 # `use` sets the variables, anew in each test

load ../lib/common
load ../lib/traps

setup() {
  use nvcc
  write_source <<<'#ifndef VALUE
#define VALUE 1
#endif'
}

# write_host FILE FLAG: a host compiler that adds a flag.
write_host() {
  mkdir -p "$(dirname "$1")"
  printf '#!/bin/sh\nexec "%s" "$@" %s\n' "$(command -v g++)" "$2" >"$1"
  chmod +x "$1"
}

@test "NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS and NVCC_CCBIN" {
  prime -c k.cu
  NVCC_PREPEND_FLAGS=-DVALUE=2 noticed -c k.cu
  NVCC_APPEND_FLAGS=-DVALUE=3 noticed -c k.cu
  write_host host/g++ -DVALUE=4
  NVCC_CCBIN=$PWD/host/g++ noticed -c k.cu
}

@test "the host compiler is replaced, or PATH finds another" {
  write_host host/g++ -DVALUE=2
  prime -c k.cu -ccbin=host/g++
  write_host host/g++ -DVALUE=3
  noticed -c k.cu -ccbin=host/g++
  mkdir early
  PATH=$PWD/early:$PATH
  prime -c k.cu
  write_host early/gcc -DVALUE=4
  noticed -c k.cu
}

@test "PATH finds another ptxas, for a toolkit that has none" {
  linked_toolkit toolkit
  compiler=$PWD/toolkit/bin/nvcc
  mkdir one two
  ln -s "$TOOLKIT/bin/ptxas" two
  mv toolkit/bin/ptxas one
  # shellcheck disable=SC2016 # the wrapper expands it
  wrap_tool two/ptxas 'set -- "$@" -O0'
  PATH=$PWD/one:$PATH prime -c k.cu
  PATH=$PWD/two:$PATH noticed -c k.cu
}

@test "cc1plus or the assembler is replaced" {
  mkdir parts
  flags+=(-Xcompiler -Bparts/)
  prime -c k.cu
  ln -s "$(gcc -print-prog-name=cc1plus)" parts/cc1plus
  wrap_tool parts/cc1plus 'set -- "$@" -O2'
  noticed -c k.cu
  ln -s "$(command -v as)" parts/as
  echo '.section .rodata; .byte 1' >extra.s
  wrap_tool parts/as 'set -- "$@" extra.s'
  noticed -c k.cu
}

@test "cicc, cudafe++, libdevice or nvcc.profile is replaced" {
  linked_toolkit toolkit
  compiler=$PWD/toolkit/bin/nvcc
  prime -c k.cu
  sed 's/^INCLUDES *+= /&-DVALUE=2 /' toolkit/bin/nvcc.profile >profile
  mv profile toolkit/bin/nvcc.profile
  noticed -c k.cu
  # shellcheck disable=SC2016 # the wrapper expands it
  local edit='for word; do case $word in *.ii) sed -i "s/on_device/renamed/" "$word" ;; esac; done'
  wrap_tool toolkit/nvvm/bin/cicc "$edit"
  wrap_tool toolkit/bin/cudafe++ "$edit"
  noticed -c k.cu
  # cicc has libdevice built in, and reads the file only when it is told to.
  wrap_tool toolkit/nvvm/bin/cicc "$edit; cat \"\$NVVMIR_LIBRARY_DIR/libdevice.10.bc\" >/dev/null"
  prime -c k.cu
  rm toolkit/nvvm/libdevice/libdevice.10.bc
  echo other >toolkit/nvvm/libdevice/libdevice.10.bc
  traced "$CUDACC" "$compiler" "${flags[@]}" -c k.cu
  [ "$(started cicc)" -gt 0 ]
}

@test "the host compiler may itself be ccache" {
  need ccache
  mkdir masquerade
  ln -s "$(command -v ccache)" masquerade/gcc
  PATH=$PWD/masquerade:$PATH
  echo '#define VALUE 1' >value.h
  prime -c k.cu -include value.h
  echo '#define VALUE 2' >value.h
  noticed -c k.cu -include value.h
}

@test "one source with no external symbol goes into two objects that link" {
  need "$NVCC121"
  write_lean n.cu <<<'namespace { __global__ void hidden(int *p) { *p = 1; } void *use = (void *)hidden; }'
  for compiler in "$NVCC" "$NVCC121"; do
    [ "$compiler" = "$NVCC" ] || "$compiler" "${flags[@]}" -w -c n.cu ||
      skip "only the newer toolkit was tried, since CUDA 12.1 does not take this system's headers"
    for object in a.o b.o a.o b.o; do
      traced "$CUDACC" "$compiler" "${flags[@]}" -w -dc n.cu -o $object
    done
    [ "$(started)" = 0 ]
    "$CUDACC" "$compiler" -arch=sm_80 -dlink a.o b.o -o linked.o
    cc -r -nostdlib a.o b.o linked.o -o all.o
  done
}

@test "a device link sees its objects and libraries change" {
  write_lean caller.cu <<<'__device__ int value(); __global__ void call(int *p) { *p = value(); }'
  write_lean callee.cu <<<'__device__ int value() { return VALUE; }'
  "$NVCC" "${flags[@]}" -dc caller.cu
  mkdir first second
  "$NVCC" "${flags[@]}" -lib -rdc=true callee.cu -DVALUE=1 -o second/libcallee.a
  prime -dlink caller.o -Lfirst -Lsecond -lcallee
  "$NVCC" "${flags[@]}" -lib -rdc=true callee.cu -DVALUE=2 -o first/libcallee.a
  noticed -dlink caller.o -Lfirst -Lsecond -lcallee
  "$NVCC" "${flags[@]}" -dc caller.cu -Xptxas -O0
  noticed -dlink caller.o -Lfirst -Lsecond -lcallee
}

@test "-arch=native asks the machine every time" {
  linked_toolkit toolkit
  compiler=$PWD/toolkit/bin/nvcc
  read -ra flags <<<"$LEAN_FLAGS"
  rm toolkit/bin/__nvcc_device_query
  # shellcheck disable=SC2016 # the stand-in expands it
  printf '#!/bin/sh\nprintf "$PRETENDED_GPU"\n' >toolkit/bin/__nvcc_device_query
  chmod +x toolkit/bin/__nvcc_device_query
  PRETENDED_GPU=80 agree -c k.cu -arch=native
  cp k.o primed.o
  PRETENDED_GPU=90 noticed -c k.cu -arch=native
  [ "$(counted native-target)" = 2 ]
}

@test "a side output that no table knows still appears every time" {
  for _ in cold again; do
    rm -f listing
    agree -c k.cu -Xcompiler -Wa\\,-al=listing
    rm listing
    "$CUDACC" "$compiler" "${flags[@]}" -c k.cu -Xcompiler -Wa\\,-al=listing
    grep -q on_host listing
  done
  [ "$(counted side-output)" = 4 ]
}

@test "verify reports and evicts a result that a compile does not repeat" {
  linked_toolkit toolkit
  compiler=$PWD/toolkit/bin/nvcc
  # shellcheck disable=SC2016 # no cache could know that the wrapper reads it
  wrap_tool toolkit/bin/ptxas 'set -- "$@" $(printenv hidden_flag)'
  prime -c k.cu
  CUDACC_VERIFY=1 run -0 "$CUDACC" "$compiler" "${flags[@]}" -c k.cu
  [ -z "$output" ]
  export hidden_flag=-O1
  CUDACC_VERIFY=1 run -0 "$CUDACC" "$compiler" "${flags[@]}" -c k.cu
  [[ $output == *"ptxas for sm_80 differs"*"cached k.o differs"* ]]
  noticed -c k.cu
}

@test "verify counts a stale step of a call that is not cached whole" {
  # shellcheck disable=SC2016 # no cache could know that the wrapper reads it
  write_host host/g++ '$(printenv hidden_flag)'
  echo 'int main() { return N; }' >a.cpp
  hidden_flag=-DN=1 "$CUDACC" "$NVCC" -ccbin host/g++ a.cpp
  hidden_flag=-DN=2 CUDACC_VERIFY=1 "$CUDACC" "$NVCC" -ccbin host/g++ a.cpp
  run -2 ./a.out
  run -1 "$CUDACC" stats --check
}

@test "a wrapper that adds LTO or debug information out of sight" {
  [ "$(g++ -dumpversion | cut -d . -f 1)" -ge 9 ] || skip 'needs -flinker-output=nolto-rel, of gcc 9'
  write_lean k.cu <<<'__global__ void k(int *p) { *p = 1; } int main() { return 0; }'
  write_host lto/g++ "-flto -ffat-lto-objects"
  for program in "" "$CUDACC"; do
    ${program:+"$program"} "$NVCC" "${flags[@]}" -ccbin lto/g++ -c k.cu
    lto/g++ -r -flinker-output=nolto-rel k.o -o program
    objcopy -O binary -j .nv_fatbin program "fatbin${program:+.ours}"
  done
  cmp fatbin fatbin.ours
  write_host debug/g++ -g
  for _ in 1 2; do
    sed -i '1i // A line more.' k.cu
    agree -c k.cu -ccbin debug/g++
    [ "$(nm -l k.o | grep ' main')" = "$(nm -l plain.o | grep ' main')" ]
  done
}

@test "the assembler's diagnostics have today's line numbers" {
  write_lean k.cu <<<'void f() { asm("bogus"); }'
  for _ in 1 2; do
    sed -i '1i // A line more.' k.cu
    run ! "$NVCC" "${flags[@]}" -c k.cu
    expected=$output
    run ! "$CUDACC" "${flags[@]}" -c k.cu
    # Newer assemblers begin with the name of gcc's temporary file.
    [ "${output#/*.s: }" = "${expected#/*.s: }" ]
  done
}

@test "variables that nvcc or an MPI wrapper reads" {
  # shellcheck disable=SC2016 # the wrapper expands it
  write_host mpi/g++ '$OMPI_CXXFLAGS'
  prime -c k.cu -ccbin mpi/g++
  OCG_FLAGS=-O0 noticed -c k.cu -ccbin mpi/g++
  OMPI_CXXFLAGS=-DVALUE=2 noticed -c k.cu -ccbin mpi/g++
}

@test "a header named through /proc/self/cwd, or read from standard input" {
  echo '#define VALUE 1' >value.h
  prime -c k.cu -include /proc/self/cwd/value.h
  echo '#define VALUE 2' >value.h
  noticed -c k.cu -include /proc/self/cwd/value.h
  echo 'int value = VALUE;' >host.cpp
  "$CUDACC" -c host.cpp -include /dev/stdin <value.h
  [ -s host.o ]
}

@test "a source's folder is a link that is retargeted to an identical copy" {
  mkdir one two
  write_lean one/k.cu <<<'namespace { __global__ void k(int *p) { *p = 1; } } void *use() { return (void *)k; }'
  cp one/k.cu two
  ln -s one source
  prime -c source/k.cu
  ln -sfn two source
  noticed -c source/k.cu
}
