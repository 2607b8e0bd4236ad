#!/usr/bin/env bats
# Snapshots give way when memory is short.

load ../lib/common
load ../lib/edits

teardown() {
  "$CUDACC" clean
}

# Runs in a mount namespace of its own, where /proc/meminfo is the test's file.
squeeze() {
  mount --bind meminfo /proc/meminfo
  "$CUDACC" -c k.cu
  [ "$(residents | wc -l)" = 2 ]
  "$CUDACC" stats --json | jq -e '.snapshot_memory == 2000000 * 1024'
  printf 'MemTotal: 8000000 kB\nMemAvailable:  900000 kB\n' | dd of=meminfo conv=notrunc
  for _ in $(seq 100); do
    [ -n "$(residents)" ] || break
    sleep 0.1
  done
  [ -z "$(residents)" ]
  "$CUDACC" -c k.cu -DOTHER -std=c++20
  [ -z "$(residents)" ]
}

@test "snapshots leave, and no more are taken, with under an eighth of the memory free" {
  unshare --map-root-user --mount true || skip "needs user namespaces"
  write_kernel k.cu
  printf 'MemTotal: 8000000 kB\nMemAvailable: 7000000 kB\n' >meminfo
  export -f squeeze residents
  CUDACC_SNAPSHOT_IDLE=600 unshare --map-root-user --mount bash -exc squeeze
}
