#!/usr/bin/env bats
# Calls that nvcc carries out or refuses in its own way, and that cudacc must not change.
# shellcheck disable=SC2016,SC2154,SC2086 # shell text for the tools; LEAN_FLAGS is several words

load ../lib/failures

setup() {
  isolate
  write_lean k.cu <<<'__global__ void kernel(int *p) { *p = 1; }'
  echo 'int f() { return 1; }' >a.cpp
}

# outcome COMMAND...: its status, its stdout and the files that it leaves, in a copy of this folder.
outcome() (
  rm -rf ../trial && cp -R . ../trial && cd ../trial || exit
  "$@" </dev/null >../stdout 2>/dev/null && echo 0 || echo $?
  wc -c <../stdout
  ls
  cksum a.cpp
)

@test "a hit writes the files that nvcc would, however the outputs are named" {
  "$NVCC" $LEAN_FLAGS -dc k.cu -o part.o
  while IFS='|' read -r earlier later; do
    echo "$earlier, then $later"
    outcome "$CUDACC" "$NVCC" $LEAN_FLAGS $earlier >/dev/null
    ours=$(outcome "$CUDACC" "$NVCC" $LEAN_FLAGS $later)
    outcome "$NVCC" $LEAN_FLAGS $later | diff - <(echo "$ours")
  done <<'CASES'
-dlink -cubin part.o -o x|-dlink -cubin part.o
-dlink -fatbin part.o -o x|-dlink -fatbin part.o
-ptx -optix-ir k.cu -o x|-ptx -optix-ir k.cu
-cuda a.cpp -x cu -o x|-cuda a.cpp -x cu
-ptx k.cu -o x|-ptx k.cu -o -
-M a.cpp -o x|-M a.cpp -MF x -o y
-c a.cpp|-c a.cpp -MF x
-c a.cpp|-c a.cpp -MT x
-c a.cpp part.o|-c a.cpp part.o -o x
-c a.cpp -o x|-c a.cpp -o a.cpp
-c a.cpp -o x|-c a.cpp -o ../trial/a.cpp
CASES
}

@test "a source or header may come through a descriptor, by any name" {
  ln -s /dev/stdin piped.h
  echo '#include "piped.h"' >includer.cu
  "$NVCC" $LEAN_FLAGS -ptx k.cu -o plain.ptx
  for source in /dev/fd/0 /proc/self/fd/0 piped.h includer.cu; do
    "$CUDACC" "$NVCC" $LEAN_FLAGS -x cu -ptx "$source" -o k.ptx <k.cu
    cmp k.ptx plain.ptx
  done
}

@test "tight limits and odd temporary folders that suit nvcc suit cudacc" {
  "$NVCC" $LEAN_FLAGS -c k.cu -o plain.o
  mkdir 'a,b' 'c d' "e\$f"
  for setting in 'ulimit -v 400000' 'ulimit -n 12' 'ln -sfn a,b tmp' 'ln -sfn "c d" tmp' 'ln -sfn e?f tmp'; do
    rm -rf "$CUDACC_DIR" k.o
    run -0 bash -c "$setting; [ ! -e tmp ] || TMPDIR=$PWD/tmp; exec \"\$@\"" - "$CUDACC" "$NVCC" $LEAN_FLAGS -c k.cu
    [ "$output" = "" ]
    same_code k.o plain.o
  done
  [ "$(bundle_count)" = 0 ]
}

@test "a newline in a variable is no line of the plan" {
  touch app_dlink.reg.c
  LD_LIBRARY_PATH=$'/lib\n#$ rm app_dlink.reg.c' run -0 "$CUDACC" "$NVCC" -c a.cpp
  [ -e app_dlink.reg.c ]
  LD_LIBRARY_PATH=$'/lib\n/more' run -0 "$CUDACC" "$NVCC" -c a.cpp
  [ "$output" = "" ]
  UNREAD=$'two\nlines' TOKEN=$'abc=\n' "$CUDACC" "$NVCC" -c a.cpp
  "$CUDACC" explain --json a.cpp | jq -e '.steps[0].kind == "host-compile"'
}

@test "a tool that fails only under cudacc costs no failure, rescue or bundle" {
  "$NVCC" $LEAN_FLAGS -cubin k.cu -o plain.cubin
  for failure in 'die SEGV' 'exit 1' 'echo "ptxas fatal   : Could not open input file" >&2; exit 255' 'die KILL'; do
    break_tool ptxas "[ -z \"\$LD_PRELOAD\" ] || { $failure; }"
    for mode in off flags; do
      rm -f k.cubin
      CUDACC_FALLBACK=$mode run -0 "$CUDACC" "$BROKEN_NVCC" $LEAN_FLAGS -cubin k.cu
      same_code k.cubin plain.cubin
      [[ $output == "" || $failure$mode == *KILLflags ]]
      [[ $output != *rescued* ]]
    done
  done
  [ "$(counted step-failed)" = 8 ]
}

@test "when the plain compiler fails in another way, that is the failure shown" {
  break_tool ptxas '[ -z "$LD_PRELOAD" ] || die SEGV'
  echo '__global__ void bad() { asm("frobnicate;"); }' >>k.cu
  run -255 "$CUDACC" "$BROKEN_NVCC" $LEAN_FLAGS -cubin k.cu
  [[ $output == *frobnicate* && $output != *Segmentation* ]]
}

@test "neither a front end's diagnostic, a slow crash nor a hang is run again to make sure" {
  export CUDACC_FALLBACK=off
  echo '__global__ void bad() { undeclared(); }' >bad.cu
  break_tool cicc :
  run ! "$CUDACC" "$BROKEN_NVCC" $LEAN_FLAGS -ptx bad.cu
  [ "$(wc -l <"$BROKEN_LOG")" = 1 ]
  printf '.version 8.0\n.target sm_75\n.address_size 64\n.entry k() { ret; }\n' >k.ptx
  break_tool ptxas 'sleep 2.2; die SEGV'
  run ! "$CUDACC" "$BROKEN_NVCC" -cubin k.ptx
  CUDACC_STEP_TIMEOUT=1 run -124 "$CUDACC" "$BROKEN_NVCC" -cubin k.ptx
  [ "$(grep -c '^ptxas' "$BROKEN_LOG")" = 2 ]
}

@test "a rescue from a shortage of memory or time serves no later build, here or elsewhere" {
  printf '.version 8.0\n.target sm_75\n.address_size 64\n.entry k() { ret; }\n' >k.ptx
  "$NVCC" -cubin k.ptx -o plain.cubin
  export CUDACC_REMOTE=file://$PWD/shared CUDACC_STEP_TIMEOUT=2
  mkdir shared
  for failure in 'die KILL' 'exec sleep 60'; do
    sleep 600 3>&- &
    break_tool ptxas "case \$* in *-O1*) ;; *) ! kill -0 $! 2>/dev/null || $failure ;; esac"
    run -0 "$CUDACC" "$BROKEN_NVCC" -cubin k.ptx
    [[ $output == *"rescued with -Xptxas -O1"* ]]
    "$CUDACC" flush
    kill $!
    wait $! || true
    for cache in "$PWD/another-machine" "$CUDACC_DIR"; do
      CUDACC_DIR=$cache run -0 "$CUDACC" "$BROKEN_NVCC" -cubin k.ptx
      [ "$output" = "" ]
      cmp k.cubin plain.cubin
    done
  done
}

@test "sources written in turn to one name, with no external symbol, link together" {
  for release in "$NVCC" "$NVCC121"; do
    need "$release"
    for n in 1 2; do
      echo "static __device__ int x$n __attribute__((used));" >generated.h
      write_lean gen.cu <<<'#include "generated.h"'
      touch -d 2020-01-01 gen.cu
      "$CUDACC" "$release" $LEAN_FLAGS -w -dc gen.cu
      mv gen.o "part$n.o"
    done
    ld -r part1.o part2.o -o both.o
    "$CUDACC" "$release" -dlink part1.o part2.o
  done
}

@test "a checkout whose name a tool escapes is not taken for another" {
  export CUDACC_BASE_DIR=$PWD
  for checkout in josé/{first,second}; do
    mkdir -p "$checkout"
    cp -p k.cu "$checkout"
    (cd "$checkout" && "$NVCC" $LEAN_FLAGS -lineinfo -ptx k.cu -o plain.ptx &&
      "$CUDACC" "$NVCC" $LEAN_FLAGS -lineinfo -ptx k.cu && cmp k.ptx plain.ptx)
  done
}
