#!/usr/bin/env bats
# Ten times the usual size in each dimension. Each call must be planned, and give nvcc's code.
# shellcheck disable=SC2086 # LEAN_FLAGS is several words

load ../lib/common

setup() {
  isolate
  write_lean k.cu <<<'__global__ void k(int *p) { *p = 1; } int main() { return 0; }'
}

# planned_and_cached NVCC ARGS...
planned_and_cached() {
  "$@" -o plain.o
  "$CUDACC" "$@" -o ours.o
  same_code ours.o plain.o
  rm ours.o
  traced "$CUDACC" "$@" -o ours.o
  [ "$(started)" = 0 ]
  same_code ours.o plain.o
}

@test "a device link and a link of 1,500 objects" {
  folder='CMakeFiles/solver.dir/src/the physics'
  mkdir -p "$folder"
  cc -c -x c /dev/null -o empty.o
  tee "$folder"/update_part_{1..1500}.cu.o <empty.o >/dev/null
  for release in "$NVCC" "$NVCC121"; do
    need "$release"
    "$release" $LEAN_FLAGS -arch=sm_80 -dc k.cu
    planned_and_cached "$release" -arch=sm_80 -dlink k.o "$folder"/*.o
    "$CUDACC" "$release" -arch=sm_80 k.o "$folder"/*.o -o program
    ./program
  done
  [ "$(counted unknown-plan) $(counted step-failed)" = "0 0" ]
}

@test "a thousand include folders and macros" {
  mkdir -p third_party/library_{1..1000}/include
  echo 'int last = MACRO_1000;' >third_party/library_1000/include/last.h
  echo '#include <last.h>' >>k.cu
  planned_and_cached "$NVCC" $LEAN_FLAGS -Ithird_party/library_{1..1000}/include -DMACRO_{1..1000}=7 -c k.cu
}

@test "every architecture" {
  planned_and_cached "$NVCC" $LEAN_FLAGS -arch=all -c k.cu
}

@test "paths of 3,000 bytes, and a file's name of 200" {
  long=$(printf '%0200d' 1)
  folder=$PWD$(printf "/$long%.0s" {1..14})
  mkdir -p "$folder"
  mv k.cu "$folder/$long.cu"
  cd "$folder"
  planned_and_cached "$NVCC" $LEAN_FLAGS "-I$folder" -MD -MF "$folder/k.d" -c "$folder/$long.cu"
}
