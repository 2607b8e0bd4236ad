#!/usr/bin/env bats
# Snapshots of the front ends, and how they behave as guests.

load ../lib/common
load ../lib/edits

setup() {
  isolate
  export CUDACC_SNAPSHOT_IDLE=600
}

teardown() {
  "$CUDACC" clean
}

# resumes ARGS...: both front ends start from snapshots, and give what nvcc does.
resumes() {
  matches_nvcc "$@"
  [ "$(origins front-end) $(origins device-compile)" = "ran_from_snapshot ran_from_snapshot" ]
}

# Its instantiation, which no snapshot spares, would take minutes.
write_slow_source() {
  cat >"$1" <<'EOF'
template <int N, class... T> struct Tree { static const int n = Tree<N - 1, int, T...>::n + Tree<N - 1, char, T...>::n; };
template <class... T> struct Tree<0, T...> { static const int n = 1; };
int leaves() { return Tree<22>::n; }
EOF
}

# await_worker: prints the ids of the processes that the snapshots have forked, once there are some.
await_worker() {
  for _ in $(seq 300); do
    pgrep -s "$(residents | paste -sd,)" -x 'cudafe\+\+' && return
    sleep 0.1
  done
  return 1
}

@test "an edit, and another file that reaches the same headers by another way, resume" {
  need "$NVCC121"
  printf '#pragma once\n#include <map>\n#warning noted\ninline int warns() { int idle; return 0; }\n#include <set>\n' >common.h
  printf '#pragma once\n\n#include "common.h"\nint other();\n' >other.h
  for NVCC in "$NVCC" "$NVCC121"; do
    for factor in 2 3; do
      write_kernel kernel "$factor"
      { echo '#include "common.h"' && cat kernel; } >k.cu
      if [ "$factor" = 2 ]; then matches_nvcc k.cu; else resumes k.cu; fi
    done
    grep -q idle ours.err
    printf '// a licence\n#include "other.h"\nstatic __global__ void k() {}\nstatic int unused() { return 0; }
void run() { k<<<1, 1>>>(); }\n' >'second file.cu'
    resumes 'second file.cu'
    grep -q 'second file.cu(4).*unused' ours.err
    matches_nvcc 'second file.cu' -Xcudafe --wrap_diagnostics
    echo 'int broken() { return missing; }' >>'second file.cu'
    matches_nvcc 'second file.cu'
    grep -q '1 error detected in the compilation of "second file.cu"' ours.err
    [ "$(origins front-end)" = ran_from_snapshot ]
  done
}

# bats test_tags=slow
@test "they serve line information, debug information, relocatable code and a source with no symbol" {
  for flags in -lineinfo '-g -rdc=true'; do
    read -ra words <<<"$flags"
    write_kernel a.cu
    write_kernel b.cu 3
    "$CUDACC" "$NVCC" -c "$PWD/a.cu" "${words[@]}"
    "$CUDACC" "$NVCC" -c "$PWD/b.cu" "${words[@]}"
    [ "$(origins front-end) $(origins device-compile)" = "ran_from_snapshot ran_from_snapshot" ]
    "$NVCC" -c "$PWD/b.cu" "${words[@]}" -o plain.o --keep
    same_code b.o plain.o
  done
  echo 'static __global__ void k() {} static void *use __attribute__((used)) = (void *)k;' | tee c.cu >d.cu
  "$CUDACC" -g -rdc=true -c c.cu -o c1.o
  "$CUDACC" -g -rdc=true -c c.cu -o c2.o
  [ "$(origins front-end)" = ran_from_snapshot ]
  "$NVCC" -dlink c1.o c2.o -o linked.o
}

# bats test_tags=slow
@test "they serve another file unless that asks for its own name" {
  write_place_header
  local name
  for name in a other; do
    printf '#include "place.h"\n__global__ void %s(int *p) { *p = logged(); }\n' $name >$name.cu
  done
  matches_nvcc a.cu
  resumes other.cu
  printf '#include "place.h"\ntemplate <char> __global__ void k() {}
void run() { k<*Place::current().file><<<1, 1>>>(); }\n' >named.cu
  matches_nvcc named.cu
  grep -aq _Z1kILc110EEvv ours.o
}

# bats test_tags=slow
@test "a snapshot that has made its module id serves only its own source" {
  printf 'int external;\n__device__ int on_device;\n#include <map>\n#include <set>\n' >common.h
  for name in a b; do
    write_kernel kernel
    { echo '#include "common.h"' && cat kernel; } >$name.cu
    matches_nvcc $name.cu -t 1
  done
  echo 'int more() { return 1; }' >>b.cu
  resumes b.cu -t 1
  echo 'int more() { return 2; }' >>a.cu
  resumes a.cu -t 1
}

@test "an edit to a late header resumes from before it" {
  printf '#include <map>\n#include "late.h"\n__global__ void k(int *p) { *p = LATE; }\n' >k.cu
  echo 'enum { LATE = 1 };' >late.h
  matches_nvcc k.cu
  echo 'enum { LATE = 2 };' >late.h
  resumes k.cu
}

@test "cicc starts early with the module id that cudafe++ announces" {
  echo 'static __global__ void k(int *p) { *p = 1; } void run() { k<<<1, 1>>>(0); }' >k.cu
  matches_nvcc k.cu -t 2
  sed -i 's/= 1/= 2/' k.cu
  resumes k.cu -t 2
  [ "$("$CUDACC" stats --json | jq '[.snapshots[] | select(.title | startswith("cicc"))] | length')" = 1 ]
}

# bats test_tags=slow
@test "a result rests on what its snapshot had read, and a changed tool ends the snapshot" {
  linked_toolkit toolkit
  cp --remove-destination "$TOOLKIT/bin/cudafe++" toolkit/bin
  NVCC=$PWD/toolkit/bin/nvcc
  sleep 1.1
  write_kernel k.cu 2
  matches_nvcc k.cu
  write_kernel k.cu 3
  resumes k.cu
  cp toolkit/bin/cudafe++ newer
  echo >>newer
  mv newer toolkit/bin/cudafe++
  matches_nvcc k.cu
  [ "$(origins front-end)" = ran ]
  write_kernel k.cu 4
  LLVM_OVERRIDE_PRODUCER=other matches_nvcc k.cu
  [ "$(origins device-compile)" = ran ]
}

@test "they hold nothing of the build's, and are private" {
  write_kernel k.cu
  mkfifo tokens
  "$CUDACC" -c k.cu 7<>tokens 2>&1 | cat
  [ "$(residents | wc -l)" = 2 ]
  for pid in $(residents); do
    [ "$(readlink "/proc/$pid/cwd")" = / ]
    [ "$(ps -o sid= -p "$pid")" -eq "$pid" ]
    readlink "/proc/$pid"/fd/* >held
    run ! grep -v -e '^/dev/null$' -e '^socket:' -e "^$CUDACC_DIR/snapshots-" held
    run ! grep -e memfd -e "$TMPDIR" "/proc/$pid/maps"
  done
  [ "$(stat -c %a "$CUDACC_DIR"/snapshots-*)" = 700 ]
  [ -z "$(ls -A "$TMPDIR")" ]
}

# bats test_tags=slow
@test "a caller with other limits, or in another folder, gets a tool with its own" {
  write_kernel k.cu 2
  matches_nvcc k.cu
  write_kernel k.cu 3
  (ulimit -t 1000 && matches_nvcc k.cu)
  [ "$(origins front-end)" = ran ]
  mkdir other
  cd other
  write_kernel k.cu 4
  matches_nvcc k.cu
  [ "$(origins front-end)" = ran ]
}

@test "an interrupt or a timeout ends the resumed tool, and not the snapshot" {
  write_kernel k.cu
  "$CUDACC" -c k.cu
  before=$(residents | sort)
  write_slow_source k.cu
  env --default-signal=INT "$CUDACC" -c k.cu &
  worker=$(await_worker)
  kill -INT $!
  status=0
  wait $! || status=$?
  [ "$status" = 130 ]
  await_ends "$worker"
  CUDACC_FALLBACK=off CUDACC_STEP_TIMEOUT=2 run ! "$CUDACC" -c k.cu
  [[ $output == *'timed out'* ]]
  sleep 0.5
  run ! pgrep -s "$(residents | paste -sd,)" -x 'cudafe\+\+|cicc'
  [ "$(residents | sort)" = "$before" ]
}

# bats test_tags=slow
@test "a snapshot that is killed or stopped, or a worker that is killed in mid-compile, costs only time" {
  write_kernel k.cu
  "$CUDACC" -c k.cu
  write_slow_source k.cu
  sed -i 's/Tree<22>/Tree<13>/' k.cu
  "$CUDACC" -c k.cu -o killed.o 2>err &
  worker=$(await_worker)
  kill -KILL "$worker"
  wait $!
  [ ! -s err ]
  "$NVCC" -c k.cu -o plain.o
  same_code killed.o plain.o
  residents | xargs kill -KILL
  write_kernel k.cu 3
  matches_nvcc k.cu
  write_kernel k.cu 4
  resumes k.cu
  mapfile -t pids < <(residents)
  kill -STOP "${pids[@]}"
  write_kernel k.cu 5
  matches_nvcc k.cu
  kill -CONT "${pids[@]}"
  await_ends "${pids[@]}"
}

@test "stats shows them, clean ends them, and they leave when idle" {
  write_kernel k.cu
  "$CUDACC" -c k.cu
  "$CUDACC" stats | grep 'MB  cudafe++, from k.cu'
  mapfile -t pids < <(residents)
  [[ $("$CUDACC" clean) == *'Ended 2 snapshots.'* ]]
  await_ends "${pids[@]}"
  CUDACC_SNAPSHOT_IDLE=4 "$CUDACC" -c k.cu
  mapfile -t pids < <(residents)
  [ "${#pids[@]}" -gt 0 ]
  await_ends "${pids[@]}"
  [ -z "$(residents)" ]
}

@test "they keep within their budget, and can be turned off" {
  write_kernel k.cu
  CUDACC_SNAPSHOTS=0 matches_nvcc k.cu
  [ -z "$(residents)" ]
  export CUDACC_SNAPSHOT_MEMORY=300M
  for standard in 14 17 20; do
    "$CUDACC" -c k.cu -std=c++$standard -t 1
    "$CUDACC" stats --json | jq -e '[.snapshots[].memory] | length > 0 and add <= 300e6'
  done
  "$CUDACC" clean
  CUDACC_SNAPSHOT_MEMORY=1M matches_nvcc k.cu
  [ -z "$(residents)" ]
}

@test "verify compares them with a fresh run, and turns off one that is wrong" {
  # In this front end, a resumed run writes other bytes than a fresh one.
  cat >fault.c <<'EOF'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
FILE *fopen(const char *path, const char *mode) {
  FILE *file = ((FILE *(*)(const char *, const char *))dlsym(RTLD_NEXT, "fopen"))(path, mode);
  if (file && *mode == 'w' && strstr(path, "stand-in") && strstr(path, ".cpp")) fputs("#error stale\n", file);
  return file;
}
EOF
  gcc -shared -fPIC fault.c -o fault.so
  write_kernel k.cu 2
  export CUDACC_VERIFY=1
  matches_nvcc k.cu
  write_kernel k.cu 3
  matches_nvcc k.cu
  "$CUDACC" stats --check
  write_kernel k.cu 4
  LD_PRELOAD=$PWD/fault.so run "$CUDACC" -c k.cu
  [ "$status" = 0 ]
  [[ $output == 'cudacc: verify: taking a snapshot gave cudafe++ another result'* ]]
  run ! "$CUDACC" stats --check
  write_kernel k.cu 5
  CUDACC_VERIFY=0 LD_PRELOAD=$PWD/fault.so matches_nvcc k.cu
}
