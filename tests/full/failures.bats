#!/usr/bin/env bats
# Real compiler failures that are slow or need more toolchains.
# shellcheck disable=SC2154 # enter_case sets command

load ../lib/failures

@test "every case has a test" {
  for folder in "$FAILURES"/*/; do
    grep -qx "  check_case $(basename "$folder")" "$ROOT"/tests/{e2e,full}/failures.bats
  done
}

@test "clang18-stacksave" {
  check_case clang18-stacksave
}

@test "nvcc132-cicc-segv-cluster" {
  check_case nvcc132-cicc-segv-cluster
}

@test "nvcc130-ptxas-slow" {
  check_case nvcc130-ptxas-slow
}

@test "another compiler rescues clang14-cas-i16" {
  check_other_compiler clang14-cas-i16 'clang (18|19|22)'
}

@test "another compiler rescues clang14-omp-atomic-i8" {
  check_other_compiler clang14-omp-atomic-i8 'clang (18|19|22)'
}

@test "another compiler rescues clang19-dynamic-alloca-bad-ptx" {
  check_other_compiler clang19-dynamic-alloca-bad-ptx 'clang 22|nvcc'
}

@test "another compiler rescues clang19-frontend-segv" {
  check_other_compiler clang19-frontend-segv 'clang 22'
}

@test "another compiler rescues clang19-static-guard" {
  check_other_compiler clang19-static-guard 'clang 22'
}

@test "another compiler rescues clang22-builtin-sin" {
  check_other_compiler clang22-builtin-sin nvcc
}

@test "no compiler rescues a mistake in the source" {
  for name in user-asm-duplicate-label user-unresolved-extern user-asm-operand-says-ice; do
    enter_case "$name"
    CUDACC_FALLBACK=compilers run ! "$CUDACC" "${command[@]}"
    [[ $output == *"cudacc: not retried"* ]]
    cd ..
    rm -r tree
  done
}

@test "replay says whether a newer compiler has the fault" {
  enter_case clang18-stacksave
  need clang++-19 clang++-22
  "$CUDACC" "${command[@]}"
  cd ..
  rm -r tree
  run -1 "$CUDACC" bundle replay --with clang++-19
  [[ $output == *"clang++-19 fails in the same way"* ]]
  run -0 "$CUDACC" bundle replay --with clang++-22
  run -2 "$CUDACC" bundle replay --with "$NVCC"
  [[ $output == *"nvcc cannot take '--gcc-install-dir"* ]]
}

@test "a cicc crash repeats from every starting point, and not with an older nvcc" {
  enter_case nvcc132-cicc-segv-cluster
  "$CUDACC" "${command[@]}"
  cd ..
  rm -r tree
  for from in step preprocessed sources; do
    run -1 "$CUDACC" bundle replay --from "$from"
  done
  run -0 "$CUDACC" bundle replay --with "$NVCC"
}

@test "the preprocessed source repeats an OpenMP failure, and one of the plain compiler" {
  enter_case clang14-omp-atomic-i8
  CUDACC_FALLBACK=off run ! "$CUDACC" "${command[@]}"
  run -1 "$CUDACC" bundle replay --from preprocessed
  cp "$FAILURES/nvcc130-cicc-global-cycle/k.cu" .
  CUDACC_FALLBACK=off run ! "$CUDACC" "$NVCC" --time times.csv -arch=compute_80 -code=sm_80,sm_86 k.cu
  run -1 "$CUDACC" bundle replay --from preprocessed
  [[ $output == *"Circular dependency"* ]]
}

@test "reduce finds the alloca under thrust's headers" {
  need cvise
  enter_case clang18-stacksave
  {
    printf '#include <thrust/%s.h>\n' device_vector reduce sort
    cat "$FAILURES/clang18-stacksave/k.cu"
    echo 'int main() { thrust::device_vector<int> v(9); k<<<1, 1>>>(1); return v.size(); }'
  } >k.cu
  "$CUDACC" "${command[@]}"
  cd ..
  rm -r tree
  run -0 --separate-stderr "$CUDACC" bundle reduce --json --time-limit 2m -o small.cu
  [ "$(jq .original_lines <<<"$output")" -gt 50000 ]
  [ "$(wc -l <small.cu)" -lt 50 ]
  # shellcheck disable=SC2086 # a command with its flags
  run ! $CLANG18 -fno-crash-diagnostics -nocudainc --cuda-device-only -c small.cu
  [[ $output == *"Cannot select"*stacksave* ]]
}
