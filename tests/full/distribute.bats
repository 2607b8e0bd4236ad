#!/usr/bin/env bats
# Workers against local compiles, over options and toolkits.

load ../lib/workers

# sweep NVCC
sweep() {
  need "$1"
  start_distccd "$(dirname "$(dirname "$1")")"
  export CUDACC_DISTRIBUTE=distcc DISTCC_HOSTS=127.0.0.1:$PORT/2
  write_busy_kernel k.cu
  while read -ra options <&4; do
    echo "${options[*]}"
    same_as_local "$1" -arch=sm_80 "${options[@]}" k.cu
    [ "$(device_tools_started)" = 0 ]
  done 4<<'EOF'
-c
-dc -O3 --use_fast_math -maxrregcount 40 -std=c++20
-c -g -Xcompiler -fPIC
-ptx --extended-lambda --expt-relaxed-constexpr -restrict
-fatbin -Xptxas -O1,-dlcm=cg,-warn-spills -diag-suppress 177 -Werror all-warnings
EOF
  # IR holds the working folder.
  same_as_local "$1" -arch=sm_80 -dc -dlto k.cu
  [ "$(started distcc)" = 0 ]
  # With no external symbol, names come from the process id, and in CUDA 12 the source's time.
  echo 'static __device__ int n; static __global__ void k() { n++; } static auto *p = k;' >k.cu
  for options in -dc "-ptx -rdc=true"; do
    # shellcheck disable=SC2086 # several words
    CUDACC_BASE_DIR=$PWD same_as_local "$1" $options -w -arch=sm_80 "$PWD/k.cu"
    [ "$(started distcc)" -gt 0 ]
  done
}

@test "distcc: nvcc on PATH" {
  sweep "$NVCC"
}

@test "distcc: nvcc 12.1" {
  sweep "$NVCC121"
}

@test "distcc: nvcc 13.2" {
  sweep "$TOOLCHAINS/cuda132/bin/nvcc"
}

@test "distcc: a worker picks the sender's toolkit among several, and one without it is passed over" {
  need "$NVCC121"
  start_distccd "$TOOLCHAINS/cuda121"
  wrong=127.0.0.1:$PORT
  start_distccd "$TOOLCHAINS/cuda121:$TOOLKIT"
  export CUDACC_DISTRIBUTE=distcc DISTCC_HOSTS="$wrong 127.0.0.1:$PORT"
  runs_here_after "no cicc equal to the sender's"
  write_kernel other.cu 3
  run -0 traced "$CUDACC" -cubin other.cu
  [ -z "$output" ]
  [ "$(device_tools_started)" = 0 ]
}

@test "distcc: a hung worker is given up on" {
  start_distccd
  kill -STOP -- "-$SERVER"
  export CUDACC_DISTRIBUTE=distcc DISTCC_HOSTS=127.0.0.1:$PORT DISTCC_IO_TIMEOUT=2
  runs_here_after "timeout"
}

@test "distcc: an interrupted build stops its worker" {
  start_distccd
  export CUDACC_DISTRIBUTE=distcc DISTCC_HOSTS=127.0.0.1:$PORT
  echo '#include <cub/cub.cuh>' >k.cu
  "$CUDACC" -cubin k.cu 2>messages 3>&- &
  build=$!
  eventually worker_is_busy
  kill -TERM $build
  wait $build || status=$?
  [ "$status" = 143 ]
  eventually eval '! worker_is_busy'
  [ ! -s messages ]
  [ ! -e k.cubin ]
}
