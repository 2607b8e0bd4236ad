#!/usr/bin/env bats
# Real compiler failures; those that are slow or need more toolchains are in tests/full.

load ../lib/failures

@test "clang14-cas-i16" {
  check_case clang14-cas-i16
}

@test "clang14-omp-atomic-i8" {
  check_case clang14-omp-atomic-i8
}

@test "clang19-backend-segv" {
  check_case clang19-backend-segv
}

@test "clang19-dynamic-alloca-bad-ptx" {
  check_case clang19-dynamic-alloca-bad-ptx
}

@test "clang19-frontend-segv" {
  check_case clang19-frontend-segv
}

@test "clang19-static-guard" {
  check_case clang19-static-guard
}

@test "clang22-atomic-on-param" {
  check_case clang22-atomic-on-param
}

@test "clang22-builtin-sin" {
  check_case clang22-builtin-sin
}

@test "clang22-pure-virtual" {
  check_case clang22-pure-virtual
}

@test "mismatch-clang-debug-with-ptxas-opt" {
  check_case mismatch-clang-debug-with-ptxas-opt
}

@test "mismatch-clang19-cuda13" {
  check_case mismatch-clang19-cuda13
}

@test "mismatch-debug-with-ptxas-opt" {
  check_case mismatch-debug-with-ptxas-opt
}

@test "mismatch-fatbinary" {
  check_case mismatch-fatbinary
}

@test "mismatch-old-arch" {
  check_case mismatch-old-arch
}

@test "mismatch-ptx-version" {
  check_case mismatch-ptx-version
}

@test "mismatch-xcicc-opt-twice" {
  check_case mismatch-xcicc-opt-twice
}

@test "nvcc121-cicc-segv-source-in-ptx" {
  check_case nvcc121-cicc-segv-source-in-ptx
}

@test "nvcc121-cudafe-assert" {
  check_case nvcc121-cudafe-assert
}

@test "nvcc121-ptxas-regalloc" {
  check_case nvcc121-ptxas-regalloc
}

@test "nvcc130-cicc-global-cycle" {
  check_case nvcc130-cicc-global-cycle
}

@test "nvcc130-frontend-stack-overflow" {
  check_case nvcc130-frontend-stack-overflow
}

@test "nvcc130-nvlink-regcount" {
  check_case nvcc130-nvlink-regcount
}

@test "nvcc130-ptxas-segv-align" {
  check_case nvcc130-ptxas-segv-align
}

@test "user-asm-duplicate-label" {
  check_case user-asm-duplicate-label
}

@test "user-asm-operand-says-ice" {
  check_case user-asm-operand-says-ice
}

@test "user-bad-asm" {
  check_case user-bad-asm
}

@test "user-error-directive" {
  check_case user-error-directive
}

@test "user-nvlink-undefined" {
  check_case user-nvlink-undefined
}

@test "user-syntax" {
  check_case user-syntax
}

@test "user-too-much-shared" {
  check_case user-too-much-shared
}

@test "user-unresolved-extern" {
  check_case user-unresolved-extern
}

@test "user-write-to-constant" {
  check_case user-write-to-constant
}
