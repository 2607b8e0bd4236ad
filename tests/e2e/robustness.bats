#!/usr/bin/env bats
# Whatever happens to the cache or to cudacc, the build gets the compiler's output and status.

load ../lib/common
load ../lib/servers

setup() {
  isolate
  export NVCC_APPEND_FLAGS=$LEAN_FLAGS
  write_lean k.cu <<<'__global__ void scale(float *p) { p[threadIdx.x] *= FACTOR; }'
  "$NVCC" -c k.cu -DFACTOR=2 -o plain.o
}

# compiles [COMMAND PREFIX...]: quietly, and to the right object.
compiles() {
  rm -f k.o
  run -0 "$@" "$CUDACC" -c k.cu -DFACTOR=2
  [ -z "$output" ]
  same_code k.o plain.o
}

# Runs a command with a small or read-only file system on $CUDACC_DIR, in a namespace of its own.
with_cache_mounted() {
  # shellcheck disable=SC2016 # the inner shell expands them
  unshare -rm sh -c 'mount -t tmpfs -o "$1" none "$CUDACC_DIR" && shift && exec "$@"' - "$@"
}

# A ptxas that waits, so that a signal finds it running. It notes its id in ptxas.pid.
stall_ptxas() {
  linked_toolkit toolkit
  wrap_tool toolkit/bin/ptxas '[ ! -e stall ] || { sleep 60 & echo $! >ptxas.pid; wait; }'
  export CUDACC_BACKEND=$PWD/toolkit/bin/nvcc
  : >stall
}

is_empty() {
  [ -z "$(ls -A "$1")" ]
}

@test "any cache file may be truncated, bit-flipped or deleted" {
  compiles
  cp -a "$CUDACC_DIR" sound
  local file size
  for damage in truncate flip delete; do
    # The whole call's entries are the newest; without them, every step's are read.
    for newest in 2 3 4 1000; do
      rm -rf "$CUDACC_DIR"
      cp -a sound "$CUDACC_DIR"
      while read -r file; do
        size=$(stat -c %s "$file")
        case $damage in
        truncate) truncate -s $((size / 2)) "$file" ;;
        flip) printf '\252' | dd of="$file" bs=1 seek=$((size * 2 / 3)) conv=notrunc status=none ;;
        delete) rm "$file" ;;
        esac
      done < <(find "$CUDACC_DIR" -type f -printf '%T@ %p\n' | sort -rn | head -n $((newest + 2)) | cut -d' ' -f2-)
      compiles
    done
    compiles traced
    [ "$(started)" = 0 ]
    "$CUDACC" stats >/dev/null
  done
}

@test "a large output is kept uncompressed, and damage to it is noticed" {
  echo '__device__ int table[50000] = {1};' >>k.cu
  "$NVCC" -c k.cu -DFACTOR=2 -o plain.o
  compiles
  compiles traced
  [ "$(started)" = 0 ]
  local entry
  entry=$(grep -rla ^cudaccP "$CUDACC_DIR")
  cmp -i 4096:0 "$entry" k.o
  printf '\252' | dd of="$entry" bs=1 seek=100000 conv=notrunc status=none
  compiles
}

@test "a limit on file sizes that the cache's own files exceed fails no hit" {
  # Only a source of some size has its digest noted.
  seq -f '// %g' 1000 >>k.cu
  compiles
  truncate -s 200k "$CUDACC_DIR/journal/current"
  touch k.cu
  # The note is made once the file has settled, at a place that is now and then within the limit.
  for _ in $(seq 100); do
    compiles strace -fqq -y -e trace=execve,write,pwrite64 -o calls prlimit --fsize=20000
    # prlimit and cudacc, and no tool
    [ "$(grep -c ' execve(' calls)" = 2 ]
    grep -q '/journal/current>.* EFBIG' calls
    if grep -q '/digests>.* EFBIG' calls; then break; fi
    if grep -q '/digests>' calls; then touch k.cu; fi
  done
  grep -q '/digests>.* EFBIG' calls
}

@test "a cache that is full or read-only fails no build" {
  [ -n "${CI:-}" ] || unshare -rm true || skip "needs a mount namespace"
  mkdir "$CUDACC_DIR"
  compiles with_cache_mounted size=16k
  compiles with_cache_mounted ro
}

@test "a cache that is unwritable or homeless fails no build" {
  CUDACC_DIR=/proc/nowhere compiles
  : >file
  CUDACC_DIR=$PWD/file compiles
  compiles env -u HOME -u CUDACC_DIR
  compiles env -u CUDACC_DIR HOME=/proc/nowhere
  compiles prlimit --fsize=100000000
}

@test "an observer that cannot be loaded costs only the cache" {
  mkdir damaged
  cp -a "$BUILD"/{bin,lib,etc} damaged
  echo 'not a library' >damaged/lib/cudacc/observer.so
  CUDACC=$PWD/damaged/bin/cudacc compiles
  rm damaged/lib/cudacc/observer.so
  CUDACC=$PWD/damaged/bin/cudacc compiles
  [ "$(counted unobserved)" = 2 ]
}

@test "a static tool behind a script is not cached" {
  linked_toolkit toolkit
  echo 'int main(void) { return 0; }' | cc -static -x c - -o static-tool
  wrap_tool toolkit/bin/ptxas ./static-tool
  CUDACC_BACKEND=$PWD/toolkit/bin/nvcc compiles
  [ "$(counted unobserved)" = 1 ]
}

@test "without a temporary folder, it fails or succeeds as nvcc does" {
  run env TMPDIR=/proc/nowhere "$NVCC" -c k.cu -DFACTOR=2
  run "-$status" env TMPDIR=/proc/nowhere "$CUDACC" -c k.cu -DFACTOR=2
  [[ $output != *cudacc* ]]
}

@test "on a signal, children die, temporaries go and no output appears" {
  stall_ptxas
  for signal in TERM HUP INT KILL; do
    rm -f ptxas.pid
    env --default-signal=INT "$CUDACC" -c k.cu -DFACTOR=2 -MD 3>&- &
    local pid=$! status=0
    eventually test -s ptxas.pid
    kill -s $signal $pid
    wait $pid || status=$?
    [ "$status" = $((128 + $(kill -l $signal))) ]
    eventually is_gone "$(cat ptxas.pid)"
    eventually is_empty "$TMPDIR"
    [ ! -e k.o ]
    [ ! -e "$CUDACC_DIR/bundles" ]
  done
  rm stall
  compiles
}

# killed_at SYSCALL N: compiles, but gets SIGKILL as it enters that call for the Nth time, if it does.
killed_at() {
  run strace -qq -o /dev/null -e "trace=$1" -e "inject=$1:signal=KILL:when=$2" \
    "$CUDACC" -c k.cu -DFACTOR=2
}

# prepare_for miss|hit|overwrite
prepare_for() {
  rm -f k.o
  [ "$1" != miss ] || rm -rf "$CUDACC_DIR/v1"
  [ "$1" != overwrite ] || cp old.o k.o
}

# survives_kills miss|hit|overwrite PATTERN: at each system call in turn whose name starts so.
survives_kills() {
  local calls call n
  prepare_for "$1"
  strace -qq -o calls -e signal=none -e "trace=/^($2)" "$CUDACC" -c k.cu -DFACTOR=2
  # strace counts each name by itself.
  calls=$(cut -d'(' -f1 calls | sort -u | grep .)
  for call in $calls; do
    for ((n = 1; ; n++)); do
      echo "$1: $call $n"
      prepare_for "$1"
      killed_at "$call" $n
      [ "$status" != 0 ] || break
      [ "$status" = 137 ]
      if [ "$1" = overwrite ]; then
        cmp -s k.o old.o || same_code k.o plain.o
      else
        [ ! -e k.o ] || same_code k.o plain.o
        [ "$(echo .cudacc*)" = '.cudacc*' ]
      fi
      compiles
    done
    [ $n -gt 1 ]
  done
}

@test "kill -9 at any moment leaves no partial output, and its temporaries are swept" {
  local changes='write|copy_file_range|link|rename'
  # Between steps, and wherever the driver writes or names a file.
  survives_kills miss "clone|$changes"
  survives_kills hit "$changes"

  # By then every step has ended, so that only a later miss can clear up.
  prepare_for miss
  killed_at copy_file_range 1
  run ! is_empty "$TMPDIR"
  "$CUDACC" -c k.cu -DFACTOR=3 -o old.o
  is_empty "$TMPDIR"
  compiles
  [ "$(echo .cudacc*)" = '.cudacc*' ]

  # An old output is swapped out through a .cudacc-* name, which a kill just then leaves for good.
  survives_kills overwrite "$changes|unlink"
}

@test "identical misses compile once, and a dead holder blocks no one" {
  stall_ptxas
  wrap_tool toolkit/nvvm/bin/cicc 'echo ran >>cicc.log'
  "$CUDACC" -c k.cu -DFACTOR=2 -o first.o 3>&- &
  local holder=$! waiters=()
  eventually test -s ptxas.pid
  rm stall
  for n in 1 2 3 4; do
    "$CUDACC" -c k.cu -DFACTOR=2 -o $n.o 3>&- &
    waiters+=($!)
  done
  sleep 1
  kill -9 $holder
  for n in 1 2 3 4; do
    wait "${waiters[n - 1]}"
    same_code $n.o plain.o
  done
  [ "$(wc -l <cicc.log)" = 1 ]
}

@test "64 processes on the same and different keys, while eviction and clean run" {
  export CUDACC_MAX_SIZE=600k
  local compilers=()
  for factor in 0 1 2 3; do "$NVCC" -cubin k.cu -DFACTOR=$factor -o plain$factor.cubin; done
  for n in $(seq 64); do
    "$CUDACC" -cubin k.cu -DFACTOR=$((n % 4)) -o "$n.cubin" 2>>errors 3>&- &
    compilers+=($!)
  done
  for _ in $(seq 8); do
    "$CUDACC" clean >/dev/null
    sleep 0.3
  done
  for n in $(seq 64); do
    wait "${compilers[n - 1]}"
    cmp "$n.cubin" plain$((n % 4)).cubin
  done
  [ ! -s errors ]
}

@test "the cache stays within its limit, and keeps what was used last" {
  "$CUDACC" -ptx k.cu -DFACTOR=1
  local one
  one=$(find "$CUDACC_DIR"/v1/?? -type f -printf '%s\n' | awk '{ sum += $1 } END { print sum }')
  export CUDACC_MAX_SIZE=$((3 * one))B
  for factor in 2 3 4 5 6 7; do
    "$CUDACC" -ptx k.cu -DFACTOR=$factor
    traced "$CUDACC" -ptx k.cu -DFACTOR=1
    [ "$(started)" = 0 ]
  done
  [ "$(find "$CUDACC_DIR"/v1/?? -type f -printf '%s\n' | awk '{ sum += $1 } END { print sum }')" -le $((3 * one)) ]
  traced "$CUDACC" -ptx k.cu -DFACTOR=2
  [ "$(started cicc)" = 1 ]
}

@test "the cache is private, unless it is shared with a group" {
  umask 0
  compiles
  [ -z "$(find "$CUDACC_DIR" -perm /077)" ]
  [ "$(stat -c %a k.o)" = 666 ]
  umask 077
  export CUDACC_DIR=$PWD/shared CUDACC_GROUP_SHARED=1
  compiles
  [ -z "$(find shared -name 'snapshots-*' -prune -o \( -perm /007 -o ! -perm -060 -o -type d ! -perm -2010 \) -print)" ]
  [ "$(stat -c %a k.o)" = 600 ]
}

@test "an options file that includes itself is an error that says so" {
  echo '-optf self' >self
  run -1 "$CUDACC" -optf self -c k.cu
  [ "$output" = "cudacc: options file self: it includes itself" ]
}
