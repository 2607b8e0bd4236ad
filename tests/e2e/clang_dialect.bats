#!/usr/bin/env bats
# What build systems write for clang, carried out by nvcc.

load ../lib/compilers
load ../lib/projects

setup() {
  isolate
  export CUDACC_BACKEND=nvcc
}

@test "CMake takes a link named clang++ for clang, and builds with nvcc" {
  mkdir links project
  ln -s "$CUDACC" links/clang++
  cp "$ROOT"/examples/src/{fill.cu,vector.h} project
  printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(p CUDA)' \
    'add_library(fill SHARED fill.cu)' >project/CMakeLists.txt
  run -0 cmake -S project -B build -DCMAKE_CUDA_COMPILER="$PWD/links/clang++"
  [[ $output == *'identification is Clang'* ]]
  cmake --build build
  grep -aq '\.text\._Z.*fill' build/libfill.so
  "$CUDACC" explain --json fill.cu | jq -e 'any(.steps[]; .tool == "cicc")'
}

@test "Bazel's flags keep their meaning" {
  write_lean k.cu <<'EOT'
constexpr long sum(long n) { long s = 0; for (long i = 0; i < n; i++) s += i % 7; return s; }
constexpr int depth(int n) { return n ? 1 + depth(n - 1) : 0; }
constexpr long value = sum(300000) + depth(600);
__global__ void k(long *p) { *p = value; }
EOT
  export NVCC_APPEND_FLAGS=$LEAN_FLAGS
  local flags=(-x cuda --cuda-gpu-arch=sm_80 -no-canonical-prefixes "--target=$(uname -m)-unknown-linux-gnu"
    -fbracket-depth=1024 -fconstexpr-steps=9000000 -fconstexpr-depth=700 -g -fdebug-compilation-dir=/elsewhere)
  run -0 "$CUDACC" "${flags[@]}" -c k.cu
  [ "$output" = '' ]
  readelf --debug-dump=info k.o | grep 'DW_AT_comp_dir.*: /elsewhere$'
  run -1 "$CUDACC" "${flags[@]}" --target=riscv64-linux-gnu -c k.cu
  [[ $output == "cudacc: nvcc cannot take '--target=riscv64-linux-gnu'"* ]]
}

@test "explain says that a launcher ignores the backend setting" {
  write_lean k.cu <<<'__global__ void k() {}'
  export NVCC_APPEND_FLAGS=$LEAN_FLAGS
  CUDACC_BACKEND=clang "$CUDACC" "$NVCC" -ptx k.cu
  "$CUDACC" explain | grep "Backend: *$NVCC, not clang: a launcher ignores CUDACC_BACKEND"
  for backend in nvcc "$NVCC" auto; do
    CUDACC_BACKEND=$backend "$CUDACC" "$NVCC" -ptx k.cu
    "$CUDACC" explain --json | jq -e '.outcome == "hit" and .ignored_backend == null'
  done
}
