#!/usr/bin/env bats
# OpenMP offloading is linked, cached and rescued. tests/gpu runs the same programs on a GPU.

load ../lib/common
load ../lib/openmp

@test "each program holds the kernel that its host code asks for, and runs without a GPU" {
  SM=80 build_offload_programs
  for program in fresh cached renewed rescued; do
    [ "$(OMP_TARGET_OFFLOAD=disabled ./$program)" = '499500 on the host' ]
    grep -aqF ".text.$(nm $program | grep -om1 '__omp_offloading_.*_main_l[0-9]*')" $program
  done
}

@test "the link takes nvlink from the chosen toolkit, and not from PATH" {
  SM=80 build_offload_programs
  mkdir other
  printf '#!/bin/sh\nexit 1\n' >other/nvlink
  chmod +x other/nvlink
  local disabled
  for disabled in 0 1; do
    PATH=$PWD/other:$PATH CUDACC_DISABLE=$disabled SM=80 link_offload fresh.o -o program
    cmp program fresh
  done
}
