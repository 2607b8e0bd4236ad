# shellcheck shell=bash
# Real servers on loopback, for the tests of shared caches and workers. Each start_* sets PORT and
# SERVER (its process id), and teardown stops them all.

PATH=$PATH:/usr/sbin
# No test may reach a proxy, or a service that the developer has set up.
unset SERVERS "${!AWS_@}" "${!DISTCC_@}" "${!SLURM_@}" {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY

# Servers that give up root cannot enter the test's own folder.
make_server_folder() {
  [ -z "${SERVERS:-}" ] || return 0
  SERVERS=$(mktemp -d /tmp/cudacc-servers.XXXXXX)
  chmod 755 "$SERVERS"
}

# sockets_on PORT [STATE]
sockets_on() {
  grep -qsE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$1") [0-9A-F:]+ ${2:-}" /proc/net/tcp /proc/net/tcp6
}

is_listening() {
  sockets_on "$1" 0A
}

# Below the range that the kernel hands out.
free_port() {
  local port
  while port=$((10000 + SRANDOM % 10000)) && sockets_on $port; do :; done
  echo $port
}

# eventually COMMAND...
eventually() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    if ((SECONDS > deadline)); then
      echo "still false: $*"
      [ -z "${SERVERS:-}" ] || tail -n 20 "$SERVERS"/*.log
      return 1
    fi
    sleep 0.05
  done
}

# launch NAME COMMAND...: in a process group of its own.
launch() {
  setsid "${@:2}" </dev/null >>"$SERVERS/$1.log" 2>&1 3>&- &
  SERVER=$!
  disown
  echo $SERVER >>"$SERVERS/started"
}

is_gone() {
  ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

# kill_server ID
kill_server() {
  kill -KILL -- "-$1" 2>/dev/null || true
  eventually is_gone "$1"
  sed -i "/^$1\$/d" "$SERVERS/started"
}

stop_servers() {
  local server
  [ -n "${SERVERS:-}" ] || return 0
  for server in $(tac "$SERVERS/started" 2>/dev/null); do
    kill_server "$server"
  done
  rm -rf "$SERVERS"
  unset SERVERS
}

teardown() {
  stop_servers
}

# A self-signed $SERVERS/cert.pem for 127.0.0.1.
make_certificate() {
  make_server_folder
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 \
    -subj /CN=cudacc-test -addext subjectAltName=IP:127.0.0.1 \
    -keyout "$SERVERS/key.pem" -out "$SERVERS/cert.pem" 2>/dev/null
}

# start_redis [OPTION...]: on WANTED_PORT if that is set.
start_redis() {
  make_server_folder
  PORT=${WANTED_PORT:-$(free_port)}
  launch redis "${REDIS_SERVER:-redis-server}" --bind 127.0.0.1 --port "$PORT" --save '' \
    --dir "$SERVERS" "$@"
  eventually is_listening "$PORT"
}

# start_nginx [DIRECTIVES] [LISTEN-OPTIONS]: WebDAV over $SERVERS/www, logged to access.log.
start_nginx() {
  make_server_folder
  PORT=$(free_port)
  mkdir -p "$SERVERS/www"
  cat >"$SERVERS/nginx-$PORT.conf" <<EOF
daemon off;
master_process off;
pid $SERVERS/nginx-$PORT.pid;
events {}
http {
  access_log $SERVERS/access.log;
  $(printf "%s_temp_path $SERVERS/spool;" client_body proxy fastcgi uwsgi scgi)
  client_max_body_size 1g;
  server {
    listen 127.0.0.1:$PORT ${2:-};
    root $SERVERS/www;
    dav_methods PUT;
    create_full_put_path on;
    ${1:-}
  }
}
EOF
  launch nginx nginx -e stderr -c "$SERVERS/nginx-$PORT.conf"
  eventually is_listening "$PORT"
}

# Python's stand-in, for the faults that no real server has on demand.
start_faulty_cache() {
  make_server_folder
  PORT=$(free_port)
  launch faulty "$ROOT/tests/stand-ins/http-cache" "$PORT" "$SERVERS"
  eventually is_listening "$PORT"
}

# inject METHOD ANSWER [TIMES]: the faulty cache's next answers.
inject() {
  local i
  for ((i = 0; i < ${3:-1}; i++)); do echo "$2"; done >>"$SERVERS/$1-faults"
}

# start_distccd [TOOLKIT]: it may run only cudacc-worker. WORKER_TMP holds the workers' folders.
start_distccd() {
  make_server_folder
  PORT=$(free_port)
  WORKER_TMP=$SERVERS/tmp-$PORT
  mkdir -m 777 "$WORKER_TMP"
  if [ ! -e "$SERVERS/lib" ]; then
    install -D -t "$SERVERS/lib/cudacc" "$BUILD"/lib/cudacc/{cudacc-worker,observer.so}
    install -m 644 <(echo "$SERVERS/lib/cudacc/cudacc-worker") "$SERVERS/commands"
  fi
  launch distccd env DISTCC_CMDLIST="$SERVERS/commands" TMPDIR="$WORKER_TMP" \
    CUDACC_WORKER_TOOLKITS="${1:-}" distccd --daemon --no-detach --listen 127.0.0.1 \
    --allow 127.0.0.1 --port "$PORT" --jobs 2 --nice 0 --log-stderr --log-level info
  eventually is_listening "$PORT"
}

# The number of times that the last traced command started cicc or ptxas.
device_tools_started() {
  echo $(($(started cicc) + $(started ptxas)))
}
