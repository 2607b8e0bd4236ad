#!/usr/bin/env bats
# `cudacc translate`, and the tables behind it.
# shellcheck disable=SC2016 # text that must stay text

load ../lib/compilers

# check_case BACKEND COMMAND_LINE EXPECTATION...
check_case() {
  local backend=$1 line=$2 words from=() expected wanted=0
  shift 2
  eval "words=($line)"
  [ "${words[0]}" != --from ] || from=("${words[@]:0:2}")
  run "$CUDACC" translate --to "$backend" "${from[@]}" -- "${words[@]:${#from[@]}}"
  [[ $1 != *'cannot take'* && $1 != 'no '* ]] || wanted=1
  [ "$status" = "$wanted" ] || echo "$backend | $line: status $status: $output"
  for expected; do
    case $expected in
    !*) [[ $output != *"${expected:1}"* ]] || echo "$backend | $line: has ${expected:1}" ;;
    *) [[ $output == *"$expected"* ]] || echo "$backend | $line: lacks $expected: $output" ;;
    esac
  done
}

@test "each case becomes what it should" {
  need clang++-22
  mkdir "$CUDACC_DIR"
  local fields count=0
  while IFS= read -r line; do
    mapfile -t fields <<<"${line// | /$'\n'}"
    check_case "${fields[@]}"
    count=$((count + 1))
  done < <(grep '^[a-z]' "$ROOT/tests/cases/translations.txt") >faults
  cat faults
  [ ! -s faults ]
  [ "$count" -gt 80 ]
}

@test "the recorded commands of build systems are taken, or refused as nvcc refuses them" {
  need clang++-22
  mkdir "$CUDACC_DIR"
  local line words other file
  while IFS= read -r line; do
    eval "words=($line)"
    grep -o -- '--options-file [^ ]*' <<<"$line" | while read -r _ file; do
      mkdir -p "$(dirname "$file")"
      case $file in
      *include*) echo '-I/src/inc -I"/src/dir with space" -isystem=/src/sys' ;;
      *) echo a.o ;;
      esac >"$file"
    done
    other=nvcc
    [ "${words[0]}" != nvcc ] || other=clang
    run "$CUDACC" translate --to "$other" -- "${words[@]}"
    case $line in
    *__cmake_determine_cuda) [[ $output == *'its suffix does not say'*'#$ TOP='* ]] ;;
    *'-ptx ptxjit_kernel.cu') [[ $output == *'holds one architecture only' ]] ;;
    *) [ "$status" = 0 ] ;;
    esac
  done < <(grep -v '^#' "$ROOT/tests/cases/commands.txt")
}

@test "the printed commands build the same code in a shell" {
  use_pair clang++-19 "$NVCC"
  write_kernel 'a b.cu'
  local flags=(-arch=compute_80 -code=sm_80 -O2 '-DTEXT="$(x)"' -c 'a b.cu')
  "$CUDACC" translate -- "${flags[@]}" -o shell.o >script
  grep '^# approximated: these commands: only cudacc adds' script
  sh -e script
  "$CUDACC" "${flags[@]}" -o direct.o
  same_code shell.o direct.o
}

@test "the report in JSON" {
  "$CUDACC" translate --json --to nvc++ -- nvcc -g -t0 -c k.cu >report
  [ "$(jq -r '[.from, .to, .commands[0].argv[1]] | join(" ")' report)" = 'nvcc nvc++ -cuda' ]
  jq -e '.approximated | any(startswith("-g: "))' report
  jq -e '.ignored == ["-t0: cudacc itself acts on it"]' report
}

@test "mistakes in the command are named" {
  run -2 "$CUDACC" translate --to clang
  [[ $output == *'give the command line after --'* ]]
  run -2 "$CUDACC" translate --from gcc -- -c k.cu
  [[ $output == *"'gcc' is not a dialect"* ]]
  run -1 "$CUDACC" translate --to hipcc -- -c k.cu
  [[ $output == *"the backend 'hipcc' is not auto, nvcc, clang or nvc++"* ]]
}

@test "the manual's tables are current" {
  # To renew them: put the output of `cudacc translate --table` after the marker.
  diff <(sed '1,/^<!-- cudacc translate --table -->$/d' "$ROOT/docs/translation.md") \
    <("$CUDACC" translate --table)
}
