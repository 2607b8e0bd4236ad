#!/usr/bin/env bats
# cudacc as a drop-in for the newest nvcc, whose plan differs.

load ../e2e/common
load ../e2e/nvcc

NEWEST=$TOOLCHAINS/wheels-newest/nvidia/cu13/bin/nvcc

@test "every kind of output is that of the newest nvcc" {
  need "$NEWEST"
  write_lean() { cat >"$1"; }
  LEAN_FLAGS='' NVCC=$NEWEST check_output_kinds
}

@test "the option table has all that the newest nvcc lists" {
  need "$NEWEST"
  NVCC_HELP=$("$NEWEST" --help) "$BUILD/gcc/tests/unit/nvcc_arguments"
}

@test "a step that passes a minute is named" {
  linked_toolkit toolkit
  wrap_tool toolkit/bin/ptxas 'sleep 62'
  write_kernel k.cu
  run -0 "$CUDACC" "$PWD/toolkit/bin/nvcc" -cubin -arch=sm_80 k.cu
  [ "$output" = "cudacc: ptxas for sm_80 is still running after a minute, on k.cu" ]
}
