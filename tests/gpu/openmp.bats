#!/usr/bin/env bats
# OpenMP's target regions run on the GPU, however they were built.

load ../lib/common
load ../lib/openmp

@test "fresh, cached and rescued programs run on the device" {
  nvidia-smi -L >/dev/null 2>&1 || skip "needs a GPU"
  SM=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader | head -n 1 | tr -d .) \
    build_offload_programs
  for program in fresh cached renewed rescued; do
    [ "$(OMP_TARGET_OFFLOAD=mandatory ./$program)" = '499500 on the device' ]
  done
}
