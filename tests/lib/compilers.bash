# shellcheck shell=bash
# For the tests of detection and translation.

load "$(dirname "${BASH_SOURCE[0]}")/common"

export CLANG18=$TOOLCHAINS/clang18/bin/clang++
export STAND_IN=$ROOT/tests/stand-ins/nvc++

# use_pair CLANG NVCC: that clang with that nvcc's toolkit, and no rescue to hide a failure.
use_pair() {
  need "$1" "$2"
  CUDACC_CUDA_PATH=$(toolkit_of "$2")
  export CUDACC_BACKEND=$1 CUDACC_CUDA_PATH CUDACC_FALLBACK=off
}

# only_on_path PROGRAM...: PATH finds these, and whatever is no CUDA compiler or tool of one.
only_on_path() {
  local program folder=$BATS_TEST_TMPDIR/path
  mkdir -p "$folder"
  for program in "$@" bash sh env g++ gcc as ld ar jq grep sed cat cp rm mkdir ln chmod tail \
    dirname readlink strace diff sort; do
    ln -sf "$(command -v "$program")" "$folder"
  done
  PATH=$folder
  unset CUDA_HOME CUDA_PATH CONDA_PREFIX VIRTUAL_ENV NVHPC_ROOT NVHPC NVHPC_CUDA_HOME
}

# images FILE: the cubins and PTX in an object or fatbin, as "elf:80 ptx:80".
images() {
  # After its 16-byte header, each entry has its kind at 0, sizes at 4 and 8, and its arch at 28.
  local start at end kind
  word() { od -An -tu"$2" -j "$3" -N "$2" "$1" | tr -d ' '; }
  start=$(LC_ALL=C grep -obUaP '\x50\xed\x55\xba' "$1" | head -n 1 | cut -d: -f1)
  end=$((start + 16 + $(word "$1" 8 $((start + 8)))))
  for ((at = start + 16; at < end; at += $(word "$1" 4 $((at + 4))) + $(word "$1" 8 $((at + 8))))); do
    kind=elf
    [ "$(word "$1" 2 "$at")" != 1 ] || kind=ptx
    echo "$kind:$(word "$1" 4 $((at + 28)))"
  done | sort | xargs
}

# Builds the program that uses Thrust, CUB, half precision and cooperative groups.
check_libraries() {
  "$CUDACC" -arch=sm_80 -std=c++17 --extended-lambda -rdc=true \
    "$ROOT/tests/cases/sources/libraries.cu" -o program
  grep -aq '\.text\._Z4sumsPi' program
}
