#!/usr/bin/env bats
# Real compiler failures; those that need more toolchains, or minutes, are in tests/full.

load ../lib/failures

# bats test_tags=slow
@test "clang14-cas-i16" {
  check_case clang14-cas-i16
}

# bats test_tags=slow
@test "clang14-omp-atomic-i8" {
  check_case clang14-omp-atomic-i8
}

@test "clang19-backend-segv" {
  check_case clang19-backend-segv
}

# bats test_tags=slow
@test "clang19-dynamic-alloca-bad-ptx" {
  check_case clang19-dynamic-alloca-bad-ptx
}

# bats test_tags=slow
@test "clang19-frontend-segv" {
  check_case clang19-frontend-segv
}

# bats test_tags=slow
@test "clang19-static-guard" {
  check_case clang19-static-guard
}

# bats test_tags=slow
@test "clang22-atomic-on-param" {
  check_case clang22-atomic-on-param
}

# bats test_tags=slow
@test "clang22-builtin-sin" {
  check_case clang22-builtin-sin
}

@test "clang22-pure-virtual" {
  check_case clang22-pure-virtual
}

# bats test_tags=slow
@test "mismatch-clang-debug-with-ptxas-opt" {
  check_case mismatch-clang-debug-with-ptxas-opt
}

@test "mismatch-clang19-cuda13" {
  check_case mismatch-clang19-cuda13
}

# bats test_tags=slow
@test "mismatch-debug-with-ptxas-opt" {
  check_case mismatch-debug-with-ptxas-opt
}

# bats test_tags=slow
@test "mismatch-fatbinary" {
  check_case mismatch-fatbinary
}

@test "mismatch-old-arch" {
  check_case mismatch-old-arch
}

# bats test_tags=slow
@test "mismatch-ptx-version" {
  check_case mismatch-ptx-version
}

@test "mismatch-xcicc-opt-twice" {
  check_case mismatch-xcicc-opt-twice
}

@test "nvcc121-cicc-segv-source-in-ptx" {
  check_case nvcc121-cicc-segv-source-in-ptx
}

# bats test_tags=slow
@test "nvcc121-cudafe-assert" {
  check_case nvcc121-cudafe-assert
}

# bats test_tags=slow
@test "nvcc121-ptxas-regalloc" {
  check_case nvcc121-ptxas-regalloc
}

# bats test_tags=slow
@test "nvcc130-cicc-global-cycle" {
  check_case nvcc130-cicc-global-cycle
}

# bats test_tags=slow
@test "nvcc130-frontend-stack-overflow" {
  check_case nvcc130-frontend-stack-overflow
}

@test "nvcc130-nvlink-regcount" {
  check_case nvcc130-nvlink-regcount
}

@test "nvcc130-ptxas-segv-align" {
  check_case nvcc130-ptxas-segv-align
}

# bats test_tags=slow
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

# bats test_tags=slow
@test "user-unresolved-extern" {
  check_case user-unresolved-extern
}

# bats test_tags=slow
@test "user-write-to-constant" {
  check_case user-write-to-constant
}
