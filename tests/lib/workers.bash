# shellcheck shell=bash
# shellcheck disable=SC2154 # `run` sets output and lines
# What the tests of distcc and of Slurm share.

load "$(dirname "${BASH_SOURCE[0]}")/common.bash"
load "$(dirname "${BASH_SOURCE[0]}")/servers.bash"

setup() {
  isolate
  export CUDACC_DISTRIBUTE_MIN_SECONDS=0
}

# It has what could differ on a worker: names made from the module id, libdevice, and a warning.
write_busy_kernel() {
  cat >"$1" <<'EOF'
#include <cassert>
namespace {
__device__ float bias;
__global__ void wave(float *p) { int unused; assert(p); *p = powf(sinf(*p), j0f(*p)) + bias; }
}
void launch(float *p) { wave<<<1, 32>>>(p); }
EOF
}

# same_as_local ARGUMENT...: leaves sent.out and sent.log, and the trace of the distributed call.
same_as_local() {
  rm -rf "$CUDACC_DIR"
  env -u CUDACC_DISTRIBUTE "$CUDACC" "$@" -o sent.out >local.log 2>&1
  mv sent.out local.out
  rm -rf "$CUDACC_DIR"
  traced "$CUDACC" "$@" -o sent.out >sent.log 2>&1
  diff local.log sent.log
  cmp local.out sent.out
}

# runs_here_after PATTERN: the result is nvcc's, with one warning for both steps.
runs_here_after() {
  write_kernel k.cu
  run -0 "$CUDACC" -cubin k.cu -o sent.cubin
  echo "$output"
  [ ${#lines[@]} = 1 ]
  [[ $output == "cudacc: warning: $CUDACC_DISTRIBUTE: "*$1* ]]
  "$NVCC" -cubin k.cu
  cmp sent.cubin k.cubin
}

worker_is_busy() {
  compgen -G "$WORKER_TMP/cudacc-scratch.*/files" >/dev/null
}
