#!/usr/bin/env bash
# shellcheck disable=SC2119 # the servers need no options
# Measures the shared cache and distributed steps on loopback, for docs/teams.md.
# Usage: bench/remote.sh [hits] [dead] [steps]     (all three by default; ROUNDS=9)
set -euo pipefail

# shellcheck source=bench/tools.bash
source "$(dirname "$0")/tools.bash"
: "${ROUNDS:=9}"
# shellcheck source=tests/lib/servers.bash
source "$ROOT/tests/lib/servers.bash"

make_server_folder
trap 'stop_servers; rm -rf "$WORK"' EXIT
cd "$SERVERS"
cp "$ROOT"/bench/workloads/* .

# timed FILE COMMAND...: appends its microseconds.
timed() {
  microseconds "${@:2}"
  echo "$elapsed" >>"$1"
}

# report_hits NAME: medians of the times, and of each round's ratio to sccache.
report_hits() {
  printf '%-28s %8.1f ms %8.3f\n' "$1" "$(awk '{ print $1 / 1000 }' "times/$1" | median)" \
    "$(paste "times/$1" times/sccache | awk '{ print $1 / $2 }' | median)"
}

# remote_hit NAME URL SOURCE CACHE: starts from a copy of that local cache.
remote_hit() {
  rm -rf local
  cp -a "$4" local
  CUDACC_DIR=$PWD/local CUDACC_REMOTE=$2 timed "times/$1" "$CUDACC" -c "$3" -o out.o
  [ "$(CUDACC_DIR=$PWD/local "$CUDACC" trace --json | jq -r '[.traceEvents[] |
    select(.cat == "call")][-1].args.outcome')" = remote_hit ]
}

hits() {
  local -A urls
  local source server round
  start_redis
  urls[redis]=redis://127.0.0.1:$PORT
  start_nginx
  urls[http]=http://127.0.0.1:$PORT/plain
  make_certificate
  start_nginx "ssl_certificate $SERVERS/cert.pem; ssl_certificate_key $SERVERS/key.pem;" ssl
  urls[https]=https://127.0.0.1:$PORT/secure
  urls[folder]=file://$PWD/shared
  export CUDACC_REMOTE_CA_FILE=$SERVERS/cert.pem CUDACC_REMOTE_TIMEOUT=20
  export SCCACHE_DIR=$PWD/sccache SCCACHE_SERVER_UDS=$PWD/sccache.socket
  launch sccache env SCCACHE_START_SERVER=1 SCCACHE_NO_DAEMON=1 SCCACHE_IDLE_TIMEOUT=0 sccache
  eventually test -S "$SCCACHE_SERVER_UDS"

  # Any earlier compile leaves the tools' digests in the local cache.
  mkdir empty
  echo '__global__ void earlier() {}' >earlier.cu
  CUDACC_DIR=$PWD/used "$CUDACC" -c earlier.cu
  for source in small.cu thrust.cu; do
    rm -rf times
    mkdir times
    sccache "$NVCC" -c $source -o out.o
    for server in "${!urls[@]}"; do
      CUDACC_DIR=$PWD/ci-$server CUDACC_REMOTE=${urls[$server]} "$CUDACC" -c $source -o out.o
      CUDACC_DIR=$PWD/ci-$server CUDACC_REMOTE=${urls[$server]} "$CUDACC" flush
    done
    sccache --zero-stats &>/dev/null
    for ((round = 0; round < ROUNDS; round++)); do
      timed times/sccache sccache "$NVCC" -c $source -o out.o
      for server in "${!urls[@]}"; do
        remote_hit "$server" "${urls[$server]}" $source used
      done
      remote_hit "redis, empty local cache" "${urls[redis]}" $source empty
    done
    sccache --show-stats | grep -qE '^Cache misses +0$'
    printf '\n%-28s %11s %8s\n' "Hit on $source" median ratio
    for server in sccache redis http https folder "redis, empty local cache"; do
      report_hits "$server"
    done
  done
}

# Tiny host files, since the noise of a hundred real compiles would hide the cost.
dead() {
  local n
  unset CUDACC_REMOTE_TIMEOUT
  start_redis
  kill -STOP "$SERVER"
  for n in {1..100}; do
    echo "int f$n(void) { return $n; }" >"f$n.c"
    CUDACC_DIR=$PWD/alone timed without "$CUDACC" -c "f$n.c"
    CUDACC_DIR=$PWD/waiting CUDACC_REMOTE=redis://127.0.0.1:$PORT timed with "$CUDACC" -c "f$n.c" \
      2>>warnings
  done
  paste with without | awk -v warnings="$(wc -l <warnings)" '{ added += $1 - $2 } END {
    printf "\nA hung server added %.2f s to 100 files, and %d warning\n", added / 1e6, warnings }'
}

# Processor seconds, which other work on the machine disturbs less than the clock.
work() {
  local TIMEFORMAT='%U %S'
  { time "$@" >/dev/null 2>&3; } 3>&2 2>&1 | awk '{ print $1 + $2 }'
}

# sender_work ARGUMENT...: of a compile with an empty cache, whose orders are kept.
sender_work() {
  rm -rf "$CUDACC_DIR" parcels
  mkdir parcels
  PATH=$PWD/bin:$PATH CUDACC_DISTRIBUTE=distcc CUDACC_DISTRIBUTE_MIN_SECONDS=0 \
    DISTCC_HOSTS=127.0.0.1:$PORT work "$CUDACC" -c "$@" -o out.o
}

steps() {
  local source order
  local -a one=(-gencode "arch=compute_80,code=sm_80")
  export CUDACC_DIR=$PWD/cold
  start_distccd
  mkdir bin
  cat >bin/distcc <<EOF
#!/bin/sh
name=$PWD/parcels/\$(date +%s%N)
$(command -v distcc) "\$@" && cp "\$3" "\$name.order" && cp "\$5" "\$name.reply"
EOF
  chmod +x bin/distcc
  printf '\n%-10s %15s %15s %22s %22s\n' Seconds "sender, 2 archs" "sender, 1 arch" \
    "cicc, kB out, kB back" "ptxas, kB out, kB back"
  for source in small.cu thrust.cu tiles.cu; do
    printf '%-10s %15.2f %15.2f' $source \
      "$(sender_work "${one[@]}" -gencode arch=compute_90,code=sm_90 $source)" \
      "$(sender_work "${one[@]}" $source)"
    for order in parcels/*.order; do
      printf ' %8.2f %6d %6d' "$(work "$BUILD/bin/cudacc-worker" <"$order")" \
        $(($(stat -c %s "$order") / 1000)) $(($(stat -c %s "${order%.order}.reply") / 1000))
    done
    echo
  done
}

[ $# -gt 0 ] || set -- hits dead steps
for part; do
  case $part in
  hits | dead | steps) ($part) ;;
  *)
    echo "usage: $0 [hits] [dead] [steps]" >&2
    exit 2
    ;;
  esac
done
