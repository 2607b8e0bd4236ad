#!/usr/bin/env bats
# Every backend computes what the dialect's own compiler does.
#
# To build on one machine and run on another, set GPU_PROGRAMS to a folder: the programs are then
# built for sm_90 and left there, with a script `checks` that runs and compares them.
# shellcheck disable=SC2086 # lists of flags

load ../lib/compilers

SOURCES=$BATS_TEST_DIRNAME/compilers

setup() {
  isolate
  if [ -n "${GPU_PROGRAMS:-}" ]; then
    SM=90
  elif nvidia-smi -L >/dev/null 2>&1; then
    SM=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader | head -n 1 | tr -d .)
  else
    skip "needs a GPU"
  fi
  export CUDACC_FALLBACK=off CUDACC_DIR=$BATS_FILE_TMPDIR/cache
}

# holds SHELL_TEXT PROGRAM...: the text is true of the programs, which it calls $1 and $2.
holds() {
  local check=$1 program names=()
  shift
  if [ -z "${GPU_PROGRAMS:-}" ]; then
    bash -c "$check" check "${@/#/./}"
    return
  fi
  for program; do
    strip -o "$program.stripped" "$program"
    names+=("./$(md5sum <"$program.stripped" | cut -c 1-12)")
    cp "$program.stripped" "$GPU_PROGRAMS/${names[-1]}"
  done
  printf 'bash -c %q check %s && echo ok %q || echo FAILED %q\n' "$check" "${names[*]}" \
    "$BATS_TEST_DESCRIPTION: $*" "$BATS_TEST_DESCRIPTION: $*" >>"$GPU_PROGRAMS/checks"
}

# shellcheck disable=SC2016 # for `holds` to expand
SAME_EXACT='"$1" | grep -q exact && diff <("$1" | grep exact) <("$2" | grep exact)'
# shellcheck disable=SC2016
SAME_ALL='"$1" | grep -q exact && diff <("$1") <("$2")'
# shellcheck disable=SC2016
DIFFERENT='"$1" | grep -q exact && "$2" | grep -q exact && [ "$("$1")" != "$("$2")" ]'

# prints WORD PROGRAM
prints() {
  holds "[ \"\$(\"\$1\")\" = $1 ]" "$2"
}

# same_numbers CHECK FLAGS...: on the backend, as on the toolkit's nvcc.
same_numbers() {
  local check=$1 flags
  shift
  for flags; do
    CUDACC_BACKEND=nvcc "$CUDACC" -arch="sm_$SM" $flags "$SOURCES/numerics.cu" -o "nvcc$flags"
    "$CUDACC" -arch="sm_$SM" $flags "$SOURCES/numerics.cu" -o "clang$flags"
    holds "$check" "nvcc$flags" "clang$flags"
    [ -z "$flags" ] || [ "$flags" = -G ] || holds "$DIFFERENT" clang "clang$flags"
  done
}

streams() {
  "$CUDACC" -arch="sm_$SM" "$SOURCES/streams.cu" -o legacy
  "$CUDACC" -arch="sm_$SM" --default-stream per-thread "$SOURCES/streams.cu" -o per-thread
  prints legacy legacy
  prints per-thread per-thread
}

mixed_objects() {
  local name
  for name in caller callee; do
    "$CUDACC" -arch="sm_$SM" -dc "$SOURCES/$name.cu" -o "clang-$name.o"
    CUDACC_BACKEND=nvcc "$CUDACC" -arch="sm_$SM" -dc "$SOURCES/$name.cu" -o "nvcc-$name.o"
  done
  "$CUDACC" -arch="sm_$SM" clang-caller.o nvcc-callee.o -o clang-calls-nvcc
  CUDACC_BACKEND=nvcc "$CUDACC" -arch="sm_$SM" nvcc-caller.o clang-callee.o -o nvcc-calls-clang
  prints right clang-calls-nvcc
  prints right nvcc-calls-clang
}

# launches RELOCATABLE: kernels in one compiler's object are started from another's, and from g++'s.
launches() {
  local flags=(-arch="sm_$SM" -rdc="$1") backend name from_device callee caller
  for backend in nvcc "$CUDACC_BACKEND"; do
    name=clang from_device=''
    [ "$backend" != nvcc ] || name=nvcc
    [[ $1 == false || $backend != @(nvcc|clang++-22) ]] || from_device=-DFROM_DEVICE
    CUDACC_BACKEND=$backend "$CUDACC" "${flags[@]}" -static-global-template-stub=false \
      -c "$SOURCES/kernels.cu" -o "$name-kernels.o"
    CUDACC_BACKEND=$backend "$CUDACC" "${flags[@]}" -static-global-template-stub=false $from_device \
      -c "$SOURCES/launches.cu" -o "$name-launches.o"
  done
  g++ -I"$TOOLKIT/include" -c "$SOURCES/launches.cpp" -o from-cxx.o
  for caller in nvcc clang; do
    for callee in nvcc clang; do
      name=$caller-launches-$callee-rdc-$1
      "$CUDACC" "${flags[@]}" "$caller-launches.o" "$callee-kernels.o" from-cxx.o -o "$name"
      prints right "$name"
    done
  done
}

# language CLANG: what cudacc adds to it. The same programs from nvcc show that they are right.
language() {
  [ "$SM" -ge 90 ] || skip "needs sm_90"
  use_pair "$1" "$NVCC"
  local name
  for name in attributes intrinsics; do
    CUDACC_BACKEND=nvcc "$CUDACC" -arch="sm_$SM" "$SOURCES/$name.cu" -o "nvcc-$name"
    "$CUDACC" -arch="sm_$SM" "$SOURCES/$name.cu" -o "clang-$name"
  done
  prints right nvcc-attributes
  prints right clang-attributes
  holds "$SAME_ALL" nvcc-intrinsics clang-intrinsics
}

all_launches() {
  use_pair "$1" "$NVCC"
  launches true
  launches false
}

ptx_only() {
  CUDACC_BACKEND=nvcc "$CUDACC" -arch="sm_$SM" "$SOURCES/numerics.cu" -o nvcc
  "$CUDACC" -arch=compute_75 "$SOURCES/numerics.cu" -o jit
  holds "$SAME_EXACT" nvcc jit
}

# everything CHECK CLANG NVCC
everything() {
  use_pair "$2" "$3"
  same_numbers "$SAME_EXACT" '' -ftz=true
  # Where the maths library fuses operations is the compiler's choice.
  same_numbers "$1" -fmad=false
  streams
  mixed_objects
  ptx_only
}

@test "clang 22 with CUDA 13.0" { everything "$SAME_ALL" clang++-22 "$NVCC"; }
@test "clang 19 with CUDA 13.0" { everything "$SAME_EXACT" clang++-19 "$NVCC"; }
@test "clang 22 with CUDA 12.1" { everything "$SAME_ALL" clang++-22 "$NVCC121"; }
@test "clang 19 with CUDA 12.1" { everything "$SAME_EXACT" clang++-19 "$NVCC121"; }
@test "clang 18 with CUDA 13.0" { everything "$SAME_EXACT" "$CLANG18" "$NVCC"; }

@test "attributes and intrinsics on clang 22" { language clang++-22; }
@test "attributes and intrinsics on clang 19" { language clang++-19; }
@test "attributes and intrinsics on clang 18" { language "$CLANG18"; }
@test "attributes and intrinsics on clang 14" { language clang++-14; }

@test "launches across files on clang 22" { all_launches clang++-22; }
@test "launches across files on clang 19" { all_launches clang++-19; }
@test "launches across files on clang 18" { all_launches "$CLANG18"; }
@test "launches across files on clang 14" { all_launches clang++-14; }

@test "device debugging" {
  use_pair clang++-22 "$NVCC"
  same_numbers "$SAME_EXACT" -G
}

@test "an architecture that clang does not know" {
  use_pair clang++-14 "$NVCC"
  same_numbers "$SAME_EXACT" ''
}

@test "relocatable PTX is linked when the program starts" {
  use_pair clang++-22 "$NVCC"
  "$CUDACC" -arch=compute_75 -rdc=true "$SOURCES/caller.cu" "$SOURCES/callee.cu" -o program
  prints right program
}

@test "Thrust, CUB, half precision and cooperative groups" {
  local clang paired
  for clang in clang++-19 clang++-22; do
    for paired in "$NVCC" "$NVCC121"; do
      use_pair $clang "$paired"
      "$CUDACC" -arch="sm_$SM" --extended-lambda "$ROOT/tests/cases/sources/libraries.cu" -o program
      prints right program
    done
  done
}

@test "clang's flags on nvcc" {
  local flags backend
  need clang++-22
  for flags in -O2 -fgpu-flush-denormals-to-zero -ffp-contract=off; do
    for backend in clang++-22 nvcc; do
      CUDACC_BACKEND=$backend "$CUDACC" --offload-arch="sm_$SM" -O2 $flags "$SOURCES/numerics.cu" \
        -lcudart_static -ldl -lrt -pthread -Wno-unknown-cuda-version -o "$backend$flags"
    done
    holds "${SAME_EXACT//grep exact)/grep exact | grep -v reciprocal)}" "clang++-22$flags" "nvcc$flags"
  done
  CUDACC_BACKEND=nvcc "$CUDACC" --offload-arch="sm_$SM" -fgpu-rdc "$SOURCES/caller.cu" \
    "$SOURCES/callee.cu" -lcudart_static -o relocatable
  prints right relocatable
}

@test "nvc++" {
  command -v nvc++ >/dev/null || skip "needs nvc++"
  export CUDACC_BACKEND=nvc++
  same_numbers "$SAME_EXACT" '' -ftz=true -fmad=false
  streams
}
