#!/usr/bin/env bats
# S3, as SeaweedFS serves it.

load ../lib/sharing

make_bucket() {
  curl --silent --fail --output /dev/null --request PUT --user writer:s3cret \
    --aws-sigv4 aws:amz:us-east-1:s3 --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' "$1"
}

start_s3() {
  local weed=$TOOLCHAINS/seaweedfs/bin/weed part ports=()
  need "$weed" curl
  make_server_folder
  cat >"$SERVERS/users.json" <<'EOF'
{"identities": [
  {"name": "ci", "credentials": [{"accessKey": "writer", "secretKey": "s3cret"}],
   "actions": ["Admin", "Read", "Write"]},
  {"name": "dev", "credentials": [{"accessKey": "reader", "secretKey": "s3cret"}],
   "actions": ["Read"]}]}
EOF
  for part in master volume filer s3; do
    PORT=$(free_port)
    ports+=("-$part.port=$PORT" "-$part.port.grpc=$(free_port)")
  done
  launch weed "$weed" server -dir="$SERVERS" -ip=127.0.0.1 -ip.bind=127.0.0.1 "${ports[@]}" \
    -master.telemetry=false -master.volumeSizeLimitMB=16 -volume.minFreeSpace=0 \
    -filer.localSocket="$SERVERS/filer" -s3 -s3.config="$SERVERS/users.json" \
    -s3.localSocket="$SERVERS/s3" -s3.port.iceberg=0
  eventually make_bucket "http://127.0.0.1:$PORT/team"
  export AWS_ENDPOINT_URL=http://127.0.0.1:$PORT AWS_ACCESS_KEY_ID=writer
  export AWS_SECRET_ACCESS_KEY=s3cret CUDACC_REMOTE=s3://team/cuda+cache/v%201
}

@test "S3: a second user hits, with keys from a file and the endpoint in the URL" {
  start_s3
  publishes ci
  printf 'AWS_ACCESS_KEY_ID=reader\nAWS_SECRET_ACCESS_KEY=s3cret\n' >credentials
  export CUDACC_REMOTE="$CUDACC_REMOTE?endpoint=$AWS_ENDPOINT_URL&region=eu-west-1"
  unset "${!AWS_@}"
  CUDACC_REMOTE_CREDENTIALS=$PWD/credentials hits dev
}

@test "S3: wrong keys, a wrong bucket and a refused upload are named" {
  start_s3
  AWS_SECRET_ACCESS_KEY=wrong warns ci "403 SignatureDoesNotMatch"
  AWS_ACCESS_KEY_ID=nobody fails_with "403 InvalidAccessKeyId" dev
  AWS_ACCESS_KEY_ID='' fails_with "403 AccessDenied" dev
  CUDACC_REMOTE=s3://absent fails_with "404 NoSuchBucket" dev
  export AWS_ACCESS_KEY_ID=reader
  as dev build_kernel
  fails_with "403 AccessDenied; uploads still waiting: 0" dev
}

@test "S3 works with the libcurl of RHEL 9" {
  need "$TOOLCHAINS/curl776/bin/curl"
  start_s3
  export LD_LIBRARY_PATH=$TOOLCHAINS/curl776/lib
  ldd "$BUILD/lib/cudacc/cudacc-remote" | grep "$LD_LIBRARY_PATH/libcurl"
  publishes ci
  hits dev
}
