#!/usr/bin/env bats
# Tile code, which CUDA 13.3 added, and the options that every later nvcc passes because of it.

load ../lib/workers

TILE_TOOLKIT=$TOOLCHAINS/wheels-tile/nvidia/cu13

setup() {
  isolate
  need "$TILE_TOOLKIT/bin/tileiras"
  export CUDACC_CUDA_PATH=$TILE_TOOLKIT CUDACC_DISTRIBUTE_MIN_SECONDS=0 CUDACC_FALLBACK=off
  export NVCC=$TILE_TOOLKIT/bin/nvcc NVCC_PREPEND_FLAGS='-std=c++20 -arch=sm_100'
  cat >k.cu <<'END'
#include <cuda_tile.h>
namespace ct = cuda::tiles;
__tile_global__ void wave(float *p)
{
    auto at = p + ct::iota<ct::tile<int, ct::shape<8>>>();
    ct::store(at, ct::sin(ct::load(at)) * 2.f);
}
__global__ void fill(int *p) { *p = 1; }
END
}

# same_and_cached OUTPUT ARGUMENT...
same_and_cached() {
  local output=$1
  shift
  "$NVCC" "$@" k.cu
  mv "$output" plain
  "$CUDACC" "$@" k.cu
  if [[ $output == *.o ]]; then same_code "$output" plain; else cmp "$output" plain; fi
  mv "$output" first
  traced "$CUDACC" "$@" k.cu
  [ "$(started)" = 0 ]
  cmp "$output" first
}

@test "objects with tile code are nvcc's, and are cached" {
  same_and_cached k.o -c --enable-tile
  sed -i 's/2\.f/3.f/' k.cu
  same_and_cached k.o -c --enable-tile -gencode arch=compute_75,code=sm_75
  same_and_cached k.o -c --tile-only
}

@test "tile code alone is nvcc's, and is cached" {
  same_and_cached k.tilebc --enable-tile --tilebc
  same_and_cached k.tile.cubin --enable-tile --tilecubin
  same_and_cached k.tile.fatbin --enable-tile --tilefatbin
}

@test "line tables of tile code follow the source's time" {
  same_and_cached k.tile.cubin --enable-tile --tilecubin -lineinfo
  touch -d yesterday k.cu
  same_and_cached k.tile.cubin --enable-tile --tilecubin -lineinfo
}

@test "another checkout gets tile code with its own path" {
  export CUDACC_BASE_DIR=$PWD
  mkdir one two
  cp k.cu one
  cp k.cu two
  (cd one && "$CUDACC" --enable-tile --tilebc k.cu)
  cd two
  same_and_cached k.tilebc --enable-tile --tilebc
}

@test "cicc, ptxas and tileiras all run on a worker" {
  start_distccd "$TILE_TOOLKIT"
  export CUDACC_DISTRIBUTE=distcc DISTCC_HOSTS=127.0.0.1:$PORT/2
  same_as_local -c --enable-tile "$PWD/k.cu"
  [[ $(device_tools_started) == 0 && $(started tileiras) == 0 ]]
  write_kernel simt.cu
  same_as_local -cubin simt.cu
  [ "$(device_tools_started)" = 0 ]
}
