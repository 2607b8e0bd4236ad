#!/usr/bin/env bash
# Builds a project's CUDA files at one commit after another, two at a time, with each tool. Ninja
# decides what to rebuild. Leave the machine idle, since CPU time is the whole machine's.
# Usage: bench/history.sh compile_commands.json CHECKOUT COMMIT...
#   PEERS  the other caches to time (ccache sccache)
set -euo pipefail
# shellcheck source=bench/tools.bash
source "$(dirname "$0")/tools.bash"

database=$1 checkout=$2
shift 2
read -ra TOOLS <<<"nvcc ${PEERS-ccache sccache} cudacc"
git -C "$checkout" diff --quiet HEAD || { echo "$checkout has changes of its own" >&2 && exit 1; }

# Each tool has a folder and a build file of its own. The commands' paths must be absolute.
for tool in "${TOOLS[@]}"; do
  mkdir "$WORK/$tool"
  command_of "$tool"
  jq -r --arg launcher "${command[*]@Q}" '
    "rule cuda\n  command = $run -MD -MF $out.d -o $out\n  depfile = $out.d\n  deps = gcc",
    ([.[] | select(.file | endswith(".cu"))] | to_entries[] |
      "build \(.key).o: cuda \(.value.file)\n  run = \($launcher) " +
      (.value.command | sub("^[^ ]+ "; "") | sub(" -o [^ ]+"; "") | gsub("\\$"; "$$")))' \
    "$database" >"$WORK/$tool/build.ninja"
done

empty_caches
for commit; do
  git -C "$checkout" checkout --quiet "$commit"
  # A cache may distrust a file that has only just been written.
  sleep 1
  for tool in "${TOOLS[@]}"; do
    wall_and_cpu ninja -C "$WORK/$tool" -j2 >"$WORK/log" || { cat "$WORK/log" && exit 1; }
    printf '%s\t%s\t%s\t%s\n' "$commit" "$tool" "$elapsed" "$cpu" | tee -a "$WORK/times" >&2
  done
  for object in "$WORK"/nvcc/*.o; do
    [ "$(code_of "$object")" = "$(code_of "$WORK/cudacc/${object##*/}")" ] ||
      { echo "cudacc's output is not nvcc's" >&2 && exit 1; }
  done
done

awk -F '\t' -v first="$1" '
  !($2 in seen) { seen[$2]; tools[++count] = $2 }
  { part = $1 == first ? 1 : 2; wall[part, $2] += $3; cpu[part, $2] += $4 }
  END {
    split("The first commit, cold;The later commits", names, ";")
    for (part = 1; part <= 2; part++)
      for (i = 1; i <= count && wall[part, "nvcc"] > 0; i++)
        printf "| %s | %s | %.0f s | %.2f wall | %.2f CPU |\n", names[part], tools[i], wall[part, tools[i]] / 1e6,
          wall[part, tools[i]] / wall[part, "nvcc"], cpu[part, tools[i]] / cpu[part, "nvcc"]
  }' "$WORK/times"
