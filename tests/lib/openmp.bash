# shellcheck shell=bash
# OpenMP offloading on clang 19, whose libraries are unpacked since Debian's releases of them conflict.

load "$ROOT/tests/lib/failures"

OPENMP=$TOOLCHAINS/openmp19/usr/lib/llvm-19

# offload ARGS...: compiles, for the architecture in $SM.
offload() {
  need clang++-19 "$OPENMP/bin/llvm-omp-device-info"
  "$CUDACC" clang++-19 -fopenmp "--offload-arch=sm_$SM" -O2 -idirafter "$OPENMP/lib/clang/19/include" \
    "--libomptarget-nvptx-bc-path=$OPENMP/lib" "$@"
}

link_offload() {
  "$CUDACC" clang++-19 -fopenmp "--offload-arch=sm_$SM" "-L$OPENMP/lib" "-Wl,-rpath,$OPENMP/lib" "$@"
}

# Makes the programs `fresh`, `cached`, `renewed` (from a new file, with only its device pass changed)
# and `rescued`.
build_offload_programs() {
  # This release of the OpenMP library cannot load the cubins of CUDA 13.
  need "$NVCC121"
  local NVCC=$NVCC121
  CUDACC_CUDA_PATH=$(toolkit_of "$NVCC")
  export CUDACC_CUDA_PATH
  cp "$ROOT/tests/cases/sources/offload.cpp" k.cpp
  offload -c k.cpp -o fresh.o
  offload -c k.cpp -o cached.o
  [ "$("$CUDACC" explain --json | jq -r .outcome)" = hit ]
  cp k.cpp new && mv new k.cpp
  offload -c k.cpp -Xarch_device -DUNUSED -o renewed.o

  break_tool ptxas "$(crashes_unless '*" -O1 "*')"
  offload -c k.cpp "--ptxas-path=${BROKEN_NVCC%nvcc}ptxas" -o rescued.o 2>notice
  grep '^cudacc: rescued with .*-O1' notice
  local program
  for program in fresh cached renewed rescued; do
    link_offload $program.o -o $program
  done
}
