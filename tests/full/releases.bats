#!/usr/bin/env bats
# The shortcuts on releases of CUDA that they must first prove themselves on.

load ../lib/common
load ../lib/edits

teardown() {
  "$CUDACC" clean
}

# edited TOP FACTOR HOST ARGS...
edited() {
  printf '%s\n#include <map>\n__global__ void k(int *p) { *p = %s; }\nint host() { return %s; }\n' "$1" "$2" "$3" >k.cu
  matches_nvcc k.cu -O2 "${@:4}"
}

check_shortcuts() {
  NVCC=$1
  need "$NVCC"
  for factor in 1 2 3; do edited '' $factor 1 "${@:2}"; done
  [ "$(origins front-end) $(origins device-compile) $(origins host-compile)" = 'ran_from_snapshot ran_from_snapshot hit' ]
  for top in '// one' $'\n\n'; do edited "$top"$'\n' 3 1 "${@:2}"; done
  [ "$(origins device-compile)" = same_tokens ]
  for host in 2 3 4 5 6; do
    CUDACC_DEVICE_IR_CUTOFF_RATIO=0 edited '' 3 $host "${@:2}"
    await_headers
  done
  [ "$(origins device-compile) $(origins host-compile)" = 'same_ir ran_with_precompiled_header' ]
}

@test "CUDA 13.2" {
  check_shortcuts "$TOOLCHAINS/cuda132/bin/nvcc"
}

@test "the newest CUDA" {
  check_shortcuts "$TOOLCHAINS/wheels-newest/nvidia/cu13/bin/nvcc"
}
