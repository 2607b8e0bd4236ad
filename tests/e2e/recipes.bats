#!/usr/bin/env bats
# The commands that the README and docs/setup.md show, run as they stand there.

load ../lib/common
load ../lib/projects

@test "the README's demo shows a cold and a cached build, and CI runs its test command" {
  [ "$(shown README.md scripts/demo | cut -d ' ' -f 1 | xargs)" = 'scripts/demo scripts/test' ]
  grep -F /scripts/test "$ROOT/.ci/run"
  # shellcheck source=../../scripts/setup.bash
  source "$ROOT/scripts/setup.bash"
  [ "$BUILD" -ef "$ROOT/build" ] || skip 'it would build in the source folder'
  [ -z "$(missing_packages "${BUILD_PACKAGES[@]}")" ] || skip 'it would install packages'

  run -0 "$ROOT/scripts/demo"
  [[ $output == *'Cold build'*' s'*'Cached build'*' s'* ]]
  grep -E '^Whole calls +[3-9] ' <<<"$output"
}

@test "the README's three ways in, and its reports" {
  mkdir build examples
  PATH=$BUILD/bin:$PATH
  tar -C "$ROOT/examples" --exclude=build -c . | tar -C examples -x
  (cd examples/make && bash -ec "$(shown README.md 'cudacc run')")
  run -0 bash -ec "$(shown README.md _LAUNCHER && shown README.md 'cudacc stats')"
  [[ $output == *'Whole calls'*'fill.cu: '*'Slowest files'* ]]
  check_program build/example/saxpy
  check_program examples/make/build/saxpy
  "$NVCC" -arch=sm_80 -c examples/src/fill.cu -o plain.o
  same_code build/fill.o plain.o
  [ "$(count_calls miss)" -ge 7 ]
}

@test "a build that calls CUDA_HOME/bin/nvcc goes through a view of the toolkit" {
  write_kernel k.cu
  # Through a bin that is a link, a careless view would replace the toolkit's own nvcc.
  linked_toolkit toolkit
  mv toolkit/bin toolkit/programs
  ln -s "$PWD/toolkit/programs" toolkit/bin
  export CUDA_HOME=$PWD/toolkit PATH=$BUILD/bin:$PATH
  eval "$(cudacc env)"
  # shellcheck disable=SC2153 # common.bash sets it.
  [ toolkit/bin/nvcc -ef "$TOOLKIT/bin/nvcc" ]
  "$CUDA_HOME/bin/nvcc" -cubin k.cu
  traced "$CUDA_HOME/bin/nvcc" -cubin k.cu
  [ "$(started)" = 0 ]
  "$TOOLKIT/bin/nvcc" -cubin k.cu -o plain.cubin
  cmp k.cubin plain.cubin
  [ -f "$CUDA_HOME/include/cuda_runtime.h" ]
}

@test "launcher.cmake finds cudacc, and clangd reads compile_commands.json as it does nvcc's" {
  mkdir -p project/headers
  echo 'int from_header();' >project/headers/only_here.h
  printf '#include "only_here.h"\nint value = from_header() + DEFINED + undeclared;\n' >project/k.cu
  cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18)
project(k CUDA)
add_library(k k.cu)
target_include_directories(k PRIVATE headers)
target_compile_definitions(k PRIVATE DEFINED=1)
END
  cmake -S project -B build -G Ninja -C "$BUILD/etc/cudacc/launcher.cmake" \
    -DCMAKE_CUDA_COMPILER="$CUDACC" -DCMAKE_CUDA_ARCHITECTURES=80 -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
  grep "^CMAKE_CUDA_COMPILER_LAUNCHER:FILEPATH=.*/bin/cudacc$" build/CMakeCache.txt
  shown docs/setup.md CompileFlags >project/.clangd
  mkdir plain
  sed "s|$CUDACC|$NVCC|" build/compile_commands.json >plain/compile_commands.json
  for folder in build plain; do
    run clangd --check=project/k.cu --compile-commands-dir="$folder"
    sed -n 's/^E\[[^]]*\] \(\[.*\)/\1/p' <<<"$output" >"$folder.errors"
  done
  cat build.errors
  diff build.errors plain.errors
  grep "undeclared identifier 'undeclared'" build.errors
  run -1 grep -E 'only_here|from_header|DEFINED|drv_unknown' build.errors
}
