#!/usr/bin/env bats
# The retry ladder, on the real nvcc with one of its tools made to fail.
# shellcheck disable=SC2016,SC2154 # shell text for the tools; bats sets stderr

load ../lib/failures

setup() {
  isolate
  export CUDACC_FALLBACK=flags
  write_kernel k.cu
}

@test "only the failing step and architecture change, and each later build repeats the notice" {
  break_tool ptxas "$(crashes_unless '*sm_80*|*" -O1 "*')"
  compile=("$CUDACC" "$BROKEN_NVCC" -fatbin k.cu -Xptxas -O3
    -gencode 'arch=compute_80,code=sm_80' -gencode 'arch=compute_80,code=sm_86')
  run -0 "${compile[@]}"
  notice=$output
  [[ ${lines[0]} == "cudacc: ptxas for sm_86 crashed on k.cu: Segmentation fault" ]]
  [[ ${lines[1]} == "cudacc: rescued with -Xptxas -O1 on ptxas for sm_86 only; "*slower ]]
  [ "${#lines[@]}" = 3 ]
  # The second -O3 is plain nvcc's, which shows that the crash is not cudacc's doing.
  [ "$(grep sm_86 "$BROKEN_LOG" | grep -o ' -O[0-9]' | xargs)" = "-O3 -O3 -O2 -O1" ]
  [ "$(grep sm_80 "$BROKEN_LOG" | grep -o ' -O[0-9]' | sort -u)" = " -O3" ]

  mv k.fatbin first.fatbin
  run -0 traced "${compile[@]}"
  [ "$output" = "$notice" ]
  [ "$(started)" = 0 ]
  cmp k.fatbin first.fatbin

  rm k.fatbin
  CUDACC_FALLBACK=off run ! "${compile[@]}"
  [[ $output == *"fallback is off"* ]]
  [ ! -e k.fatbin ]
  [ "$(bundle_count)" = 1 ]

  break_tool ptxas ': a new release'
  run -0 "${compile[@]}"
  [ "$output" = "" ]
}

@test "a ptxas failure can be rescued in the step that feeds it, with nvcc's own code" {
  break_tool cicc 'case " $* " in *" -O0 "*) touch "$HOME/unoptimised" ;; esac'
  break_tool ptxas '[ -e "$HOME/unoptimised" ] || { echo "ptxas fatal   : Never seen before" >&2; exit 255; }'
  run -0 "$CUDACC" "$BROKEN_NVCC" -cubin k.cu -Xcicc -O2
  [[ $output == *"rescued with -Xcicc -O0 on cicc for compute_75 only"* ]]
  "$NVCC" -cubin k.cu -Xcicc -O0 -o plain.cubin
  same_code k.cubin plain.cubin
}

@test "two architectures that fail alike are each rescued, with one bundle" {
  break_tool ptxas "$(crashes_unless '*" -O2 "*')"
  run -0 "$CUDACC" "$BROKEN_NVCC" -fatbin k.cu -arch=compute_80 -code=sm_80,sm_86
  [[ $output == *"-O2 on ptxas for sm_80 only"* ]]
  [[ $output == *"-O2 on ptxas for sm_86 only"* ]]
  [ "$(bundle_count)" = 1 ]
}

@test "a hung step times out and is rescued" {
  break_tool ptxas 'case " $* " in *" -O1 "*) ;; *) exec sleep 600 ;; esac'
  "$NVCC" -ptx k.cu
  CUDACC_STEP_TIMEOUT=3 run -0 "$CUDACC" "$BROKEN_NVCC" -cubin k.ptx
  [[ $output == *"ptxas for sm_75 timed out"*"rescued with -Xptxas -O1"* ]]
  [ "$(manifest .failure.kind)" = hang ]
  run -1 "$CUDACC" bundle replay
}

@test "a step killed for memory runs again with the same flags, and is no rescue" {
  break_tool ptxas '[ -e "$HOME/killed" ] || { touch "$HOME/killed"; die KILL; }'
  run -0 "$CUDACC" "$BROKEN_NVCC" -cubin k.cu
  [[ $output == *"ran out of memory"*"alone, with the same flags"* ]]
  [ "$(wc -l <"$BROKEN_LOG") $(sort -u "$BROKEN_LOG" | wc -l)" = "2 1" ]
  CUDACC_FALLBACK=off run -0 "$CUDACC" "$BROKEN_NVCC" -cubin k.cu
  [ "$output" = "" ]
}

@test "Ctrl-C is not a crash" {
  break_tool ptxas 'die INT'
  run ! env --default-signal=INT "$CUDACC" "$BROKEN_NVCC" -cubin k.cu
  [[ $output != *cudacc:* ]]
  [ "$(wc -l <"$BROKEN_LOG") $(bundle_count)" = "1 0" ]
}

@test "Ctrl-C during a retry ends the call, and leaves nothing behind" {
  break_tool ptxas 'case " $* " in *" -O2 "*) touch "$HOME/retrying"; exec sleep 60 ;; *) die SEGV ;; esac'
  printf '.version 8.0\n.target sm_75\n.address_size 64\n.entry k() { ret; }\n' >k.ptx
  env --default-signal=INT "$CUDACC" "$BROKEN_NVCC" -cubin k.ptx 2>log &
  timeout 60 sh -c 'until [ -e "$HOME/retrying" ]; do sleep 0.1; done'
  kill -INT $!
  wait $! || status=$?
  [ "$status $(wc -l <"$BROKEN_LOG") $(ls -A "$TMPDIR")" = "130 3 " ]
  run ! grep cudacc: log
}

@test "a host compiler's crash is rescued" {
  cat >g++ <<'SCRIPT'
#!/bin/sh
case " $* " in *" -E "*) ;; *" -O3 "*.cpp" "*)
  echo "k.cu:2:1: internal compiler error: in expand_expr, at expr.cc:9" >&2
  exit 4 ;;
esac
exec /usr/bin/g++ "$@"
SCRIPT
  chmod +x g++
  run -0 "$CUDACC" "$NVCC" -ccbin "$PWD/g++" -O3 -c k.cu
  [[ $output == *"internal compiler error"*"rescued with -Xcompiler -O1"* ]]
  nm -C k.o | grep -q 'T launch'
  run -1 "$CUDACC" bundle replay
}

@test "a user's error behind a rescued step is shown too" {
  break_tool cicc "$(crashes_unless '*" -O1 "*')"
  echo '__global__ void bad() { asm("frobnicate;"); }' >>k.cu
  run ! "$CUDACC" "$BROKEN_NVCC" -cubin k.cu
  [[ $output == *"cicc for compute_75 crashed"*"frobnicate"* ]]
  [ ! -e k.cubin ]
}

@test "a call that went to the plain compiler is rescued by the driver's flags" {
  break_tool ptxas "$(crashes_unless '*" -O1 "*')"
  run -0 "$CUDACC" "$BROKEN_NVCC" -cubin k.cu -Xptxas -O3 --time times.csv
  [[ $output == *"rescued with -Xptxas -O1; "* ]]
  [ "$(manifest .failure.step)" = whole ]
  "$NVCC" -cubin k.cu -Xptxas -O1 -o plain.cubin
  same_code k.cubin plain.cubin
  rm k.cu
  run -1 "$CUDACC" bundle replay
}

@test "a user's rule comes first, and a bad one is named and left out" {
  break_tool ptxas "$(crashes_unless '*--allow-expensive-optimizations=false*')"
  cat >rules.conf <<'RULES'
rules = (
  { patern = "x"; try = "nvcc-ptxas-O0"; },
  { compiler = "nvcc"; max_version = "12"; try = "nvcc-ptxas-O0"; },
  { compiler = "nvcc"; min_version = "13.0"; step = "device-assemble"; pattern = "^Segmentation";
    try = ({ add = "--allow-expensive-optimizations=false"; }); reason = "our ticket 7"; }
);
RULES
  CUDACC_FALLBACK_RULES=rules.conf run -0 "$CUDACC" "$BROKEN_NVCC" -cubin k.cu
  [[ $output == *"rules.conf:2: unknown key 'patern'"* ]]
  [[ $output == *"rescued with --allow-expensive-optimizations=false"*"(our ticket 7)"* ]]
  [ "$(wc -l <"$BROKEN_LOG")" = 3 ]
}

@test "a risky change is only suggested, until a rule turns it on" {
  enter_case nvcc121-ptxas-regalloc
  "$NVCC121" -arch=compute_90a -ptx k.cu
  compile=("$CUDACC" "$NVCC121" -gencode 'arch=compute_90a,code=sm_90a' -maxrregcount=32 -cubin k.ptx)
  run -255 "${compile[@]}"
  [[ $output == *'may help, but it lowers the largest block'*'try = ["no-register-cap"]'* ]]
  echo 'rules = ({ pattern = "Register allocation"; try = ["no-register-cap"]; });' >rules.conf
  CUDACC_FALLBACK_RULES=rules.conf run -0 "${compile[@]}"
  [[ $output == *"rescued with -maxrregcount removed"*"lowers the largest block"* ]]
}

@test "a translated compile is rescued from a crash of ptxas" {
  need clang++-22
  write_kernel k.cu
  break_tool ptxas "$(crashes_unless '*" -O1 "*|*" --help "*')"
  export CUDACC_BACKEND=clang++-22
  CUDACC_CUDA_PATH=${BROKEN_NVCC%/bin/nvcc} run -0 "$CUDACC" -cubin k.cu
  [[ $output == *'cudacc: rescued with '*-O1* ]]
  "$CUDACC" -cubin k.cu -Xptxas -O1 -o plain.cubin
  same_code k.cubin plain.cubin

  # Only a change to clang's flags helps here, and that step is two before ptxas.
  echo '__global__ void k(int *p, int n) { for (int i = 0; i < n; i++) p[i] = i; }' >loop.cu
  # shellcheck disable=SC2016 # the stand-in expands it
  break_tool ptxas 'for word; do case $word in *.ptx) grep -q __local_depot "$word" || die SEGV ;; esac; done'
  CUDACC_CUDA_PATH=${BROKEN_NVCC%/bin/nvcc} run -0 "$CUDACC" -cubin loop.cu
  [[ $output == *'cudacc: rescued with '*'-O0 on clang'* ]]
}

@test "another compiler is the last rung, and its result goes only to those who allow it" {
  need clang++-22
  enter_case nvcc130-cicc-global-cycle
  CUDACC_FALLBACK=compilers run -0 "$CUDACC" "${command[@]}"
  [[ $output == *"rescued with another compiler, clang"*"kernels differ or are missing"* ]]
  readelf -S k.o | grep -q nv_fatbin
  rm k.o
  unset CUDACC_FALLBACK
  run -1 "$CUDACC" "${command[@]:1}"
  [[ $output == *"cudacc: clang "*" compiles this file, and CUDACC_FALLBACK=compilers"*"#if"* ]]
  [ ! -e k.o ]
}

@test "a device link that crashes is bundled with its objects, and goes to no other compiler" {
  break_tool nvlink 'die SEGV'
  mkdir objects
  "$NVCC" -dc k.cu -o objects/k.o
  CUDACC_FALLBACK=compilers run ! "$CUDACC" "$BROKEN_NVCC" -dlink "$PWD/objects/k.o"
  [ "$(manifest '"\(.failure.tool) \(.attempts | length)"')" = "nvlink 1" ]
  rm -r objects
  run -1 "$CUDACC" bundle replay
  run -0 "$CUDACC" bundle replay --with "$NVCC"
}

# nvhpc FAILURE CURE FLAG...: the stand-in prints a recorded failure unless it is given the cure.
nvhpc() {
  rm -rf "$CUDACC_DIR" k.o
  echo 'int answer() { return 42; }' >k.cpp
  NVHPC_STAND_IN_FAIL=$1 NVHPC_STAND_IN_CURE=$2 "$CUDACC" "$ROOT/tests/stand-ins/nvc++" "${@:3}" -c k.cpp
}

@test "nvc++'s recorded failures are rescued by the flags that were reported to help" {
  for case in 'B1 -O1 -O3' 'B10 -Mnovect -fast -O4' 'B11 -g -O2' 'B12 -Mnovect -fast -O3' 'B14 -O2 -O3'; do
    read -ra words <<<"$case"
    run -0 nvhpc "${words[@]}"
    [[ $output == *"cudacc: rescued with ${words[1]}; "* ]]
    nm -C k.o | grep -q 'T answer'
  done
  NVHPC_STAND_IN_FAIL=B14 run -1 "$CUDACC" bundle replay
}

@test "nvc++'s other faults are retried and bundled, and its users' errors are not retried" {
  for case in B{2,3,5,9,13,15,16}:backend B{4,7,8}:crash; do
    run -2 nvhpc "${case%:*}" -none
    [ "$case $(manifest '"\(.failure.kind) \(.attempts | length > 1)"')" = "$case ${case#*:} true" ]
  done
  run -2 nvhpc U6 -O0
  [ "$(manifest '"\(.failure.kind) \(.attempts | length)"')" = "source 1" ]
  run ! nvhpc U4 -O0
  [[ $output == *'cudacc: cure: set CUDACC_CUDA_PATH or NVHPC_CUDA_HOME'* ]]
  for case in B6 U{1,2,3,5}; do
    run ! nvhpc "$case" -O0
    [[ $output != *cudacc:* ]]
    [ "$case $(bundle_count)" = "$case 0" ]
  done
}
