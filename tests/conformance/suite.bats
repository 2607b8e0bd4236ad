#!/usr/bin/env bats
# What the installation in $BUILD must do with any $NVCC, or with $CLANG and that nvcc's toolkit.
# scripts/conformance runs this on each of them, and each test's name is a column of its table.
# shellcheck disable=SC2154 # bats sets output

load ../lib/failures
load ../lib/edits

setup() {
  isolate
  flags=(-arch=sm_80 -O2)
  if [ -n "${CLANG:-}" ]; then
    export CUDACC_BACKEND=$CLANG CUDACC_CUDA_PATH=$TOOLKIT
  elif [[ $TOOLKIT == "$BUILD"/* ]]; then
    # A toolkit in cudacc's own environment must be found unaided.
    PATH=${PATH//"$TOOLKIT/bin:"/}
  fi
}

teardown() {
  "$CUDACC" clean
}

compile() {
  CUDACC_FALLBACK=off "$CUDACC" "${flags[@]}" -c k.cu
}

# k.o has the plain compiler's code. clang needs the flags that cudacc gives it.
is_plain() {
  mv k.o ours.o
  if [ -n "${CLANG:-}" ]; then
    CUDACC_DISABLE=1 compile
  else
    "$NVCC" "${flags[@]}" -c k.cu
  fi
  mv k.o plain.o
  mv ours.o k.o
  same_code k.o plain.o
}

# Compiles k.cu with a ptxas that crashes above -O1, as no one real fault is in every release.
compile_with_fault() {
  write_kernel k.cu
  if [ ! -e "$TOOLKIT/bin/ptxas" ]; then # Debian's toolkit is spread over /usr
    linked_toolkit "$HOME/broken"
    ln -s /usr/bin/{ptxas,fatbinary,nvlink} "$HOME/broken/bin"
    ln -s /usr/lib/cuda/{nvvm,lib64} /usr/include "$HOME/broken"
    PATH=$HOME/broken/bin:$PATH
  fi
  break_tool ptxas "$(crashes_unless '*" -O1 "*|*" --help "*')"
  if [ -n "${CLANG:-}" ]; then
    CUDACC_CUDA_PATH=${BROKEN_NVCC%/bin/nvcc} run -0 "$CUDACC" "${flags[@]}" -cubin k.cu
  else
    run -0 "$CUDACC" "$BROKEN_NVCC" "${flags[@]}" -cubin k.cu
  fi
}

@test "compile" {
  write_kernel k.cu
  compile
  is_plain
  echo 'void launch(float *); int main(int count, char **) { if (count > 1) launch(0); }' >main.cpp
  # pip's nvcc does not find its own libraries.
  "$CUDACC" "${flags[@]}" main.cpp k.o -o program "-L$TOOLKIT/lib"
  ./program
  grep -aq '\.text\._Z5scalePf' program
}

@test "hit" {
  mkdir first second
  echo '#define FACTOR 2' >second/factor.h
  write_kernel body FACTOR
  echo '#include <factor.h>' | cat - body >k.cu
  flags+=(-Ifirst -Isecond)
  compile
  mv k.o cold.o
  traced "$CUDACC" "${flags[@]}" -c k.cu
  [ "$(started)" = 0 ]
  cmp k.o cold.o

  echo '#define FACTOR 3' >first/factor.h
  compile
  is_plain
  run ! same_code k.o cold.o
}

@test "explain" {
  echo '#include "kernel.h"' >k.cu
  for factor in 2 3; do
    write_kernel kernel.h $factor
    "$CUDACC" "${flags[@]}" -ptx k.cu
  done
  run -0 "$CUDACC" explain k.cu
  [[ $output == *kernel.h*changed* ]]
  [ "$("$CUDACC" stats --json | jq .calls.miss)" = 2 ]
}

@test "rescue" {
  compile_with_fault
  [[ $output == *'ptxas for sm_80 crashed'*'cudacc: rescued with '*-O1* ]]
  "$CUDACC" "${flags[@]}" -cubin k.cu -Xptxas -O1 -o plain.cubin
  same_code k.cubin plain.cubin
}

@test "bundle" {
  compile_with_fault
  rm k.cu
  [ "$(manifest '"\(.failure.kind) \(.rescued)"')" = 'crash true' ]
  unpack
  run -139 sh unpacked/reproduce.sh
  run -1 "$CUDACC" bundle replay
  [[ $output == *'fails in the same way'* ]]
}

# try_shortcut NAME KIND ORIGINS PART: edits that part until a step of that kind has such an origin,
# and then says that the shortcut is on. On an untested release its first use is only a trial.
try_shortcut() {
  local is_on=
  for _ in {1..6}; do
    edits[$4]=$((edits[$4] + 1))
    printf '%*s\n' "${edits[blanks]}" '' | tr ' ' '\n' >k.cu
    printf '#include <map>\n__global__ void k(int *p) { *p = %s; }\nint host() { return %s; }\n' \
      "${edits[kernel]}" "${edits[host]}" >>k.cu
    flags[2]=-Xptxas=--maxrregcount=$((32 + edits[ptxas]))
    compile
    [[ ! $(origins "$2") =~ ^($3)$ ]] || { is_on=yes && break; }
    await_headers
  done
  is_plain
  [ -z "$is_on" ] || echo "# shortcut: $1" >&3
}

@test "shortcuts" {
  local -A edits=([blanks]=0 [kernel]=0 [host]=0 [ptxas]=0)
  try_shortcut snapshots front-end ran_from_snapshot kernel
  try_shortcut tokens device-compile same_tokens blanks
  try_shortcut 'host side' host-compile 'hit|new_fatbin' ptxas
  CUDACC_DEVICE_IR_CUTOFF_RATIO=0 try_shortcut IR device-compile same_ir host
  try_shortcut headers host-compile ran_with_precompiled_header host
}
