#!/usr/bin/env bats
# Finding compilers and toolkits, and `cudacc doctor`.

load ../lib/compilers

# The program that a compile would start with.
chosen() {
  "$CUDACC" translate --json -- "$@" | jq -r '.commands[0].argv[0]'
}

# copy_toolkit ROOT BIN INCLUDE LIB HOME: links to the real toolkit's parts, in another layout.
copy_toolkit() {
  local real=$TOOLKIT
  mkdir -p "$1/$2" "$1/$5" "$(dirname "$1/$4")"
  ln -s "$real"/bin/{ptxas,fatbinary,nvlink,crt} "$1/$2"
  ln -s "$real/include" "$1/$3"
  ln -s "$(dirname "$(find -L "$real" -name libcudart_static.a -print -quit)")" "$1/$4"
  ln -s "$real/nvvm" "$1/$5/nvvm"
}

@test "each dialect gets its own compiler, and the newest clang" {
  need clang++-19 clang++-22
  only_on_path clang++-19 clang++-22 "$STAND_IN"
  PATH=$(dirname "$NVCC"):$PATH
  [ "$(chosen -arch=sm_80 -c k.cu)" = "$NVCC" ]
  [[ $(chosen --offload-arch=sm_80 -c k.cu) == */clang++-22 ]]
  [[ $(chosen -cuda -gpu=cc80 -c k.cu) == */nvc++ ]]
  [[ $(CUDACC_BACKEND=clang++-19 chosen -c k.cu) == */clang++-19 ]]
}

@test "a link keeps its dialect, and takes the compiler of its name" {
  need clang++-19 clang++-22
  mkdir links
  ln -s "$CUDACC" links/clang++-19
  PATH=$PWD/links:$PATH
  run -0 clang++-19 --version
  [[ $output == *'clang version 19'* ]]
  CUDACC_BACKEND=nvcc run -0 clang++-19 --version
  [[ $output == 'clang version '*'translates them for nvcc 13.0'* ]]
}

@test "a toolkit without nvcc or cuRAND builds with clang, and answers as nvcc" {
  need clang++-19
  copy_toolkit kit bin headers lib .
  mkdir kit/include
  ln -s "$(readlink kit/headers)"/* kit/include
  rm kit/include/curand*
  only_on_path clang++-19
  export CUDACC_CUDA_PATH=$PWD/kit
  write_kernel k.cu
  echo 'int main() {}' >>k.cu
  run -0 "$CUDACC" -arch=sm_80 k.cu -o program
  [ "$output" = '' ]
  ./program
  run -0 "$CUDACC" --version
  [ "${lines[0]}" = 'nvcc: NVIDIA (R) Cuda compiler driver' ]
  [ "${lines[3]}" = "$("$NVCC" --version | sed -n 4p)" ]
  diff <("$CUDACC" --list-gpu-code) <("$NVCC" --list-gpu-code | sort -V)
}

@test "toolkits are found in each layout" {
  need clang++-22 "$NVCC121"
  copy_toolkit usr bin include "lib/$(gcc -print-multiarch)" lib/cuda
  mkdir -p usr/lib/nvidia-cuda-toolkit/bin
  mv usr/bin/crt usr/lib/nvidia-cuda-toolkit/bin
  copy_toolkit venv/lib/python3.12/site-packages/nvidia/cu13 bin include lib .
  copy_toolkit sdk/Linux_x86_64/25.11/cuda/13.0 bin include lib64 .
  mkdir -p sdk/Linux_x86_64/25.11/{compilers,math_libs/13.0/include}
  flags() { CUDACC_CUDA_PATH=$1 "$CUDACC" translate --to clang -- k.cu; }

  [[ $(flags "$PWD/usr/lib/cuda") == *"--cuda-path=$PWD/usr/lib/cuda "*"$PWD/usr/bin/ptxas"* ]]
  [[ $(flags "$PWD/usr") == *"$PWD/usr/lib/nvidia-cuda-toolkit/bin/crt/link.stub"* ]]
  [[ $(flags "$PWD/venv") == *'site-packages/nvidia/cu13/bin/ptxas'* ]]
  [[ $(flags "$PWD/sdk") == *'25.11/math_libs/13.0/include'*'25.11/cuda/13.0/bin/ptxas'* ]]
  run -0 flags "$TOOLCHAINS/cuda121"
  [[ $output == *--cuda-path=*cuda121/targets/*cuda121/bin/ptxas*cuda121/bin/fatbinary* ]]
  [[ $output != *"$TOOLKIT"* ]]
}

@test "variables lead to a toolkit and to nvc++ when PATH does not" {
  need "$NVCC121"
  only_on_path
  local variable expected
  expected=$(readlink -f "$NVCC121")
  for variable in CUDA_HOME CUDA_PATH CONDA_PREFIX; do
    [ "$(export "$variable=$TOOLCHAINS/cuda121" && chosen -c k.cu)" = "$expected" ]
  done
  mkdir -p sdk/compilers/bin
  ln -s "$STAND_IN" sdk/compilers/bin
  [ "$(NVHPC_ROOT=$PWD/sdk chosen -stdpar -c k.cpp)" = "$PWD/sdk/compilers/bin/nvc++" ]
}

@test "a probe is remembered until the program changes" {
  need clang++-19 "$NVCC121"
  copy_toolkit kit bin include lib .
  mkdir "$CUDACC_DIR"
  export CUDACC_BACKEND=clang++-19 CUDACC_CUDA_PATH=$PWD/kit
  "$CUDACC" --version | grep V13.0
  traced "$CUDACC" --version
  [ "$(started)" = 0 ]
  local memo
  for memo in "$CUDACC_DIR"/probes/*; do
    echo damaged >>"$memo"
  done
  [[ $("$CUDACC" --version) != *damaged* ]]
  ln -sf "$(dirname "$NVCC121")/ptxas" kit/bin/ptxas
  "$CUDACC" --version | grep V12.1
}

@test "with nothing usable, the error says where it looked" {
  CUDACC_BACKEND=nvcc CUDACC_CUDA_PATH=$PWD run -1 "$CUDACC" -c k.cu
  [[ $output == "cudacc: no nvcc was found for the toolkit at $PWD."*CUDA_HOME*Install* ]]
  CUDACC_BACKEND=$PWD/missing run -1 "$CUDACC" -c k.cu
  [[ $output == *"'$PWD/missing'"*'no such compiler' ]]
  CUDACC_BACKEND=clang++-99 run -1 "$CUDACC" -c k.cu
  [[ $output == *'no such compiler on PATH' ]]
  run -1 "$CUDACC" ./nvcc -c k.cu
  [ "$output" = 'cudacc: there is no compiler at ./nvcc' ]
  need clang++-19
  CUDACC_BACKEND=clang CUDACC_CUDA_PATH=$PWD run -1 "$CUDACC" -c k.cu
  [[ $output == "cudacc: $PWD is not a CUDA toolkit"* ]]
}

@test "a backend that is no compiler is reported, and the build goes on" {
  echo 'int f() { return 1; }' >a.cpp
  "$NVCC" -c a.cpp -o plain.o
  local backend
  for backend in ncvv nvccc none g++ 'ccache nvcc' "$NVCC -w" "$TOOLKIT" "$CUDACC"; do
    rm -f a.o
    CUDACC_BACKEND=$backend run -0 "$CUDACC" -c a.cpp
    [[ $output == 'cudacc: warning: CUDACC_BACKEND: the backend '* && ${#lines[@]} = 1 ]]
    cmp a.o plain.o
    CUDACC_BACKEND=$backend run -1 "$CUDACC" config
  done
  CUDACC_BACKEND=NVCC run -0 "$CUDACC" -c a.cpp
  [ "$output" = '' ]
}

@test "every compile says so when CUDA_HOME has another toolkit, unless the user chose" {
  need "$NVCC121"
  echo 'int f() { return 1; }' >a.cpp
  export CUDA_HOME=$TOOLCHAINS/cuda121
  run -0 "$CUDACC" -c a.cpp
  [[ $output == "cudacc: warning: compiling with $NVCC, but CUDA_HOME is $CUDA_HOME;"*CUDACC_CUDA_PATH* ]]
  local first=$output
  run -0 traced "$CUDACC" -c a.cpp
  [[ $output == "$first" && $(started) == 0 ]]
  [[ $(CUDA_HOME='' CUDA_PATH=$TOOLCHAINS/cuda121 "$CUDACC" -c a.cpp 2>&1) == *'but CUDA_PATH is'* ]]
  [ "$("$CUDACC" --version 2>&1)" = "$("$NVCC" --version)" ]
  # shellcheck disable=SC2016 # the inner shell expands them
  run -0 sh -ec '"$CUDACC" nvcc -c a.cpp
    CUDACC_BACKEND=$NVCC "$CUDACC" -c a.cpp
    CUDACC_CUDA_PATH=$TOOLKIT "$CUDACC" -c a.cpp
    CUDA_HOME=$PWD "$CUDACC" -c a.cpp'
  [ "$output" = '' ]
}

@test "a link or a thin wrapper is the same toolkit as CUDA_HOME's" {
  need "$NVCC121"
  echo 'int f() { return 1; }' >a.cpp
  mkdir bin
  ln -s "$TOOLKIT" kit
  PATH=$PWD/bin:$PATH
  local program
  # shellcheck disable=SC2016 # the wrapper expands them
  for program in '"${CUDA_HOME}/bin/nvcc"' '"$(dirname "$0")/../kit/bin/nvcc"' "$NVCC"; do
    printf '#!/bin/sh\nexec %s "$@" # not /other/nvcc\n' "$program" >bin/nvcc
    chmod +x bin/nvcc
    CUDA_HOME=$PWD/kit run -0 "$CUDACC" -c a.cpp
    [ "$output" = '' ]
  done
  CUDA_HOME=$TOOLCHAINS/cuda121 run -0 "$CUDACC" -c a.cpp
  [[ $output == *'but CUDA_HOME is'* ]]
}

@test "doctor tries each compiler, and says how to mend one that fails" {
  need clang++-19
  linked_toolkit kit
  rm kit/nvvm/bin/cicc kit/bin/nvcc
  cp "$NVCC" kit/bin/nvcc
  mkdir bin
  ln -s "$STAND_IN" bin
  export CUDACC_CUDA_PATH=$PWD/kit PATH=$PWD/bin:$PATH
  run -1 "$CUDACC" doctor
  [[ $output == *"FAILS  nvcc 13.0"*"(chosen)"*"To mend it: the toolkit lacks nvvm/bin/cicc"* ]]
  [[ $output == *"ok  clang 19"*"with $PWD/kit"* ]]
  [[ $output == *'nvc++ 24.11'*'has not been run against the real compiler'* ]]
  [[ $output == *'CUDA 13.0'*"$PWD/kit  (NVIDIA layout)"* ]]
}

@test "doctor reports in JSON" {
  run -0 --separate-stderr "$CUDACC" doctor --json
  jq -e --arg nvcc "$NVCC" \
    '.works and (.compilers | map(select(.chosen)) | length == 1 and .[0].path == $nvcc)
     and (.toolkits[0].version | startswith("13.0")) and .cache.problem == null' <<<"$output"
}
