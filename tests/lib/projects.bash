# shellcheck shell=bash
# Builds the examples with real build systems. Loaded after common.bash.

CMAKE4=$TOOLCHAINS/tools/bin/cmake
export CMAKE4

# Everything happens under a path with a space, which a build's options files must quote.
copy_examples() {
  mkdir 'my project'
  tar -C "$ROOT/examples" --exclude=build -c . | tar -C 'my project' -x
  cd 'my project' || return
}

# Compilers are found on PATH, as a user's would be.
use_toolkit() {
  need "$1"
  PATH=$(dirname "$1"):$PATH
}

count_calls() {
  "$CUDACC" stats --json | jq ".calls.$1"
}

# The program holds the kernel's device code, and starts.
check_program() {
  run -0 "$1"
  # shellcheck disable=SC2154 # set by run
  [[ $output == 'saxpy: '* ]]
  grep -aq '\.text\._Z12saxpy_kernel' "$1"
}

# check_rebuild PROGRAM CLEAN-COMMAND... -- BUILD-COMMAND...
check_rebuild() {
  local program=$1 clean=()
  while shift && [ "$1" != -- ]; do clean+=("$1"); done
  shift
  "$CUDACC" stats --zero
  "$@"
  check_program "$program"
  [ "$(count_calls miss)" -ge 3 ]
  [ "$(count_calls bypass)" = 0 ]
  cp "$program" "$BATS_TEST_TMPDIR/cold"

  "${clean[@]}"
  [ ! -e "$program" ]
  traced "$@"
  [ "$(started cudacc)" != 0 ] || [ "$(started nvcc)" != 0 ]
  [ "$(started cicc)" = 0 ]
  [ "$(started ptxas)" = 0 ]
  [ "$(count_calls hit)" -ge 3 ]
  same_code "$program" "$BATS_TEST_TMPDIR/cold"
}

# check_cmake CMAKE GENERATOR compiler|launcher NVCC
check_cmake() {
  local cmake=$1 generator=$2 way=(-DCMAKE_CUDA_COMPILER="$CUDACC")
  [ "$3" = compiler ] || way=(-DCMAKE_CUDA_COMPILER="$4" -DCMAKE_CUDA_COMPILER_LAUNCHER="$CUDACC")
  need "$cmake"
  use_toolkit "$4"
  copy_examples
  run -0 "$cmake" -S cmake -B build -G "$generator" "${way[@]}"
  [[ $output == *"identification is NVIDIA $("$4" --version | sed -n 's/.*, V//p')"* ]]
  [[ $output != *cudacc:* ]]
  check_rebuild build/saxpy "$cmake" --build build --target clean -- "$cmake" --build build

  # The dependency files are right: a header rebuilds those that include it, and no other.
  echo '// edited' >>src/arithmetic.cuh
  run -0 "$cmake" --build build
  [[ $output == *saxpy.cu.o* && $output == *arithmetic.cu.o* && $output != *fill.cu.o* ]]
}

# check_make NVCC
check_make() {
  use_toolkit "$1"
  copy_examples
  PATH=$BUILD/lib/cudacc/bin:$PATH
  check_rebuild make/build/saxpy make -C make clean -- make -C make
}

# check_meson NVCC
check_meson() {
  use_toolkit "$1"
  copy_examples
  PATH=$BUILD/bin:$PATH
  CUDA_HOME=$(toolkit_root "$1")
  # Meson links the shared runtime, which the loader may not know where to find.
  export CUDA_HOME CUDA_PATH=$CUDA_HOME LD_LIBRARY_PATH=$CUDA_HOME/lib
  meson setup build meson --native-file meson/cudacc.ini
  check_rebuild build/saxpy ninja -C build clean -- ninja -C build
}

# toolkit_root NVCC: the folder that holds include/ and the libraries.
toolkit_root() {
  realpath "$("$1" --dryrun -c unused.cu 2>&1 | sed -n 's/^#\$ INCLUDES="-I\([^"]*\)".*/\1/p')/.."
}

# shown PAGE NUMBER|TEXT: the page's code block with that number, or the first with that text.
shown() {
  wanted=$2 awk '
    /^```/ && inside && (count == ENVIRON["wanted"] || found) { printf "%s", block; exit }
    /^```/ { inside = !inside; count += inside; block = ""; next }
    inside { block = block $0 "\n"; found += ENVIRON["wanted"] !~ /^[0-9]/ && index($0, ENVIRON["wanted"]) }
  ' "$ROOT/$1" | grep ''
}
