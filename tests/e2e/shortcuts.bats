#!/usr/bin/env bats
# Rebuilding only what an edit can affect, and running steps side by side.

load ../lib/common

setup() {
  isolate
  export NVCC_APPEND_FLAGS=$LEAN_FLAGS
}

# edit TEXT: writes k.cu.
edit() {
  write_lean k.cu <<<"$1"
}

# builds ARGS...: traced, to the very object and diagnostics of nvcc --keep.
builds() {
  mkdir -p kept
  "$NVCC" -c k.cu "$@" --keep --keep-dir kept -o plain.o 2>plain.err
  traced "$CUDACC" "$NVCC" -c k.cu "$@" 2>k.err
  cmp k.o plain.o
  cmp k.err plain.err
}

# How many host compiles, as opposed to preprocessing passes, the last build ran.
host_compiles() {
  grep -c 'cc1plus".*cudafe1\.cpp' "$BATS_TEST_TMPDIR/started" || true
}

@test "a kernel edit or a ptxas flag skips the host compile" {
  need "$NVCC121"
  for NVCC in "$NVCC" "$NVCC121"; do
    for flags in -O0 "-O2 -rdc=true"; do
      read -ra words <<<"$flags"
      edit $'__global__ void k(int *p) { *p = 1; }\nint host(int x) { return x ? 3 : x; }'
      builds "${words[@]}"
      [ "$(host_compiles)" = 1 ]
      edit $'__global__ void k(int *p) {\n*p = 2;\np[1] = 3;\n}\n\n\nint host(int x) { return x ? 3 : x; }'
      builds "${words[@]}"
      edit $'__global__ void k(int *p) {\n*p = 4;\n\np[1] = 3;\np[2] = 5;\n}\nint host(int x) { return x ? 3 : x; }'
      builds "${words[@]}"
      [ "$(host_compiles) $(started cicc)" = "0 1" ]
      builds "${words[@]}" -Xptxas -O1
      [ "$(host_compiles) $(started cicc)" = "0 0" ]
    done
  done
}

@test "device code inside device code does not keep the host compile from being skipped" {
  local nested='__device__ int f() { struct Local { __device__ int g() { return 1; } }; return Local().g(); }'
  edit "$nested __global__ void k(int *p) { *p = f(); }"
  builds
  edit "$nested __global__ void k(int *p) { *p = f() + 1; }"
  builds
  [ "$(host_compiles)" = 0 ]
}

@test "the host side is compiled again when it can see the edit" {
  local kernel='__global__ void k(int *p) { *p = 1; }'
  for host in 'int line() { return __builtin_LINE(); }' \
    $'const char *text() { return R"(\n#if 0\nMARK\n#endif\n)"; }' \
    'int sign(int a, unsigned b) { return a < b; }'; do
    edit "$kernel"$'\n'"$host"
    builds -Xcompiler -Wsign-compare
    edit "$kernel"$'\n\n'"${host/MARK/edited}"
    builds -Xcompiler -Wsign-compare
  done
}

@test "late binding has an off switch, and is not used with debug information" {
  edit '__global__ void k(int *p) { *p = 1; }'
  CUDACC_LATE_BINDING=0 builds
  run ! grep -q '"assembler"' "$BATS_TEST_TMPDIR/started"
  traced "$CUDACC" -g -c k.cu
  run ! grep -q '"assembler"' "$BATS_TEST_TMPDIR/started"
}

@test "host and device passes that begin with different symbols still get one module id" {
  edit $'#ifdef __CUDA_ARCH__\n__device__ int device_first() { return 1; }\n#endif
namespace { __global__ void hidden(int *p) { *p = 1; } } void *use() { return (void *)hidden; }'
  linked_toolkit toolkit
  wrap_tool toolkit/bin/cudafe++ 'sleep 1'
  NVCC=$PWD/toolkit/bin/nvcc
  builds -rdc=true -t 2
  grep -q '/cicc",.*gen_module_id_file' "$BATS_TEST_TMPDIR/started"
  traced "$CUDACC" "$NVCC" -c k.cu -rdc=true
  [ "$(started)" = 0 ]
}

@test "cicc need not wait for cudafe++, and still runs once" {
  edit '__global__ void k(int *p) { *p = 1; } namespace { __device__ int hidden; } void *use = &hidden;'
  linked_toolkit toolkit
  wrap_tool toolkit/bin/cudafe++ 'sleep 1'
  NVCC=$PWD/toolkit/bin/nvcc builds -rdc=true -t 2
  [ "$(started cicc)" = 1 ]
  grep -q '/cicc",.*gen_module_id_file' "$BATS_TEST_TMPDIR/started"
  "$CUDACC" stats --json | jq -e '.steps["device-compile"] | .ran == 1 and .hit == 0'
}

# How many times the last build ran cicc in full, and as a probe.
device_compiles() {
  grep '/cicc",' "$BATS_TEST_TMPDIR/started" | awk '/"-lto"/ { probes++; next } { full++ }
    END { print full + 0, probes + 0 }'
}

# device_work PATTERN: the last build's full cicc runs, probes and ptxas runs.
device_work() {
  local found
  found="$(device_compiles) $(started ptxas)"
  echo "$NVCC: wanted $1, found $found"
  [[ $found =~ ^$1$ ]]
}

check_cutoff() {
  local kernel='__global__ void k(int *p) { int idle; *p = 1; }'
  edit "$kernel"
  builds
  device_work "1 0 1"
  edit $'// moved\nint declared();\n'"$kernel"
  builds
  device_work "0 4 0"
  grep -q idle k.err
  edit "$kernel"$'\nint host() { return 7; }'
  builds
  device_work "0 2 0"
  edit "${kernel/void/void __launch_bounds__(64)}"
  builds
  device_work "1 1 1"
  edit '__global__ void k(int *p, int n) { while (n-- > 0) p[n] = n; }'
  builds
  edit '__global__ void k(int *p, int n) { if (n < 1) __builtin_unreachable(); while (n-- > 0) p[n] = n; }'
  builds
  # Whether the PTX differs, and so whether ptxas runs, depends on the release.
  device_work "1 1 [01]"
  edit "$kernel int host() { return 8; }"
  CUDACC_DEVICE_IR_CUTOFF=0 builds
  device_work "1 0 0"
}

@test "an edit that device code cannot see keeps its PTX, with this compile's stubs and warnings" {
  export CUDACC_DEVICE_IR_CUTOFF_RATIO=0
  check_cutoff
}

@test "a type that only host code uses may change, but not one that device code does" {
  export CUDACC_DEVICE_IR_CUTOFF_RATIO=0
  local code=$'\nint host(Host *h) { return h->x; }\n__global__ void k(Device *d) { d->x = 1; }'
  edit "struct Host { int x; }; struct Device { int x; }; $code"
  builds
  edit "struct Host { int added, x; }; struct Device { int x; }; $code"
  builds
  device_work "0 3 0"
  edit "struct Host { int added, x; }; struct Device { int added, x; }; $code"
  builds
  device_work "1 1 1"
}

@test "with line information, the PTX is kept unless device code has moved" {
  export CUDACC_DEVICE_IR_CUTOFF_RATIO=0
  local kernel='__global__ void k(int *p) { int local[2] = {*p}; asm("exit;"); *p = local[p[1]]; }'
  echo 'int one();' >host.h
  edit $'#include "host.h"\n'"$kernel"
  builds -lineinfo
  echo 'int two();' >>host.h
  builds -lineinfo
  [[ $(device_compiles) == '0 '* ]]
  edit $'#include "host.h"\n\n'"$kernel"
  builds -lineinfo
  [[ $(device_compiles) == '1 '* ]]
}

@test "the tools ask for huge pages, unless that is turned off" {
  edit '__global__ void k(int *p) { *p = 1; }'
  "$NVCC" -ptx k.cu -o plain.ptx
  for setting in on off; do
    CUDACC_DIR=$PWD/$setting CUDACC_HUGE_PAGES=$setting strace -fqq -e trace=madvise -o $setting.log \
      "$CUDACC" -ptx k.cu
    cmp k.ptx plain.ptx
  done
  grep -q MADV_HUGEPAGE on.log
  run ! grep -q MADV_HUGEPAGE off.log
}

# runs_at_once COUNT THREADS [COMMAND PREFIX...]: of three cicc steps, just that many run together.
runs_at_once() {
  rm -rf "$CUDACC_DIR" running.log
  AWAITED=$1 "${@:3}" "$CUDACC" "$PWD/toolkit/bin/nvcc" -fatbin k.cu -t "$2" \
    -gencode arch=compute_80,code=sm_80 -gencode arch=compute_86,code=sm_86 \
    -gencode arch=compute_90,code=sm_90
  [ "$(awk '{ now += $1; if (now > most) most = now } END { print most }' running.log)" = "$1" ]
}

# make says so on stderr if it does not get all its tokens back.
under_make() {
  printf 'all:\n\t+@%s\n' "${*@Q}" | make -j2 -f - 2>make.err
}

@test "steps run side by side as far as --threads and the jobserver allow" {
  edit '__global__ void k(int *p) { *p = 1; }'
  linked_toolkit toolkit
  # shellcheck disable=SC2016 # the wrapper expands it
  wrap_tool toolkit/nvvm/bin/cicc 'echo 1 >>running.log
    for _ in $(seq 200); do [ "$(grep -c ^1 running.log)" -lt "$AWAITED" ] || break; sleep 0.1; done
    sleep 0.5; echo -1 >>running.log'
  runs_at_once 1 1
  runs_at_once 3 3
  runs_at_once 2 3 under_make
  [ ! -s make.err ]
  mkfifo tokens
  exec 9<>tokens
  printf + >&9
  runs_at_once 2 3 env MAKEFLAGS="-j2 --jobserver-auth=fifo:$PWD/tokens"
  read -r -N 1 -t 1 -u 9 token
  [ "$token" = + ]
}

@test "with line information, new times for the same text are written into the cached result" {
  isolate "$BATS_TEST_TMPDIR/times"
  unset NVCC_APPEND_FLAGS
  mkdir other
  echo '__device__ inline float twice(float x) { return 2 * x; }' >h.h
  echo '__device__ inline float three(float x) { return 3 * x; }' >other/oh.h
  write_lean k.cu <<<$'#include "h.h"\n#include "other/oh.h"\n__global__ void k(float *p) { *p = twice(three(*p)); }'
  while read -r hits release flags; do
    need "$release"
    read -ra command <<<"$release $LEAN_FLAGS -lineinfo $flags k.cu"
    touch -d 2020-01-01 k.cu h.h
    touch -d "2020-01-0$((hits + 1))" other/oh.h
    "$CUDACC" "${command[@]}" -o k.o
    touch -d 2021-01-01 k.cu h.h
    touch -d 2022-01-01 other/oh.h
    traced "$CUDACC" "${command[@]}" -o k.o
    [ "$hits" = 0 ] || [ "$(started)" = 0 ]
    CUDACC_DISABLE=1 "$CUDACC" "${command[@]}" -o fresh.o
    cmp k.o fresh.o
  done <<CASES
1 $NVCC -c -g -gencode arch=compute_80,code=sm_80 -gencode arch=compute_100,code=sm_100
1 $NVCC121 -cubin -arch=sm_80
0 $NVCC -c -arch=sm_80 -Xfatbin -compress-all
0 $NVCC -cubin -arch=sm_90
CASES
}
