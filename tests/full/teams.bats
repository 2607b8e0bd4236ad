#!/usr/bin/env bats
# Sharing and distribution across toolkits, options, users and sizes.

load ../lib/sharing

@test "a copy of the toolkit with other inodes and times hits" {
  need "$NVCC121"
  start_redis
  export CUDACC_REMOTE=redis://127.0.0.1:$PORT
  cp -RP "$TOOLCHAINS/cuda121" toolkit
  as ci write_kernel k.cu
  as ci "$CUDACC" "$PWD/toolkit/bin/nvcc" -c k.cu
  as ci "$CUDACC" flush
  mv toolkit first
  cp -RP first toolkit
  as dev write_kernel k.cu
  as dev traced "$CUDACC" "$PWD/toolkit/bin/nvcc" -c k.cu
  [ "$(started)" = 1 ]
  cmp "$BATS_TEST_TMPDIR"/{ci,dev}/project/k.o
}

cmake_example() {
  cp -R "$ROOT/examples/cmake" "$ROOT/examples/src" .
  cmake -S cmake -B build -DCMAKE_CUDA_COMPILER="$NVCC" -DCMAKE_CUDA_COMPILER_LAUNCHER="$CUDACC" \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_CUDA_ARCHITECTURES="$1" >/dev/null
  traced cmake --build build
}

@test "a second user builds the CMake example with no cicc or ptxas, for fewer architectures too" {
  start_nginx
  export CUDACC_REMOTE=http://127.0.0.1:$PORT
  as ci cmake_example '80;90'
  as ci "$CUDACC" flush
  as dev cmake_example '80;90'
  [ "$(device_tools_started)" = 0 ]
  as other cmake_example 90
  [ "$(device_tools_started)" = 0 ]
}

@test "a large result crosses Redis and HTTP whole" {
  head -c 20000000 /dev/urandom >blob
  printf 'asm(".section .rodata\\n.incbin \\"blob\\"\\n.text");\n' >big.cu
  for start in start_redis start_nginx; do
    $start
    [ $start = start_redis ] && scheme=redis || scheme=http
    export CUDACC_REMOTE=$scheme://127.0.0.1:$PORT
    CUDACC_DIR=$PWD/ci-$scheme "$CUDACC" -c big.cu
    CUDACC_DIR=$PWD/ci-$scheme "$CUDACC" flush
    mv big.o first.o
    CUDACC_DIR=$PWD/dev-$scheme traced "$CUDACC" -c big.cu
    [ "$(started)" = 1 ]
    cmp big.o first.o
  done
}

@test "nginx's default body limit loses only the big entries, and the build says so once" {
  start_nginx "client_max_body_size 1k;"
  export CUDACC_REMOTE=http://127.0.0.1:$PORT
  for factor in 2 3 4; do
    write_kernel k.cu $factor
    "$CUDACC" -cubin k.cu 2>>messages
  done
  [ "$(grep -c 'an upload was lost: HTTP status 413' messages)" = 1 ]
  run -1 "$CUDACC" flush
  "$CUDACC" flush
}

@test "an entry that breaks the connection is dropped, and the rest are sent" {
  start_nginx "if (\$content_length ~ '[0-9]{6}') { return 444; }"
  export CUDACC_REMOTE=http://127.0.0.1:$PORT
  run -0 as ci build_kernel
  fails_with "still waiting: 0, lost: "
  hits dev
}

@test "a long queue is sent on several connections" {
  later=$(free_port)
  export CUDACC_REMOTE=redis://127.0.0.1:$later
  as ci write_kernel k.cu
  as ci "$CUDACC" -c k.cu -arch=all-major
  WANTED_PORT=$later start_redis
  as ci "$CUDACC" flush
  [ "$(redis-cli -p "$later" info stats | grep -oP 'total_connections_received:\K[0-9]+')" -gt 3 ]
  as dev write_kernel k.cu
  as dev traced "$CUDACC" -c k.cu -arch=all-major
  [ "$(started)" = 1 ]
  cmp "$BATS_TEST_TMPDIR"/{ci,dev}/project/k.o
}

# documented FIRST-WORDS: that indented block of the manual.
documented() {
  sed -n "\\|^    $1|,/^\$/p" "$ROOT/docs/teams.md"
}

@test "the manual's Redis users can do what it says" {
  read -rd '' -a options < <(documented 'maxmemory ' | sed 's/^ \+/--/') || true
  start_redis "${options[@]}"
  export CUDACC_REMOTE=redis://127.0.0.1:$PORT/1
  fails_with NOAUTH
  CUDACC_REMOTE_USER=ci CUDACC_REMOTE_PASSWORD=WRITE-PASSWORD publishes ci
  export CUDACC_REMOTE_USER=dev CUDACC_REMOTE_PASSWORD=READ-PASSWORD
  hits dev
  CUDACC_REMOTE=redis://127.0.0.1:$PORT/2 as other build_kernel
  CUDACC_REMOTE=redis://127.0.0.1:$PORT/2 fails_with NOPERM other
}

@test "the manual's nginx users can do what it says" {
  make_server_folder
  echo 'ci:{PLAIN}secret' >"$SERVERS/writers"
  printf '%s:{PLAIN}secret\n' ci dev >"$SERVERS/readers"
  start_nginx "$(documented 'location ' | sed "s|/etc/nginx|$SERVERS|; s|/srv|$SERVERS|")"
  export CUDACC_REMOTE=http://127.0.0.1:$PORT/cudacc CUDACC_REMOTE_PASSWORD=secret
  CUDACC_REMOTE_USER=dev as other build_kernel
  CUDACC_REMOTE_USER=dev fails_with "HTTP status 401" other
  CUDACC_REMOTE_USER=ci publishes ci
  CUDACC_REMOTE_USER=dev hits dev
}

@test "a queue that cannot be sent stays within a tenth of the cache's size" {
  CUDACC_REMOTE=redis://127.0.0.1:$(free_port)
  export CUDACC_REMOTE CUDACC_MAX_SIZE=1M
  write_kernel k.cu
  "$CUDACC" -c k.cu
  touch -d '-40 seconds' "$CUDACC_DIR"/remote/*/outage-????
  write_kernel k.cu 3
  "$CUDACC" -ptx k.cu
  eventually test -s "$CUDACC_DIR"/remote/*/lost
  run -1 "$CUDACC" flush --json
  [ "$(jq '.lost > 0' <<<"$output")" = true ]
}

@test "uploads wait for a server that stays busy, which is still read" {
  start_faulty_cache
  export CUDACC_REMOTE=http://127.0.0.1:$PORT
  publishes ci
  inject PUT 503 1000
  as dev write_kernel other.cu 3
  as dev "$CUDACC" -ptx other.cu
  fails_with "HTTP status 503; uploads still waiting: [1-9]*, lost: 0" dev
  run -0 as dev build_kernel traced
  [[ $output == *"uploads are waiting: HTTP status 503" ]]
  [ "$(device_tools_started)" = 0 ]
  rm "$SERVERS/PUT-faults"
  as dev "$CUDACC" flush --timeout 1m
}

@test "uploads that always meet 500 share one round of pauses, and are dropped" {
  start_faulty_cache
  export CUDACC_REMOTE=http://127.0.0.1:$PORT
  inject PUT 500 1000
  as ci build_kernel
  run -1 as ci "$CUDACC" flush --json
  [ "$(jq -c '[.waiting, .problem]' <<<"$output")" = '[0,"HTTP status 500"]' ]
  tries=$((1000 - $(wc -l <"$SERVERS/PUT-faults")))
  [ "$tries" -le $(($(jq .lost <<<"$output") + 21)) ]
}

@test "uploads wait for new keys when the old ones expire" {
  start_faulty_cache
  export CUDACC_REMOTE=s3://team AWS_ENDPOINT_URL=http://127.0.0.1:$PORT
  inject PUT 503 1000
  as ci build_kernel
  inject GET "400 ExpiredToken" 1000
  inject NEXT "400 ExpiredToken" 1000
  mv "$SERVERS"/{NEXT,PUT}-faults
  eventually compgen -G "$BATS_TEST_TMPDIR/ci/cache/remote/*/outage-????"
  fails_with "ExpiredToken; uploads still waiting: [1-9]*, lost: 0"
  rm "$SERVERS"/*-faults
  as ci "$CUDACC" flush
  hits dev
}
