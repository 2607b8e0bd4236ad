#!/usr/bin/env bats
# Every mix of CMake release, generator, way in and toolkit is in tests/full.

load ../lib/common
load ../lib/projects

@test "CMake with Makefiles, as the compiler, on nvcc 13.0" {
  check_cmake cmake 'Unix Makefiles' compiler "$NVCC"
}

# bats test_tags=slow
@test "CMake with Ninja, as the launcher, on nvcc 12.1" {
  check_cmake cmake Ninja launcher "$NVCC121"
}

# bats test_tags=slow
@test "CMake 4 with Ninja, as the compiler, on nvcc 12.1" {
  check_cmake "$CMAKE4" Ninja compiler "$NVCC121"
}

@test "CMake 4 with Makefiles, as the launcher, on nvcc 13.0" {
  check_cmake "$CMAKE4" 'Unix Makefiles' launcher "$NVCC"
}

@test "an unmodified Makefile, with the alias on PATH, gives nvcc's code" {
  check_make "$NVCC"
  cd make
  mv build/saxpy.o ours.o
  make NVCC="$NVCC" build/saxpy.o
  same_code ours.o build/saxpy.o
}

@test "Meson" {
  check_meson "$NVCC"
}
