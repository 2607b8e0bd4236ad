#!/usr/bin/env bash
# Times a run of successive edits to one of the workloads, as shares of nvcc's wall and CPU time.
# CPU time is the whole machine's, so that it has the snapshots and the work in the background:
# leave the machine idle.
# Usage: bench/edits.sh WORKLOAD [FLAG]...
#   ROUNDS  how many times to make each edit (5)
set -euo pipefail
# shellcheck source=bench/tools.bash
source "$(dirname "$0")/tools.bash"

cd "$WORK"
cp "$ROOT/bench/workloads/$1.cu" first.cu
cp "$ROOT/bench/workloads/shared.h" .
FLAGS=(-arch=sm_80 -std=c++17 "${@:2}")

# compile SCENARIO TOOL SOURCE
compile() {
  wall_and_cpu with "$2" "${FLAGS[@]}" -c "$3" -o "$2.o"
  printf '%s\t%s\t%s\n' "$1" "$elapsed" "$cpu" | tee -a times >&2
}

# nvcc takes as long for one edit as for another, so it runs only three times.
check() {
  compile nvcc nvcc "$1"
  [ "$(code_of nvcc.o)" = "$(code_of cudacc.o)" ] || { echo "cudacc's output is not nvcc's" >&2 && exit 1; }
}

compile cold cudacc first.cu
check first.cu
rounds=$(seq "${ROUNDS:-5}")
for round in $rounds; do
  sed -i "/kernel edit/s/1\.[0-9]*f/1.${round}3f/" first.cu
  compile "kernel edit" cudacc first.cu
done
check first.cu
for round in $rounds; do
  sed -i "/host edit/s/1[0-9][0-9]/$((100 + round))/" first.cu
  compile "host edit" cudacc first.cu
done
for round in $rounds; do
  sed -i "1i // Comment $round, which moves every line." first.cu
  compile comment cudacc first.cu
done
for round in $rounds; do
  sed "s/scale/scale$round/" first.cu >"other$round.cu"
  compile "another file" cudacc "other$round.cu"
done
check "other$round.cu"

# share SCENARIO COLUMN COMMAND...: of nvcc's median, for the time that the command picks.
share() {
  local ours theirs
  ours=$(grep "^$1"$'\t' times | cut -f "$2" | "${@:3}")
  theirs=$(grep '^nvcc' times | cut -f "$2" | median)
  awk -v ours="$ours" -v theirs="$theirs" 'BEGIN { printf "%.2f", ours / theirs }'
}

most() {
  sort -g | tail -n 1
}

echo '| Edit | Wall | CPU | Most CPU |'
echo '|---|--:|--:|--:|'
for scenario in cold "kernel edit" "host edit" "another file" comment; do
  echo "| $scenario | $(share "$scenario" 2 median) | $(share "$scenario" 3 median) | $(share "$scenario" 3 most) |"
done
