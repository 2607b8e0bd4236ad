# shellcheck shell=bash
# Random edits, flag changes and file moves in a small project, each followed by a comparison with
# the plain compiler. PROPERTY_SEED repeats or varies the sequence.
# shellcheck disable=SC2154 # `use` sets the variables

load "$ROOT/tests/lib/traps"

# pick WORD...: sets $picked. A subshell would not advance the seeded sequence.
pick() {
  shift $((RANDOM % $#))
  picked=$1
}

pick_header() {
  pick first second second/sub project
  folder=$picked
  pick a b c
  header=$folder/$picked.h
  name=${picked^^}
}

write_main() {
  write_lean project/k.cu <<EOF
$comment
#include "a.h"
#ifdef __CUDA_ARCH__
#include <b.h>
#define SIDE B
#else
#include "c.h"
#define SIDE C
#endif
#if __has_include("optional.h")
#define OPTIONAL 100
#else
#define OPTIONAL 0
#endif
__attribute__((device)) int on_device(int x) { return x * $device_constant + A + SIDE + OPTIONAL + FLAG; }
__attribute__((device)) int (*use)(int) = on_device;
int on_host(int x) { return x * $host_constant + A + SIDE + OPTIONAL + FLAG; }
EOF
}

mutate() {
  local folder header name
  pick_header
  pick define define remove move link optional device host comment touch macro level order clean
  echo "$picked $header"
  case $picked in
  define) rm -f "$header" && echo "#define $name $((RANDOM % 3))" >"$header" ;;
  remove) rm -f "$header" ;;
  move) pick first second project
    mv -f "$header" "$picked/" 2>/dev/null || true ;;
  link) ln -sf "$PWD/last/${header##*/}" "$header" ;;
  optional) rm "$folder/optional.h" 2>/dev/null || : >"$folder/optional.h" ;;
  device) device_constant=$((RANDOM % 3 + 2)) && write_main ;;
  host) host_constant=$((RANDOM % 3 + 2)) && write_main ;;
  comment) pick "" $'//\n//' 'int declared();' && comment=$picked && write_main ;;
  touch) touch -c "$header" project/k.cu ;;
  macro) macro=-DFLAG=$((RANDOM % 2)) ;;
  level) pick -O1 -O2 && level=$picked ;;
  order) search=("${search[1]}" "${search[2]}" "${search[0]}") ;;
  clean) [ $((RANDOM % 4)) != 0 ] || "$CUDACC" clean >/dev/null ;;
  esac
}

# wander nvcc|clang STEPS
wander() {
  use "$1"
  export CUDACC_DEVICE_IR_CUTOFF_RATIO=0
  RANDOM=${PROPERTY_SEED:-1}
  mkdir -p project first second/sub last
  for name in a b c; do echo "#define ${name^^} 9" >last/$name.h; done
  local device_constant=2 host_constant=2 comment='' macro=-DFLAG=0 level=-O1
  local search=(-Ifirst -Isecond -Isecond/sub)
  write_main
  for ((step = 1; step <= $2; step++)); do
    mutate
    agree -c project/k.cu "${search[@]}" -Ilast "$macro" "$level"
  done
  "$CUDACC" stats --json | jq -e '.calls | .hit > 0 and .miss > 0 and .bypass == 0'
}
