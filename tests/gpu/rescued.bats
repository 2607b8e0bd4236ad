#!/usr/bin/env bats
# Programs that only a rescue could build compute the right values.
#
# To build on one machine and run on another, set RESCUED_PROGRAMS to a folder: the programs are
# then built for sm_90 and left there, and each prints "right" when it runs.
# shellcheck disable=SC2086 # commands with their flags

load ../lib/failures

setup() {
  isolate
  if [ -n "${RESCUED_PROGRAMS:-}" ]; then
    ARCH=sm_90
  elif nvidia-smi -L >/dev/null 2>&1; then
    ARCH=sm_$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader | head -n 1 | tr -d .)
  else
    skip "needs a GPU"
  fi
  name_toolchains "$ARCH"
  export CUDACC_FALLBACK=flags
}

# rescued PROGRAM NOTICE LINKER COMPILER...
rescued() {
  need "$3" "$4"
  run -0 "$CUDACC" "${@:4}" -c "$BATS_TEST_DIRNAME/rescued/$1.cu" -o program.o
  [[ $output == *"cudacc: rescued with $2"* ]]
  "$3" -arch="$ARCH" -cudart static program.o -o program
  if [ -n "${RESCUED_PROGRAMS:-}" ]; then
    cp program "$RESCUED_PROGRAMS/$BATS_TEST_NUMBER-$1"
    skip "built, but not run"
  fi
  run -0 ./program
  [ "$output" = right ]
}

# rung TOOL LEVEL
rung() {
  break_tool "$1" "$(crashes_unless "*' $2 '*")"
  rescued arithmetic "-X$1 $2" "$NVCC" "$BROKEN_NVCC" -arch="$ARCH"
}

@test "ptxas at -O2" {
  rung ptxas -O2
}

@test "ptxas at -O1" {
  rung ptxas -O1
}

@test "ptxas at -O0" {
  rung ptxas -O0
}

@test "cicc at -O1" {
  rung cicc -O1
}

@test "cicc at -O0" {
  rung cicc -O0
}

@test "nvcc 12.1 without source in PTX" {
  rescued nvcc121-cicc-segv-source-in-ptx --source-in-ptx "$NVCC121" \
    "$NVCC121" -arch="$ARCH" -lineinfo --source-in-ptx
}

@test "nvcc 13.2 with clusters" {
  [ "$ARCH" = sm_90 ] || skip "needs an sm_90 GPU"
  rescued nvcc132-cicc-segv-cluster "-Xcicc -O1" "$NVCC" "$NVCC132" -arch=sm_90
}

@test "a ptxas that takes too long" {
  CUDACC_STEP_TIMEOUT=30 rescued nvcc130-ptxas-slow "-Xptxas -O" "$NVCC" "$NVCC" -arch="$ARCH"
}

@test "clang 18 with a dead alloca" {
  rescued clang18-stacksave -O1 "$NVCC121" $CLANG18
}

@test "clang 22 with an abstract class" {
  rescued clang22-pure-virtual -O1 "$NVCC121" $CLANG22
}

@test "clang 22 with an atomic on a parameter" {
  rescued clang22-atomic-on-param -O0 "$NVCC121" $CLANG22 -O2
}

@test "clang 22 with an older ptxas" {
  need "$NVCC121"
  rescued mismatch-ptx-version --cuda-feature=+ptx81 "$NVCC" clang++-22 --cuda-path="$CUDA130" \
    --ptxas-path="$CUDA121/bin/ptxas" --cuda-gpu-arch="$ARCH" -Wno-unknown-cuda-version -O2
}

@test "nvcc in place of clang" {
  CUDACC_FALLBACK=compilers rescued clang22-builtin-sin "another compiler" "$NVCC121" $CLANG22 -O2
}

@test "clang in place of nvcc" {
  CUDACC_FALLBACK=compilers rescued nvcc130-cicc-global-cycle "another compiler" "$NVCC" \
    "$NVCC" -arch="$ARCH"
}

@test "another compiler for a dynamic alloca" {
  CUDACC_FALLBACK=compilers rescued clang19-dynamic-alloca-bad-ptx "another compiler" "$NVCC121" \
    $CLANG19 -O2
}

@test "another compiler for a static variable" {
  CUDACC_FALLBACK=compilers rescued clang19-static-guard "another compiler" "$NVCC121" $CLANG19 -O2
}
