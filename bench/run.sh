#!/usr/bin/env bash
# Times nvcc, nvcc -t0, ccache, sccache and cudacc in turn, and checks each output against nvcc's.
# Usage: bench/run.sh [small | thrust | tiles | project | compile_commands.json]...
#   ROUNDS  how many times to repeat it all (3)
#   ONLY    a pattern: beyond the cold compile, run only the scenarios that match it
#   EDIT    with compile_commands.json: a header, to which a declaration is added for a while
#   PEERS   with it or `project`: the other caches to time (ccache sccache)
#   CHART   where to draw the table, as SVG
set -euo pipefail
# shellcheck source=bench/tools.bash
source "$(dirname "$0")/tools.bash"

TIMES=$WORK/times
CACHES=(ccache sccache cudacc)
FLAGS=(-O2 -std=c++17 -gencode 'arch=compute_80,code=sm_80' -gencode 'arch=compute_90,code=sm_90')

# record SCENARIO TOOL RIGHT
record() {
  printf '%s\t%s\t%s\t%s\t%s\t%s\n' "$workload" "$1" "$2" "$round" "$elapsed" "$3" | tee -a "$TIMES" >&2
  if [ "$2" = cudacc ] && [ "$3" = no ]; then
    echo "cudacc's output is not nvcc's" >&2
    exit 1
  fi
}

# measure SCENARIO REPEATS TOOL ARGS...: nvcc's own run sets what the others must give.
measure() {
  local right=no
  rm -f out
  time_with "${@:2}" -o out
  [ "$3" != nvcc ] || expected=("$(code_of out)")
  [[ " ${expected[*]} " != *" $(code_of out) "* ]] || right=yes
  record "$1" "$3" $right
}

is_wanted() {
  [[ $1 =~ ${ONLY:-.} ]]
}

contest() {
  is_wanted "$1" || return 0
  for tool in nvcc "${CACHES[@]}"; do measure "$1" 1 "$tool" "${FLAGS[@]}" "${@:2}"; done
}

# nvcc takes as long as when cold, so it is not run again.
hits() {
  elapsed=$cold record "$1" nvcc yes
  measure "$1" 1 sccache "${FLAGS[@]}" "${@:3}"
  for tool in ccache cudacc; do measure "$1" "$2" "$tool" "${FLAGS[@]}" "${@:3}"; done
}

# Each of several new checkouts is visited once, since a second visit is an ordinary hit.
other_checkouts() {
  local -x CCACHE_BASEDIR=$WORK CUDACC_BASE_DIR=$WORK SCCACHE_BASEDIRS=$WORK
  # base_dir takes the checkout's path out of the module id, which nvcc can be told to do.
  with nvcc "${FLAGS[@]}" -Xcudafe "--orig_src_path_name=$source" -c "$source" -o out
  expected+=("$(code_of out)")
  for tool in ccache cudacc; do with $tool "${FLAGS[@]}" -c "$source" -o out; done
  elapsed=$cold record "another checkout" nvcc yes
  for copy in 1 2 3 4 5; do
    cp -r . "$WORK/copy"
    mv "$WORK/copy" "$WORK/checkout$copy"
    pushd "$WORK/checkout$copy" >/dev/null
    for tool in ccache cudacc; do measure "another checkout" 1 $tool "${FLAGS[@]}" -c "$source"; done
    if [ $copy = 1 ]; then
      # sccache compiles again here, and so gives this checkout's module id.
      with nvcc "${FLAGS[@]}" -c "$source" -o out
      expected+=("$(code_of out)")
      measure "another checkout" 1 sccache "${FLAGS[@]}" -c "$source"
    fi
    popd >/dev/null
  done
  rm -rf "$WORK"/checkout?
}

# The rounds take turns at the three edits that device code cannot see.
edit_host_side() {
  case $((round % 3)) in
  1) sed -i '1i // A comment, which moves every line.' "$source" ;;
  2) echo 'int another_declaration();' >>shared.h ;;
  0) sed -i '/host edit/s/100/101/' "$source" ;;
  esac
}

run_workload() {
  local source=$workload.cu cold
  cp "$ROOT/bench/workloads/"{"$source",shared.h} .
  measure cold 1 nvcc "${FLAGS[@]}" -c "$source"
  cold=$elapsed
  for tool in nvcc-t0 "${CACHES[@]}"; do measure cold 1 "$tool" "${FLAGS[@]}" -c "$source"; done
  hits "nothing changed" 50 -c "$source"
  ! is_wanted "another checkout" || other_checkouts
  edit_host_side
  contest "host side edited" -c "$source"
  sed -i '/kernel edit/s/1.25f/1.75f/' "$source"
  contest "kernel edited" -c "$source"
  contest "ptxas flag changed" -c "$source" -Xptxas -O2
  # The others pass this call to nvcc, first time or not.
  is_wanted "compile and link again" || return 0
  with cudacc "${FLAGS[@]}" "$source" -o out
  contest "compile and link again" "$source"
}

# build SCENARIO TOOL: runs the jobs, each a script that is given the launcher, two at a time.
build() {
  local launcher=$2 job right=yes
  [ "$2" != nvcc ] || launcher='env'
  [ "$2" != cudacc ] || launcher=$CUDACC
  wall_and_cpu xargs -a "$WORK/jobs" -d '\n' -P 2 -I JOB bash JOB "$launcher"
  while read -r job; do
    [ "$2" != nvcc ] || code_of "$job.o" >"$job.expected"
    code_of "$job.o" | cmp -s - "$job.expected" || right=no
  done <"$WORK/jobs"
  record "$1" "$2" $right
  elapsed=$cpu record "$1 (CPU)" "$2" $right
}

run_database() {
  local tools=("${TOOLS[@]}") count i
  count=$(jq '[.[] | select(.file | endswith(".cu"))] | length' "$1")
  for ((i = 0; i < count; i++)); do
    jq -r --argjson i $i '[.[] | select(.file | endswith(".cu"))][$i] |
      "cd \(.directory | @sh) && set -- \"$1\" \(.command // (.arguments | @sh))"' "$1" >"$WORK/job$i"
    # shellcheck disable=SC2016 # the job expands them: its own output takes the place of the build's
    echo 'for word; do [ "$last" = -o ] && words+=("$0.o") || words+=("$word"); last=$word; done; "${words[@]}"' >>"$WORK/job$i"
    echo "$WORK/job$i"
  done >"$WORK/jobs"
  for tool in "${tools[@]}"; do build "cold, two at a time" "$tool"; done
  for tool in "${tools[@]:1}"; do build "built again" "$tool"; done
  [ -n "${EDIT:-}" ] || return 0
  cp -p "$EDIT" "$WORK/unedited"
  trap 'cp -p "$WORK/unedited" "$EDIT"; stop_servers; rm -rf "$WORK"' EXIT
  echo 'int another_declaration(void);' >>"$EDIT"
  for tool in "${tools[@]}"; do build "header edited" "$tool"; done
  cp -p "$WORK/unedited" "$EDIT"
}

run_project() {
  cp "$ROOT/bench/workloads/shared.h" .
  for n in 1 2 3 4 5 6 7 8 9 10; do
    sed "s/scale/scale$n/; s/main/part$n/" "$ROOT/bench/workloads/small.cu" >part$n.cu
    jq -n --arg directory "$PWD" --arg file part$n.cu \
      '{$directory, $file, arguments: $ARGS.positional}' --args -- "$NVCC" "${FLAGS[@]}" -c part$n.cu -o part$n.o
  done | jq -s . >compile_commands.json
  run_database compile_commands.json
}

read -ra TOOLS <<<"nvcc ${PEERS-ccache sccache} cudacc"
[ $# -gt 0 ] || set -- small thrust tiles project
started_in=$PWD
for ((round = 1; round <= ${ROUNDS:-3}; round++)); do
  for workload; do
    empty_caches
    rm -rf "$WORK/first"
    mkdir "$WORK/first"
    cd "$WORK/first"
    case $workload in
    project) run_project ;;
    *.json) cd "$started_in" && run_database "$workload" ;;
    *) run_workload ;;
    esac
    cd "$started_in"
  done
done
awk -v chart="${CHART:-}" -f "$ROOT/bench/report.awk" "$TIMES"
