#!/usr/bin/env bats

load ../lib/workers

# use_distccd [TOOLKIT]
use_distccd() {
  start_distccd "$@"
  export CUDACC_DISTRIBUTE=distcc DISTCC_HOSTS=127.0.0.1:$PORT/2
}

served() {
  grep -c COMPILE_OK "$SERVERS/distccd.log" || true
}

has_served() {
  [ "$(served)" = "$1" ]
}

@test "distcc: outputs and diagnostics are those of a local compile" {
  use_distccd
  write_busy_kernel k.cu
  same_as_local -c k.cu -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90
  [ "$(device_tools_started)" = 0 ]
  eventually has_served 4
  grep -q 'k.cu(.*unused' sent.log
  "$NVCC" -c k.cu -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 \
    -o plain.o 2>plain.log
  same_code sent.out plain.o
  run -1 compgen -G "$WORKER_TMP/cudacc*"
}

@test "distcc: a worker's results are cached like local ones" {
  use_distccd
  write_kernel k.cu
  "$CUDACC" -cubin k.cu -o first.cubin
  eventually has_served 2
  traced "$CUDACC" -cubin k.cu -o first.cubin
  [ "$(started)" = 0 ]
  "$NVCC" -cubin k.cu
  cmp first.cubin k.cubin
}

@test "distcc: steps are sent with the cache off too" {
  use_distccd
  write_kernel k.cu
  CUDACC_DISABLE=1 traced "$CUDACC" -ptx k.cu -o sent.ptx
  [ "$(device_tools_started)" = 0 ]
  "$NVCC" -ptx k.cu
  cmp sent.ptx k.ptx
}

@test "distcc: short steps stay here, but a template may not be short" {
  use_distccd
  write_kernel k.cu
  unset CUDACC_DISTRIBUTE_MIN_SECONDS
  traced "$CUDACC" -cubin k.cu
  [ "$(started distcc)" = 0 ]
  echo 'template <int N> __global__ void k() {} template __global__ void k<1>();' >other.cu
  traced "$CUDACC" -cubin other.cu
  [ "$(started cicc) $(started ptxas)" = "0 1" ]
}

@test "distcc: steps that look at the sources or the working folder stay here" {
  use_distccd
  write_kernel k.cu
  same_as_local -cubin -lineinfo "$PWD/k.cu"
  [ "$(started cicc) $(started ptxas)" = "0 1" ]
  same_as_local -cubin -lineinfo k.cu
  [ "$(started distcc)" = 0 ]
  same_as_local -cubin -G "$PWD/k.cu"
  [ "$(started distcc)" = 0 ]
}

@test "distcc: a worker with another toolkit refuses, and the steps run here" {
  make_server_folder
  mkdir -p "$SERVERS/other/nvvm/bin"
  cp /bin/true "$SERVERS/other/nvvm/bin/cicc"
  use_distccd "$SERVERS/other"
  runs_here_after "no cicc equal to the sender's"
}

@test "distcc: with no worker the steps run here" {
  export CUDACC_DISTRIBUTE=distcc
  DISTCC_HOSTS=127.0.0.1:$(free_port) runs_here_after "Connection refused"
}

@test "distcc: steps that come back run one for each processor" {
  write_kernel k.cu
  export CUDACC_DISTRIBUTE=distcc
  DISTCC_HOSTS=127.0.0.1:$(free_port) taskset -c "$(taskset -cp $$ | grep -oE '[0-9]+$')" \
    strace -f --seccomp-bpf -qq -o calls -e trace=execve,exit_group -e signal=none "$CUDACC" \
    -fatbin k.cu --threads 2 -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90
  # shellcheck disable=SC2016 # awk's fields
  run -0 awk '/execve\("[^"]*\/cicc"/ { running[$1]; if (++now > most) most = now }
    /exit_group/ && $1 in running { now-- } END { print most }' calls
  [ "$output" = 1 ]
}

@test "distcc: a worker killed in the middle of a step loses nothing" {
  use_distccd
  write_busy_kernel k.cu
  "$CUDACC" -cubin -w k.cu -o sent.cubin 2>messages 3>&- &
  build=$!
  eventually worker_is_busy
  kill_server "$SERVER"
  wait $build
  [ "$(grep -c '^cudacc: warning: distcc' messages)" = 1 ]
  "$NVCC" -cubin -w k.cu
  cmp sent.cubin k.cubin
}

@test "distcc: a compile error on a worker is reported as nvcc reports it" {
  use_distccd
  echo '__global__ void k() { undeclared(); }' >k.cu
  run "$NVCC" -cubin k.cu
  expected="$status $output"
  run "$CUDACC" -cubin k.cu
  [ "$status $output" = "$expected" ]
  eventually has_served 1
}

@test "distcc: a crash on a worker goes through the usual retry and bundle, without credentials" {
  use_distccd
  export CUDACC_BUNDLE_DIR=$PWD/bundles CUDACC_FALLBACK=flags
  export CUDACC_REMOTE=file://$PWD/shared CUDACC_REMOTE_TOKEN=hunter2 AWS_SECRET_ACCESS_KEY=hunter2
  # This crashes the ptxas of CUDA 13.0.
  echo '__global__ void k(char **out) { alignas(1 << 28) char mark[4]; *out = mark; }' >k.cu
  run traced "$CUDACC" -cubin k.cu
  [ "$(started distcc)" -ge 2 ]
  [[ $output == *"cudacc: "*ptxas*.tar.gz* ]]
  [[ $output != *"warning: distcc"* ]]
  tar -xzOf bundles/*.tar.gz >contents
  run -1 grep -a hunter2 contents
}
