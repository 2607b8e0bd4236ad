#!/usr/bin/env bash
# Shows how cudacc scales: with entries in the cache, headers, arguments and the size of an object.
set -euo pipefail
# shellcheck source=bench/tools.bash
source "$(dirname "$0")/tools.bash"
cd "$WORK"
cp "$ROOT/bench/workloads/"{small.cu,shared.h} .

# fill FOLDER COUNT: the cache gets that many more entries, of 100 bytes.
fill() {
  for shard in $(seq 0 255); do
    local folder
    folder=$(printf '%s/v1/%02x' "$1" "$shard")
    mkdir -p "$folder"
    head -c $((100 * (($2 + 255 - shard) / 256))) /dev/urandom | split -b 100 -a 4 - "$folder/filler"
  done
  CUDACC_DIR=$1 "$CUDACC" clean --keep 1T >/dev/null
}

hit_milliseconds() {
  time_with 50 cudacc "$@"
  awk "BEGIN { printf \"%.2f\\n\", $elapsed / 1000 }"
}

entries() {
  for count in 100 200000; do
    fill "$WORK/$count" $count
    CUDACC_DIR=$WORK/$count with cudacc -c small.cu
  done
  for _ in 1 2 3 4 5 6 7 8 9; do
    for count in 100 200000; do
      CUDACC_DIR=$WORK/$count hit_milliseconds -c small.cu >>"hits$count"
    done
  done
  echo "A hit among 100 and 200,000 entries: $(median <hits100) and $(median <hits200000) ms"
  CUDACC_DIR=$WORK/200000 CUDACC_MAX_SIZE=20M strace -f -qq -e trace=%%stat -o evicting \
    "$CUDACC" -c small.cu -Xptxas -O1
  echo "Entries of the 200,000 that a compile lists to evict: $(grep -c /filler evicting)"
}

headers_and_arguments() {
  mkdir include
  for n in $(seq 10000); do echo "int f$n();" >"include/$n.h"; done
  for count in 100 1000 10000; do
    seq -f '#include "include/%.0f.h"' $count >many.cu
    microseconds with nvcc -ptx many.cu
    local plain=$elapsed
    microseconds with cudacc -ptx many.cu
    echo "$count headers: nvcc $((plain / 1000)) ms, a miss $((elapsed / 1000)) ms," \
      "a hit $(hit_milliseconds -ptx many.cu) ms"
  done
  for count in 100 1000 10000; do
    # Short, since nvcc gives each step to the shell as one word of at most 128 KiB.
    mapfile -t words < <(seq -f '-UM%.0f' $count)
    microseconds with nvcc -ptx small.cu "${words[@]}"
    local plain=$elapsed
    microseconds with cudacc -ptx small.cu "${words[@]}"
    echo "$count arguments: nvcc $((plain / 1000)) ms, a miss $((elapsed / 1000)) ms," \
      "a hit $(hit_milliseconds -ptx small.cu "${words[@]}") ms"
  done
}

# The greatest peak, in kB, among the processes of that call that are cudacc itself.
peak_memory() {
  "$CUDACC" "$@" &
  local call=$! pid
  while [ -e /proc/$call ]; do
    for pid in $call $(pgrep -x -P $call cudacc); do
      awk '/^VmHWM/ { print $2 }' "/proc/$pid/status" 2>/dev/null || true
    done
  done | sort -n | tail -n 1 &
  wait $call
  wait $!
}

large_object() {
  head -c 500M /dev/urandom >blob
  printf '%s\n' 'asm(".section .rodata\n.incbin \"blob\"\n.text"); int external() { return 0; }' >large.cu
  echo "Peak memory with a 500 MB object: a miss $(peak_memory -c large.cu) kB," \
    "a hit $(peak_memory -c large.cu) kB"
}

entries
headers_and_arguments
large_object
