#!/usr/bin/env bats
# Command lines captured from real builds, each run by nvcc and by cudacc on small inputs.

load ../lib/common
load ../lib/nvcc

# Makes what a word of the command names: an input, or the folder of an output.
provide() {
  local before=$1 word=$2
  case $before:$word in
  -o:* | -MF:* | --dependency-output:*) mkdir -p "$(dirname "$word")" && rm -f "$word" ;;
  -MT:* | *:-*) ;;
  --keep-dir:*) mkdir -p "$word" ;;
  --options-file:*)
    mkdir -p "$(dirname "$word")"
    case $word in
    *Objects*) echo '"../main.o"' ;;
    *Libs*) echo '-lcudadevrt -lcudart_static' ;;
    *) echo '-Isrc/inc -I"src/dir with space" -isystem=src/sys' ;;
    esac >"$word"
    ;;
  *.cu) install -D ../main.cu -m 644 "$word" ;;
  *.cpp) echo 'int main() { return 0; }' >"$word" ;;
  *.o) install -D "../$object.o" -m 644 "$word" && object=empty ;;
  *.a) ar cr "$word" ../empty.o ;;
  esac
}

# bats test_tags=slow
@test "every nvcc line gives nvcc's outcome, and none that compiles CUDA is left to plain nvcc" {
  need "$NVCC121"
  export NVCC_APPEND_FLAGS=$LEAN_FLAGS
  write_lean main.cu <<<'__global__ void one(int *p) { *p = 1; } int main() { return 0; }'
  "$NVCC" -c main.cu
  cc -c -x c /dev/null -o empty.o
  local count=0 words release object before
  while read -r line; do
    echo "$line"
    mkdir "$BATS_TEST_TMPDIR/work/$((++count))"
    cd "$BATS_TEST_TMPDIR/work/$count"
    line=$(sed -E 's#([ "]|-I|-L)/(src|build|cuda|py|cmake)/#\1\2/#g' <<<"${line#nvcc }")
    eval "words=($line)"
    release=$NVCC object=main before=
    [[ $line != *compute_70* ]] || release=$NVCC121
    for word in "${words[@]}"; do
      provide "$before" "$word"
      before=$word
    done
    expected=$(outcome "$release" "${words[@]}")
    "$CUDACC" stats --zero >/dev/null
    actual=$(outcome "$CUDACC" "$release" "${words[@]}" | grep -v '^cudacc: ')
    case $line in
    # The host compiler describes its own run, and ptxas notes temporary names in the cubin.
    *Xcompiler=-v* | *" -G "*) diff <(grep -E '^(status|\./)' <<<"$expected" | cut -d: -f1) \
      <(grep -E '^(status|\./)' <<<"$actual" | cut -d: -f1) ;;
    *) diff <(echo "$expected") <(echo "$actual") ;;
    esac
    if [[ " $line " == *".cu "* || $line == *-dlink* ]]; then
      "$CUDACC" stats --json | jq -e '.calls.bypass == 0 and ([.steps[][]] | add) > 0 or .calls.hit == 1'
    fi
  done < <(grep '^nvcc ' "$ROOT/tests/cases/commands.txt")
  [ "$count" = 64 ]
}
