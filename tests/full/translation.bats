#!/usr/bin/env bats
# Every clang with every toolkit, from nvcc's flags.

load ../lib/compilers
load ../lib/projects

# check_pair CLANG NVCC CMAKE
check_pair() {
  use_pair "$1" "$2"
  check_libraries
  mkdir with-cmake with-make
  (cd with-cmake && check_cmake "$3" Ninja compiler "$2")
  (cd with-make && check_make "$2")
}

@test "clang 22, CUDA 13.0" { check_pair clang++-22 "$NVCC" "$CMAKE4"; }
@test "clang 22, CUDA 12.1" { check_pair clang++-22 "$NVCC121" cmake; }
@test "clang 19, CUDA 13.0" { check_pair clang++-19 "$NVCC" cmake; }
@test "clang 19, CUDA 12.1" { check_pair clang++-19 "$NVCC121" cmake; }
@test "clang 18, CUDA 13.0" { check_pair "$CLANG18" "$NVCC" "$CMAKE4"; }
@test "clang 18, CUDA 12.1" { check_pair "$CLANG18" "$NVCC121" cmake; }

@test "clang 22 with the toolkit from pip" {
  use_pair clang++-22 "$TOOLCHAINS/wheels-newest/nvidia/cu13/bin/nvcc"
  CUDACC_CUDA_PATH=$TOOLCHAINS/wheels-newest check_libraries
}

@test "clang 18 in its own dialect, with CUDA 13.0" {
  need "$CLANG18"
  write_kernel k.cu
  CUDACC_FALLBACK=off "$CUDACC" "$CLANG18" --offload-arch=sm_80 -c k.cu
  [ "$(images k.o)" = 'elf:80 ptx:80' ]
}

@test "a CMake build that was configured for clang goes on with nvcc" {
  need "$CMAKE4"
  mkdir links project
  ln -s "$CUDACC" links/clang++
  write_kernel project/k.cu
  printf 'cmake_minimum_required(VERSION 3.18)\nproject(p CUDA)\nadd_library(k k.cu)\n' \
    >project/CMakeLists.txt
  need clang++-22
  CUDACC_BACKEND=clang++-22 "$CMAKE4" -S project -B build -DCMAKE_CUDA_COMPILER="$PWD/links/clang++" \
    -DCMAKE_CUDA_ARCHITECTURES=80
  CUDACC_BACKEND=nvcc traced "$CMAKE4" --build build
  [ "$(started cicc)" = 1 ]
}

@test "CMake takes cudacc for nvcc while nvc++ works" {
  command -v nvc++ >/dev/null || PATH=$(dirname "$STAND_IN"):$PATH
  export CUDACC_BACKEND=nvc++ CUDACC_FALLBACK=off
  write_kernel k.cu
  echo 'int main() {}' >>k.cu
  printf 'cmake_minimum_required(VERSION 3.18)\nproject(p CUDA)\nadd_executable(k k.cu)\n' >CMakeLists.txt
  run -0 cmake -B build -DCMAKE_CUDA_COMPILER="$CUDACC"
  [[ $output == *'identification is NVIDIA 13.0'* ]]
  cmake --build build
  build/k
}
