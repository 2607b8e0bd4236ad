# shellcheck shell=bash disable=SC2154 # bats sets them
# Checks that source means on clang what it means on nvcc. The caller chooses the clang.

load ../lib/compilers

PROGRAMS=$ROOT/tests/gpu/compilers

# warned_lines BACKEND FLAGS: the lines of warnings.cu that the host side warns of.
warned_lines() {
  CUDACC_BACKEND=$1 "$CUDACC" -Xcompiler "$2" -c "$ROOT/tests/cases/sources/warnings.cu" 2>&1 |
    tac | sed '/generated when compiling for sm_/,$d' |
    sed -n 's/.*warnings.cu:\([0-9]*\):[0-9]*: \(warning\|error\).*/\1/p' | sort -nu | xargs
}

# check_warnings FLAGS...
check_warnings() {
  local flags wanted
  for flags; do
    wanted=$(warned_lines nvcc "$flags")
    [ -n "$wanted" ]
    diff <(echo "$flags: $wanted") <(echo "$flags: $(warned_lines "$CUDACC_BACKEND" "$flags")")
  done
}

# check_launches CALLEE CALLER FLAGS...: the two backends' objects link, with all of their kernels.
check_launches() {
  local flags=(-arch=sm_80 -static-global-template-stub=false "${@:3}") kernel
  CUDACC_BACKEND=$1 "$CUDACC" "${flags[@]}" -c "$PROGRAMS/kernels.cu"
  CUDACC_BACKEND=$2 "$CUDACC" "${flags[@]}" -c "$PROGRAMS/launches.cu"
  [ -e from-cxx.o ] || g++ -I"$TOOLKIT/include" -c "$PROGRAMS/launches.cpp" -o from-cxx.o
  "$CUDACC" "${flags[@]}" launches.o kernels.o from-cxx.o -o program
  for kernel in plain unmangled mixed typed by_address by_argument from_cxx shared child; do
    grep -aq "\.text\.[A-Za-z0-9_]*$kernel" program
  done
}

# check_arrays FLAGS...: the frame and the array's place in it suit a load of 16 bytes.
check_arrays() {
  write_lean k.cu <<<'__device__ void use(void *); __global__ void k() { int n; float a[4]; use(&n); use(a); }'
  "$CUDACC" -arch=sm_80 -rdc=true "$@" -ptx k.cu
  grep -q '\.local \.align 16 ' k.ptx
  [ "$(grep -o '%SP, [0-9]*;' k.ptx | sort -u | xargs)" = '%SP, 0; %SP, 16;' ]
}

# check_cause SOURCE CAUSE [FLAGS...]: the line of source fails, and cudacc says why.
check_cause() {
  echo "$1" >gap.cu
  run -1 "$CUDACC" -w -arch=sm_90 "${@:3}" -c gap.cu
  # shellcheck disable=SC2053 # it is a pattern
  [[ ${lines[-2]} == "cudacc: cause: "$2 && ${lines[-1]} == 'cudacc: cure: '* ]]
}
