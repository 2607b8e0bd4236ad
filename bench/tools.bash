# shellcheck shell=bash
# What the benchmarks share: the contenders, each at its best, a timer and a median.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
: "${BUILD:=$ROOT/build}" "${TOOLCHAINS:=$ROOT/.toolchains}"
CUDACC=$BUILD/bin/cudacc
NVCC=$(command -v nvcc)
PATH=$TOOLCHAINS/tools/bin:$PATH
unset "${!CUDACC_@}" "${!CCACHE_@}" "${!SCCACHE_@}" MAKEFLAGS XDG_CONFIG_HOME

WORK=$(readlink -f "$(mktemp -d)")
export HOME=$WORK CUDACC_DIR=$WORK/cache/cudacc
export CCACHE_DIR=$WORK/cache/ccache CCACHE_NOHASHDIR=1 CCACHE_INODECACHE=1
export CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime
export SCCACHE_DIR=$WORK/cache/sccache SCCACHE_SERVER_UDS=$WORK/sccache.socket SCCACHE_IDLE_TIMEOUT=0

stop_sccache() {
  [ ! -S "$SCCACHE_SERVER_UDS" ] || sccache --stop-server >/dev/null 2>&1 || true
}
trap 'stop_sccache; rm -rf "$WORK"' EXIT

empty_caches() {
  stop_sccache
  rm -rf "$WORK/cache"
  sccache --start-server >/dev/null 2>&1
}

# with TOOL ARGS...: nvcc's arguments, through that contender.
with() {
  case $1 in
  nvcc) "$NVCC" "${@:2}" ;;
  nvcc-t0) "$NVCC" -t0 "${@:2}" ;;
  cudacc) "$CUDACC" "$NVCC" "${@:2}" ;;
  *) "$1" "$NVCC" "${@:2}" ;;
  esac
}

# microseconds REPEATS COMMAND...: sets $elapsed, for one run.
microseconds() {
  local started=${EPOCHREALTIME/[.,]/} i
  for ((i = 0; i < $1; i++)); do "${@:2}"; done
  # shellcheck disable=SC2034 # for the caller
  elapsed=$(((${EPOCHREALTIME/[.,]/} - started) / $1))
}

median() {
  sort -g | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
}

# A digest of an object's or a program's host and device code.
code_of() {
  readelf -SW "$1" | sed -n 's/^ *\[ *\([0-9]*\)\] /\1 /p' |
    awk '$8 ~ /A/ && $2 != ".note.gnu.build-id" { print "-x" $1 }' | xargs readelf "$1" | cksum
}
