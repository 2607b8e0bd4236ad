#!/usr/bin/env bash
# Builds a project's files, two at a time, with each tool: again after their times have changed, and in
# another worktree. It works on copies of the checkout, which must hold the build folder.
# Usage: bench/folders.sh compile_commands.json CHECKOUT
#   ONLY  a pattern for the titles of the rows to run
set -euo pipefail
# shellcheck source=bench/tools.bash
source "$(dirname "$0")/tools.bash"

database=$1 checkout=$(readlink -f "$2")

# build WORKTREE LAUNCHER: sets $elapsed.
build() {
  jq -j --arg from "$checkout" --arg to "$WORK/$1" --arg launcher "$2" \
    '.[] | "cd \(.directory | @sh) && LAUNCHER \(.command)" | split($from) | join($to) |
      sub("LAUNCHER"; $launcher | @sh) + "\u0000"' "$database" >"$WORK/jobs"
  # A cache may distrust a file that has only just been written.
  sleep 1
  wall_and_cpu xargs -0 -a "$WORK/jobs" -n 1 -P 2 bash -c >"$WORK/log" 2>&1 || { cat "$WORK/log" >&2 && exit 1; }
}

# row TITLE LAUNCHER|view SETTING...
row() (
  local cells=("$1") launcher=$2 age=$((RANDOM + 1000))
  [[ $1 =~ ${ONLY:-.} ]] || exit 0
  shift 2
  unset CCACHE_NOHASHDIR
  # shellcheck disable=SC2163 # they are assignments
  [ $# = 0 ] || export "$@"
  empty_caches
  if [ "$launcher" = view ]; then
    eval "$("$CUDACC" env)"
    launcher='env'
  fi
  for scenario in cold same times worktree; do
    [ $scenario != times ] || find "$WORK/first" -type f -exec touch -d "$age seconds ago" {} +
    build "$([ $scenario = worktree ] && echo second || echo first)" "$launcher"
    cells+=("$(share "$elapsed" "$plain")")
  done
  printf '| %s ' "${cells[@]}"
  echo '|'
)

cp -r "$checkout" "$WORK/first"
cp -r "$checkout" "$WORK/second"
build first env
plain=$elapsed
echo "| Share of $((plain / 1000000)) s | Empty cache | Nothing changed | New times | Another worktree |"
echo '|---|--:|--:|--:|--:|'
row ccache ccache
row sccache sccache
row cudacc "$CUDACC"
row "ccache, with \`base_dir\` and no \`hash_dir\`" ccache CCACHE_BASEDIR="$WORK" CCACHE_NOHASHDIR=1 \
  CCACHE_COMPILERCHECK=none
row "sccache, with \`basedirs\`" sccache SCCACHE_BASEDIRS="$WORK/first:$WORK/second"
row "cudacc, with \`reproducible\`" "$CUDACC" CUDACC_REPRODUCIBLE=1
# For a compiler that is a wrapper around nvcc.
row "\`cudacc run\`" view
row "\`cudacc run\`, with \`reproducible\`" view CUDACC_REPRODUCIBLE=1
