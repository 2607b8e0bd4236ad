#!/usr/bin/env bats

load ../lib/sharing

build_example() {
  cp -R "$ROOT/examples/make" "$ROOT/examples/src" .
  "$@" make -s -C make NVCC="$CUDACC"
}

@test "a second user builds the example from Redis with no cicc or ptxas" {
  start_redis
  export CUDACC_REMOTE=redis://127.0.0.1:$PORT
  as ci build_example
  as ci "$CUDACC" flush
  run -0 as dev build_example traced
  [ -z "$output" ]
  [ "$(device_tools_started)" = 0 ]
  for name in main.o fill.o saxpy.o arithmetic.o; do
    cmp "$BATS_TEST_TMPDIR"/{ci,dev}/project/make/build/$name
  done
  same_code "$BATS_TEST_TMPDIR"/{ci,dev}/project/make/build/saxpy
}

@test "a one-architecture build reuses the steps of a build for several, over HTTP" {
  start_nginx
  export CUDACC_REMOTE=http://127.0.0.1:$PORT/team/cache
  as ci write_kernel k.cu
  as ci "$CUDACC" --threads 4 -c k.cu -gencode arch=compute_80,code=sm_80 \
    -gencode arch=compute_90,code=sm_90
  as ci "$CUDACC" flush
  as dev write_kernel k.cu
  as dev traced "$CUDACC" --threads 4 -c k.cu -gencode arch=compute_90,code=sm_90
  [ "$(device_tools_started)" = 0 ]
  as dev "$NVCC" -c k.cu -gencode arch=compute_90,code=sm_90 -o plain.o
  as dev same_code k.o plain.o
}

@test "a shared folder keeps its own permissions, and a local hit needs no helper" {
  mkdir -m 2775 "shared folder"
  export CUDACC_REMOTE=file://$PWD/shared%20folder
  umask 077
  publishes ci
  [ "$(find "shared folder" -printf '%y%m\n' | sort -u | xargs)" = "d2775 f644" ]
  hits dev
  as dev build_kernel traced
  [ "$(started)" = 0 ]
  run -1 grep -E 'curl|hiredis|ssl|gnutls' <(ldd "$CUDACC")
}

@test "damaged entries and links in a shared folder are misses, and are mended" {
  export CUDACC_REMOTE=file://$PWD/shared
  publishes ci
  echo precious >outside
  damages=(truncate flip link replace)
  n=0
  for entry in shared/*/*; do
    case ${damages[n++ % 4]} in
    truncate) truncate -s -1 "$entry" ;;
    flip) printf 'flipped' | dd of="$entry" bs=1 seek=30 conv=notrunc status=none ;;
    link) ln -sf "$PWD/outside" "$entry" ;;
    replace) echo '<html>' >"$entry" ;;
    esac
  done
  publishes second
  [ "$(cat outside)" = precious ]
  hits third
}

@test "read-only mode writes nothing" {
  start_nginx
  export CUDACC_REMOTE=http://127.0.0.1:$PORT
  CUDACC_REMOTE_READ_ONLY=1 publishes dev
  as dev "$CUDACC" flush
  grep -q '"GET ' "$SERVERS/access.log"
  run -1 grep '"PUT ' "$SERVERS/access.log"
  publishes ci
  CUDACC_REMOTE_READ_ONLY=1 hits other
}

@test "a stalled upload holds neither the build nor its pipes and locks, and flush waits for it" {
  start_nginx
  writer=$SERVER
  start_nginx "location / { if (\$request_method = PUT) { proxy_pass http://127.0.0.1:$PORT; } }"
  export CUDACC_REMOTE=http://127.0.0.1:$PORT
  kill -STOP "$writer"
  touch lock
  run -0 as ci build_kernel flock "$PWD/lock"
  flock --nonblock lock true
  run -1 as ci "$CUDACC" flush --timeout 200ms --json
  [ "$(jq -c '[.waiting > 0, .lost, .problem]' <<<"$output")" = '[true,0,"gave up after 0.2 s"]' ]
  kill -CONT "$writer"
  run -0 as ci "$CUDACC" flush --json
  [ "$(jq -cS . <<<"$output")" = '{"lost":0,"problem":null,"waiting":0}' ]
  hits dev
}

@test "HTTPS is verified, and takes a token from a file" {
  make_certificate
  start_nginx "ssl_certificate $SERVERS/cert.pem; ssl_certificate_key $SERVERS/key.pem;
    if (\$http_authorization != 'Bearer s3cret') { return 401; }" ssl
  export CUDACC_REMOTE=https://127.0.0.1:$PORT
  fails_with "certificate"
  export CUDACC_REMOTE_CA_FILE=$SERVERS/cert.pem
  CUDACC_REMOTE=https://localhost:$PORT fails_with "localhost"
  fails_with "HTTP status 401"
  export CUDACC_REMOTE_CREDENTIALS=$PWD/credentials
  fails_with "cannot read $PWD/credentials"
  echo CUDACC_REMOTE_TOKEN=s3cret >credentials
  publishes ci
  hits dev
}

@test "HTTP takes a user and password" {
  make_server_folder
  echo 'ci:{PLAIN}p@ss' >"$SERVERS/users"
  start_nginx "auth_basic cache; auth_basic_user_file $SERVERS/users;"
  CUDACC_REMOTE=http://ci:wrong@127.0.0.1:$PORT fails_with "HTTP status 401"
  CUDACC_REMOTE=http://ci:p%40ss@127.0.0.1:$PORT "$CUDACC" flush --check
  export CUDACC_REMOTE_USER=ci CUDACC_REMOTE_PASSWORD=p@ss
  CUDACC_REMOTE=http://127.0.0.1:$PORT "$CUDACC" flush --check
}

@test "redirects are followed, with credentials to the same server and without to another" {
  start_nginx "if (\$http_authorization) { return 418; } if (\$http_x_amz_security_token) { return 418; }
    if (\$args) { return 418; }"
  start_nginx "if (\$http_authorization = '') { return 401; }
    location /first/ { return 301 /second\$uri; }
    location /second/ { return 307 http://127.0.0.1:$PORT\$uri; }
    location /loop/ { return 302 \$uri; }
    location /file/ { return 302 file://$SERVERS/started; }"
  url=http://127.0.0.1:$PORT
  export CUDACC_REMOTE="$url/first?key=s3cret" CUDACC_REMOTE_TOKEN=s3cret
  publishes ci
  hits dev
  CUDACC_REMOTE_TOKEN='' CUDACC_REMOTE_PASSWORD=s3cret "$CUDACC" flush --check
  AWS_ACCESS_KEY_ID=id AWS_SECRET_ACCESS_KEY=s3cret AWS_SESSION_TOKEN=s3cret \
    CUDACC_REMOTE="s3://first?endpoint=$url" "$CUDACC" flush --check
  CUDACC_REMOTE=$url/loop fails_with "redirects too many times"
  CUDACC_REMOTE=$url/file fails_with "not https://"
}

@test "HTTPS shows its client certificate to no other server, and is not redirected to HTTP" {
  make_certificate
  tls="ssl_certificate $SERVERS/cert.pem; ssl_certificate_key $SERVERS/key.pem;
    ssl_client_certificate $SERVERS/cert.pem; ssl_verify_client"
  start_nginx "$tls optional; if (\$ssl_client_verify != NONE) { return 418; }" ssl
  start_nginx "$tls on; location / { return 302 https://127.0.0.1:$PORT\$uri; }
    location /plain/ { return 302 http://127.0.0.1:$PORT\$uri; }" ssl
  export CUDACC_REMOTE=https://127.0.0.1:$PORT CUDACC_REMOTE_CA_FILE=$SERVERS/cert.pem
  fails_with "HTTP status 400"
  export CUDACC_REMOTE_CLIENT_CERT=$SERVERS/cert.pem CUDACC_REMOTE_CLIENT_KEY=$SERVERS/key.pem
  "$CUDACC" flush --check
  CUDACC_REMOTE=$CUDACC_REMOTE/plain fails_with "not https://"
}

@test "Redis takes a client certificate, from variables or the credentials file" {
  make_certificate
  tls_port=$(free_port)
  start_redis --tls-port "$tls_port" --tls-cert-file "$SERVERS/cert.pem" \
    --tls-key-file "$SERVERS/key.pem" --tls-ca-cert-file "$SERVERS/cert.pem"
  eventually is_listening "$tls_port"
  export CUDACC_REMOTE=rediss://127.0.0.1:$tls_port CUDACC_REMOTE_CA_FILE=$SERVERS/cert.pem
  fails_with "CUDACC_REMOTE_CLIENT_CERT"
  CUDACC_REMOTE_CLIENT_CERT=absent.pem fails_with "certificate"
  CUDACC_REMOTE_CLIENT_KEY=key.pem fails_with "is set without CUDACC_REMOTE_CLIENT_CERT"
  as ci cp "$SERVERS"/{cert,key}.pem .
  CUDACC_REMOTE_CLIENT_CERT=cert.pem CUDACC_REMOTE_CLIENT_KEY=key.pem publishes ci

  openssl pkey -in "$SERVERS/key.pem" -aes128 -passout pass:hunter2 | cat "$SERVERS/cert.pem" - >both.pem
  export CUDACC_REMOTE_CREDENTIALS=$PWD/credentials
  echo CUDACC_REMOTE_CLIENT_CERT=both.pem >credentials
  fails_with "private key"
  echo CUDACC_REMOTE_KEY_PASSWORD=hunter2 >>credentials
  hits dev
}

@test "uploads are tried again after 500 and 503" {
  start_faulty_cache
  export CUDACC_REMOTE=http://127.0.0.1:$PORT
  inject PUT 500 2
  inject PUT 503 2
  publishes ci
  [ ! -s "$SERVERS/PUT-faults" ]
  hits dev
}

@test "uploads outlast a Redis that is loading, and then a replica" {
  # The primary refuses to be followed, so the replica keeps what it loads.
  start_redis --requirepass closed
  primary=$PORT
  start_redis --enable-debug-command yes
  redis-cli -p "$PORT" debug populate 100000
  redis-cli -p "$PORT" save
  kill_server "$SERVER"
  start_redis --key-load-delay 10000 --loading-process-events-interval-bytes 1024 \
    --replicaof 127.0.0.1 "$primary"
  export CUDACC_REMOTE=redis://127.0.0.1:$PORT
  warns ci LOADING
  run -1 as ci "$CUDACC" flush --timeout 300ms
  [[ $output == *LOADING*"lost: 0" ]]
  as ci "$CUDACC" flush --timeout 1m 3>&- &
  flush=$!
  redis-cli -p "$PORT" config set key-load-delay 0
  eventually eval "redis-cli -p $PORT info errorstats | grep -q 'READONLY:count=[2-9]'"
  redis-cli -p "$PORT" replicaof no one
  wait $flush
  hits dev
}

@test "a URL that ends in /ac keeps the rules of bazel-remote" {
  start_faulty_cache
  CUDACC_REMOTE=http://127.0.0.1:$PORT/ac/wrong fails_with "for bazel-remote, end the URL with /ac"
  export CUDACC_REMOTE=http://127.0.0.1:$PORT/ac/
  publishes ci
  hits dev
}

@test "entries under plain names are found in a folder named ac" {
  start_nginx
  CUDACC_REMOTE=http://127.0.0.1:$PORT/old publishes ci
  mv "$SERVERS"/www/{old,ac}
  CUDACC_REMOTE=http://127.0.0.1:$PORT/ac hits dev
}

@test "S3's 403 is a miss or an outage, as its code says" {
  start_faulty_cache
  export CUDACC_REMOTE=s3://team AWS_ENDPOINT_URL=http://127.0.0.1:$PORT
  export CUDACC_REMOTE_CREDENTIALS=$PWD/credentials
  printf 'export %s\n' AWS_ACCESS_KEY_ID=id AWS_SECRET_ACCESS_KEY=s3cret AWS_SESSION_TOKEN=token \
    AWS_CREDENTIAL_EXPIRATION=2023-01-01T18:18:38+00:00 >credentials
  for code in InvalidAccessKeyId SignatureDoesNotMatch RequestTimeTooSkewed; do
    inject GET "403 $code"
    fails_with "403 $code"
  done
  inject GET "400 ExpiredToken"
  fails_with "ExpiredToken (AWS_CREDENTIAL_EXPIRATION is 2023-01-01T18:18:38+00:00)"
  inject GET "403 AccessDenied" 100
  "$CUDACC" flush --check

  : >credentials
  fails_with "403 AccessDenied, and no access key is set"
  export CUDACC_REMOTE_READ_ONLY=1
  "$CUDACC" flush --check
  publishes dev
}

@test "Redis takes TLS, a user and a database, and the password shows nowhere" {
  make_certificate
  tls_port=$(free_port)
  start_redis --tls-port "$tls_port" --tls-cert-file "$SERVERS/cert.pem" --tls-auth-clients no \
    --tls-key-file "$SERVERS/key.pem" --user ci on '>hunter2' '~cudacc:*' +get +set +select
  eventually is_listening "$tls_port"
  export CUDACC_REMOTE=rediss://ci:hunter2@127.0.0.1:$tls_port/3
  fails_with "certificate"
  export CUDACC_REMOTE_CA_FILE=$SERVERS/cert.pem
  CUDACC_REMOTE=rediss://ci:hunter22@127.0.0.1:$tls_port/3 fails_with WRONGPASS
  [[ $output != *hunter2* ]]

  as ci build_kernel traced
  as ci "$CUDACC" flush
  [ "$(started cudacc-remote)" -gt 1 ]
  cp "$BATS_TEST_TMPDIR/started" arguments
  [ "$(redis-cli -p "$PORT" -n 3 dbsize)" -gt 0 ]
  hits dev
  for command in config 'config --json' stats explain trace; do
    # shellcheck disable=SC2086 # a command and its option
    as ci "$CUDACC" $command >>reports 2>&1 || true
  done
  grep -q "127.0.0.1:$tls_port" reports
  run -1 grep -r hunter2 "$BATS_TEST_TMPDIR"/{ci,dev} arguments reports
}

@test "a hung server costs a build one wait and one warning, and is used again once it is well" {
  start_redis
  export CUDACC_REMOTE=redis://127.0.0.1:$PORT CUDACC_REMOTE_TIMEOUT=2
  kill -STOP "$SERVER"
  warns ci "no answer in 2 s"
  as ci write_kernel other.cu 3
  run -0 as ci traced "$CUDACC" -ptx other.cu
  [ -z "$output" ]
  [ "$(started cudacc-remote)" = 0 ]

  kill -CONT "$SERVER"
  # As if time had passed: the next call has the server checked, and the queue sent.
  touch -d '-40 seconds' "$BATS_TEST_TMPDIR"/ci/cache/remote/*/outage-????
  as ci write_kernel other.cu 4
  run -0 as ci traced "$CUDACC" -ptx other.cu
  [ -z "$output" ]
  hits dev
}

@test "a server killed in the middle of a build loses nothing" {
  start_redis
  export CUDACC_REMOTE=redis://127.0.0.1:$PORT
  redis-cli -p "$PORT" client pause 600000 write
  as ci build_kernel 2>messages 3>&- &
  build=$!
  eventually eval "redis-cli -p $PORT info clients | grep -q blocked_clients:1"
  kill_server "$SERVER"
  wait $build
  [ "$(wc -l <messages)" -le 1 ]
  run -1 as ci "$CUDACC" flush
  [[ $output == *"Connection refused; uploads still waiting: "[1-9]* ]]
  WANTED_PORT=$PORT start_redis
  as ci "$CUDACC" flush
  hits dev
}

@test "a full server is still read, and flush reports what it refused" {
  start_redis
  export CUDACC_REMOTE=redis://127.0.0.1:$PORT
  publishes ci
  redis-cli -p "$PORT" config set maxmemory 1
  as dev write_kernel other.cu 3
  run -0 as dev "$CUDACC" -ptx other.cu
  [ ${#lines[@]} -le 1 ]
  run -1 as dev "$CUDACC" flush
  [[ $output == *"OOM"*"still waiting: 0, lost: "[1-9]* ]]
  hits dev
}

@test "a server that answers nonsense is a miss with one warning" {
  start_nginx "return 200 '<html>Please log in</html>';"
  CUDACC_REMOTE=http://127.0.0.1:$PORT warns ci "something other than cache entries"
  CUDACC_REMOTE=redis://127.0.0.1:$PORT fails_with "does not answer as Redis does"
  start_nginx "return 500;"
  CUDACC_REMOTE=http://127.0.0.1:$PORT fails_with "HTTP status 500"
}

@test "a server that trickles its answer is cut off" {
  start_nginx "limit_rate 300; try_files /big =404;"
  head -c 1000000 /dev/zero >"$SERVERS/www/big"
  CUDACC_REMOTE=http://127.0.0.1:$PORT CUDACC_REMOTE_TIMEOUT=2 fails_with "too slow"
}

@test "a URL that cannot work says why" {
  while read -r url words; do
    CUDACC_REMOTE=$url run as ci "$CUDACC" flush --check
    echo "$url: $output"
    [[ $output == *"$words"* ]]
  done <<EOF
ftp://127.0.0.1 ftp
file://relative/path absolute path
redis://127.0.0.1:port HOST[:PORT]
redis://127.0.0.1/name database number
s3://bucket/prefix AWS_ENDPOINT_URL
http:///path no host
EOF
}
