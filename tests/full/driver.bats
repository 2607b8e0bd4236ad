#!/usr/bin/env bats
# cudacc as a drop-in for the newest nvcc, whose plan differs.

load ../lib/common
load ../lib/nvcc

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

@test "on XFS a hit shares its blocks with the cache, and the two can then part" {
  need mkfs.xfs filefrag
  [ "$(id -u)" = 0 ] || skip "only root can mount a file system"
  write_kernel k.cu
  echo '__device__ int table[500000] = {1};' >>k.cu
  "$NVCC" -c k.cu -o plain.o
  truncate -s 400M image
  mkfs.xfs -q image
  mkdir xfs
  # shellcheck disable=SC2016 # the inner shell expands it
  CUDACC_DIR=$PWD/xfs/cache unshare -m sh -ec 'mount -o loop image xfs
    for _ in miss hit; do "$CUDACC" -c k.cu -o xfs/k.o; done
    filefrag -v xfs/k.o >extents
    echo edited | dd of=xfs/k.o conv=notrunc status=none
    "$CUDACC" -c k.cu -o xfs/k.o
    "$CUDACC" trace --json >trace
    cp xfs/k.o k.o'
  grep -qE '^ +0: .*shared' extents
  same_code k.o plain.o
  [ "$(jq -r '[.traceEvents[] | select(.cat == "call")][-1].args.outcome' trace)" = hit ]
}
