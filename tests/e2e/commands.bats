#!/usr/bin/env bats
# stats, explain, trace, clean, config and help, as a user meets them.

load ../lib/common

compile() {
  "$CUDACC" -arch=sm_80 -cubin "$@"
}

write_project() {
  echo '#define FACTOR 2' >factor.h
  write_kernel body.cuh FACTOR
  printf '#include "factor.h"\n#include "body.cuh"\n' >k.cu
  settle
}

# A file written within a tick of the clock is not trusted yet.
settle() {
  sleep 0.1
}

# on_terminal COMMAND-LINE
on_terminal() {
  TERM=xterm script -qec "$1" /dev/null </dev/null
}

@test "explain names the header, the flag, the variable and the tool that changed" {
  write_project
  compile k.cu
  run -0 "$CUDACC" explain
  [[ $output == 'k.cu: compiled in '*'no earlier compile of this file'* ]]

  compile k.cu
  run -0 "$CUDACC" explain k.cubin
  [[ $output == 'k.cu: a hit in '* && $output != *Why:* ]]

  echo '#define FACTOR 3' >factor.h
  settle
  compile k.cu
  run -0 "$CUDACC" explain --json k.cu
  [[ $(jq -r '.causes | join("|")' <<<"$output") =~ ^[^|]*'factor.h changed'$ ]]

  compile k.cu -Xptxas -O2
  run -0 "$CUDACC" explain "$PWD/k.cu"
  [[ $output == *'arguments added: -Xptxas -O2'* ]]
  grep -E 'cicc .* reused' <<<"$output"
  grep -E 'ptxas .* ran' <<<"$output"

  CPATH=$PWD compile k.cu -Xptxas -O2
  run -0 "$CUDACC" explain
  [[ $output == *'the variable CPATH changed'* ]]

  printf '#!/bin/sh\nexec g++ "$@"\n' >host-g++
  chmod +x host-g++
  settle
  compile k.cu -ccbin "$PWD/host-g++"
  echo '# another release' >>host-g++
  settle
  compile k.cu -ccbin "$PWD/host-g++"
  run -0 "$CUDACC" explain
  [[ $output == *'host-g++ changed'* ]]
}

@test "explain names an edited source, a new compiler and a cleaned cache" {
  need "$NVCC121"
  write_project
  compile k.cu
  echo '__global__ void more() {}' >>k.cu
  settle
  compile k.cu
  run -0 "$CUDACC" explain
  [[ $output == *'k.cu changed'* ]]

  "$CUDACC" clean
  compile k.cu
  mkdir elsewhere
  run -0 env -C elsewhere "$CUDACC" explain k.cu
  [[ $output == *'no longer in the cache'* ]]

  CUDACC_BACKEND=$NVCC121 compile k.cu
  run -0 "$CUDACC" explain
  [[ $output == *"the compiler changed from "*" to "*cuda121* ]]
}

@test "explain says why a call was not cached, and what to do" {
  echo '__device__ const char *when = __TIME__;' >k.cu
  settle
  compile k.cu
  run -0 "$CUDACC" explain
  [[ $output == *'Not cached:'*__TIME__*'To do:'*'file of its own'* ]]
  [ "$("$CUDACC" stats --json | jq '.reasons["time-macro"]')" = 1 ]

  run -1 "$CUDACC" explain other.cu
  [[ $output == 'cudacc: no compile of other.cu is on record'* ]]
}

@test "every reason has its advice" {
  grep -oP 'define \KREASON_[A-Z_]*' "$ROOT/include/plan/reasons.h" >reasons
  while read -r reason; do
    grep -F "{$reason," "$ROOT/driver/commands/wording.c"
  done <reasons
}

@test "stats counts calls and steps, --zero starts again, and clean empties the cache" {
  write_project
  compile k.cu
  compile k.cu
  compile k.cu -Xptxas -O1
  run ! compile k.cu -DFACTOR=@ -Dscale=1
  "$CUDACC" stats --json >stats.json
  jq -e '.calls | .hit == 1 and .miss == 2 and .failed == 1' stats.json
  jq -e '.steps["device-compile"].hit == 1 and .steps["device-assemble"].ran == 2' stats.json
  jq -e '.seconds_saved > 0.01 and .size > 0 and .max_size == 1e10' stats.json
  run -0 "$CUDACC" stats --check
  grep -E '^Whole calls +1 +2 +33%$' <<<"$output"

  "$CUDACC" stats --zero
  "$CUDACC" stats --json | jq -e '([.calls[]] | add) == 0 and .seconds_saved == 0 and .entries > 0'

  "$CUDACC" clean --keep 1G --json | jq -e '.removed_entries == 0 and .entries > 0'
  run -2 "$CUDACC" clean --keep 5
  "$CUDACC" clean
  "$CUDACC" stats --json | jq -e '.entries == 0 and .size == 0'
}

@test "trace shows the last build, and writes spans that a viewer can nest" {
  write_kernel old.cu
  write_kernel b.cu 3
  compile old.cu
  "$CUDACC" stats --zero
  "$CUDACC" -fatbin -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 b.cu &
  local first=$!
  cp b.cu $'caf\xe9.cu'
  compile $'caf\xe9.cu'
  wait "$first"

  run -0 "$CUDACC" trace -o trace.json
  [[ $output == *'Calls: 2'*'Slowest files'*b.cu*'Slowest steps'*cicc*'###'*architectures*sm_90* ]]
  [[ $output != *old.cu* ]]
  jq '[.traceEvents[] | select(.ph == "X")]' trace.json >spans.json
  jq -e 'any(.name == "ptxas sm_90" and .dur > 0) and any(.name == "caf\ufffd.cu")' spans.json
  jq -e 'group_by([.pid, .tid]) | all(sort_by(.ts) as $row |
    all(range(1; length); $row[.].ts >= $row[. - 1].ts + $row[. - 1].dur))' spans.json
  [ "$("$CUDACC" trace --json | jq -S .)" = "$(jq -S . trace.json)" ]
  run -0 "$CUDACC" explain --all
  [[ $output == *'b.cu: compiled'* && $output != *old.cu* ]]
}

@test "the commands are clear about an empty cache, and make none" {
  run -1 "$CUDACC" trace
  [[ $output == 'cudacc: no build is on record'* ]]
  run -1 "$CUDACC" explain
  run -0 "$CUDACC" stats
  run -0 "$CUDACC" clean
  [ ! -e "$CUDACC_DIR" ]
  run -1 env -u HOME -u CUDACC_DIR "$CUDACC" stats
  [[ $output == *'set HOME or CUDACC_DIR' ]]
}

@test "config shows where each setting came from" {
  mkdir -p "$HOME/.config/cudacc"
  printf '\nmax_size = "2 GB";\nverify = true;\n' >"$HOME/.config/cudacc/cudacc.conf"
  CUDACC_VERIFY=0 run -0 "$CUDACC" config
  grep -E "^max_size +2.0 GB +$HOME/.config/cudacc/cudacc.conf:2$" <<<"$output"
  grep -E '^verify +false +CUDACC_VERIFY$' <<<"$output"
  grep -E '^backend +auto +default$' <<<"$output"
  [ "$("$CUDACC" config dir)" = "$CUDACC_DIR" ]
  "$CUDACC" config --json | jq -e '.settings.verify.value == "true" and .problems == []'
}

@test "a mistake in the settings fails config, but not a compile" {
  echo 'maxsize = "1G";' >my.conf
  export CUDACC_CONFIG=my.conf
  local message="my.conf:1: unknown key 'maxsize'; did you mean 'max_size'?"
  run -1 --separate-stderr "$CUDACC" config
  # shellcheck disable=SC2154 # set by run
  [ "$stderr" = "cudacc: $message" ]
  write_kernel k.cu
  run -0 compile k.cu
  [ "$output" = "cudacc: warning: $message" ]
  [ -s k.cubin ]
}

@test "config checks the user's fallback rules" {
  printf '\nretries = (\n' >my.rules
  CUDACC_FALLBACK_RULES=my.rules run -1 "$CUDACC" config
  [[ $output == *"cudacc: $PWD/my.rules:"[23]': syntax error'* ]]
}

@test "config never shows credentials" {
  export CUDACC_REMOTE_PASSWORD=hunter2 CUDACC_REMOTE_TOKEN=hunter2
  for url in redis://me:hunter2@host https://hunter2@host/a 's3://id:a/hunter2@b' \
    'https://host/?key=hunter2' me:hunter2@host; do
    echo "remote = \"$url\";" >quoted.conf
    echo "remote = $url" >bare.conf
    for options in '' --json remote; do
      for source in CUDACC_REMOTE="$url" CUDACC_CONFIG=quoted.conf CUDACC_CONFIG=bare.conf; do
        run env "$source" "$CUDACC" config ${options:+"$options"}
        [[ -n $output && $output != *hunter2* ]]
      done
    done
  done
}

@test "a mistyped command or option gets the nearest" {
  run -2 "$CUDACC" stast
  [[ $output == *"did you mean 'stats'?" ]]
  run -2 "$CUDACC" stats --jsno
  [[ $output == *"did you mean '--json'?"*'usage: cudacc stats'* ]]
  run -0 "$CUDACC" explain --help
  [[ $output == 'usage: cudacc explain '* ]]
  [[ $("$CUDACC" version) == "cudacc $("$CUDACC" version --json | jq -r .version)" ]]
  [ "$("$CUDACC")" = "$("$CUDACC" help)" ]
}

@test "a command still runs beside a file of its name" {
  local name
  for name in $("$CUDACC" help | awk '/^  [a-z]+  +[a-z]/ { print $1 }'); do
    echo text >"$name"
    [[ $("$CUDACC" "$name" --help) == "usage: cudacc $name"* ]]
  done
  [ -s doctor ]
  [ -s help ]
}

@test "colour and progress appear on a terminal only, and NO_COLOR is honoured" {
  unset NO_COLOR
  # shellcheck disable=SC2016 # for the terminal's shell
  local stats='"$CUDACC" stats'
  [[ $(on_terminal "$stats") == *'Measuring the cache'*$'\e[1mHits'* ]]
  [[ $(NO_COLOR=1 on_terminal "$stats") == *Hits* ]]
  [[ $(NO_COLOR=1 on_terminal "$stats") != *$'\e[0m'* ]]
  [[ $("$CUDACC" stats 2>&1) != *$'\e'* ]]
}
