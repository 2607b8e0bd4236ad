# shellcheck shell=bash
# shellcheck disable=SC2154 # `run` sets output and lines
# What the tests of shared caches do as "ci", who fills the cache, and as its readers.

load "$(dirname "${BASH_SOURCE[0]}")/common.bash"
load "$(dirname "${BASH_SOURCE[0]}")/servers.bash"

setup() {
  isolate
  # A busy machine must not pass for a dead server.
  export CUDACC_REMOTE_TIMEOUT=20
}

# as USER COMMAND...: with that user's own checkout, home and cache.
as() (
  home=$BATS_TEST_TMPDIR/$1
  mkdir -p "$home/project"
  cd "$home/project" || return
  export HOME=$home CUDACC_DIR=$home/cache CUDACC_BASE_DIR=$home
  "${@:2}"
)

# Compiles k.cu to k.cubin, and checks it against nvcc's.
build_kernel() {
  local expected=$BATS_RUN_TMPDIR/shared-kernel.cubin
  write_kernel k.cu
  [ -e "$expected" ] || "$NVCC" -cubin k.cu -o "$expected"
  rm -f k.cubin
  "$@" "$CUDACC" -cubin k.cu && cmp k.cubin "$expected"
}

# publishes USER
publishes() {
  run -0 as "$1" build_kernel
  [ -z "$output" ]
  run -0 as "$1" "$CUDACC" flush
  [ -z "$output" ]
}

# hits USER: the whole call, for which nothing runs but the helper.
hits() {
  run -0 as "$1" build_kernel traced
  [ -z "$output" ]
  [ "$(started)" = 1 ]
  [ "$(started cudacc-remote)" = 1 ]
}

# warns USER PATTERN: the build works, and says one thing.
warns() {
  run -0 as "$1" build_kernel
  echo "$output"
  [ ${#lines[@]} = 1 ]
  [[ $output == "cudacc: warning: shared cache "*$2* ]]
}

# fails_with PATTERN [USER]: the same message as a build's, without the cost of compiling.
fails_with() {
  run -1 as "${2:-ci}" "$CUDACC" flush --check
  echo "$output"
  [[ $output == "cudacc: shared cache "*$1* ]]
}
