#!/usr/bin/env bats
# Each mix of CMake release, generator, way in and toolkit that tests/e2e leaves out.

load ../lib/common
load ../lib/projects

NEWEST=$TOOLCHAINS/wheels-newest/nvidia/cu13/bin/nvcc

@test "CMake, Makefiles, launcher, 13.0" { check_cmake cmake 'Unix Makefiles' launcher "$NVCC"; }
@test "CMake, Ninja, compiler, 13.0" { check_cmake cmake Ninja compiler "$NVCC"; }
@test "CMake, Ninja, launcher, 13.0" { check_cmake cmake Ninja launcher "$NVCC"; }
@test "CMake 4, Makefiles, compiler, 13.0" { check_cmake "$CMAKE4" 'Unix Makefiles' compiler "$NVCC"; }
@test "CMake 4, Ninja, compiler, 13.0" { check_cmake "$CMAKE4" Ninja compiler "$NVCC"; }
@test "CMake 4, Ninja, launcher, 13.0" { check_cmake "$CMAKE4" Ninja launcher "$NVCC"; }

@test "CMake, Makefiles, compiler, 12.1" { check_cmake cmake 'Unix Makefiles' compiler "$NVCC121"; }
@test "CMake, Makefiles, launcher, 12.1" { check_cmake cmake 'Unix Makefiles' launcher "$NVCC121"; }
@test "CMake, Ninja, compiler, 12.1" { check_cmake cmake Ninja compiler "$NVCC121"; }
@test "CMake 4, Makefiles, compiler, 12.1" { check_cmake "$CMAKE4" 'Unix Makefiles' compiler "$NVCC121"; }
@test "CMake 4, Makefiles, launcher, 12.1" { check_cmake "$CMAKE4" 'Unix Makefiles' launcher "$NVCC121"; }
@test "CMake 4, Ninja, launcher, 12.1" { check_cmake "$CMAKE4" Ninja launcher "$NVCC121"; }
@test "Make, 12.1" { check_make "$NVCC121"; }
@test "Meson, 12.1" { check_meson "$NVCC121"; }

@test "CMake, Makefiles, compiler, newest" { check_cmake cmake 'Unix Makefiles' compiler "$NEWEST"; }
@test "CMake, Makefiles, launcher, newest" { check_cmake cmake 'Unix Makefiles' launcher "$NEWEST"; }
@test "CMake, Ninja, compiler, newest" { check_cmake cmake Ninja compiler "$NEWEST"; }
@test "CMake, Ninja, launcher, newest" { check_cmake cmake Ninja launcher "$NEWEST"; }
@test "CMake 4, Makefiles, compiler, newest" { check_cmake "$CMAKE4" 'Unix Makefiles' compiler "$NEWEST"; }
@test "CMake 4, Makefiles, launcher, newest" { check_cmake "$CMAKE4" 'Unix Makefiles' launcher "$NEWEST"; }
@test "CMake 4, Ninja, compiler, newest" { check_cmake "$CMAKE4" Ninja compiler "$NEWEST"; }
@test "CMake 4, Ninja, launcher, newest" { check_cmake "$CMAKE4" Ninja launcher "$NEWEST"; }
@test "Make, newest" { check_make "$NEWEST"; }
@test "Meson, newest" { check_meson "$NEWEST"; }
