#!/usr/bin/env bats
# The release tarball and wheel, made once for this file, and the other systems.

load ../lib/sharing

setup_file() {
  need bwrap debootstrap
  if [ -z "${RELEASE_FOLDER:-}" ]; then
    export RELEASE_FOLDER=$BATS_FILE_TMPDIR
    make -s -C "$RELEASE_FOLDER" -f "$ROOT/Makefile.in" "srcdir=$ROOT" wheel
  fi
  tar -C "$BATS_FILE_TMPDIR" -xzf "$RELEASE_FOLDER"/cudacc-*-linux-*.tar.gz
  RELEASE=$(echo "$BATS_FILE_TMPDIR"/cudacc-*/)
  # The installers need the user's own, which a test would hide.
  export RELEASE=${RELEASE%/} REAL_HOME=$HOME
}

# conforms PATTERN
conforms() {
  HOME=$REAL_HOME "$ROOT/scripts/conformance" --check "$1"
}

@test "the tarball needs only glibc 2.28 and its own libraries, whatever LD_LIBRARY_PATH says" {
  mkdir others
  for library in "$RELEASE"/lib/cudacc/carried/*; do
    echo broken >"others/${library##*/}"
    grep "^${library##*/}, carried" "$RELEASE/share/doc/cudacc/licences/README"
  done
  for file in "$RELEASE"/bin/cudacc "$RELEASE"/lib/cudacc/{cudacc-*,*.so,carried/*}; do
    newest=$(readelf -V "$file" | grep -oE 'GLIBC_[0-9.]+' | sort -V | tail -n 1)
    printf '%s\n' "$newest" GLIBC_2.28 | sort -V -C
    LD_LIBRARY_PATH=$PWD/others ldd "$file" >libraries
    run -1 grep -vE -e "=> $RELEASE/" -e '^\s(lib(c|m|dl|rt|pthread|resolv)\.so|linux-vdso|/.*/ld-linux)' libraries
  done
  # Each further library would slow a hit.
  [ "$(readelf -d "$RELEASE/bin/cudacc" | grep -c NEEDED)" = 1 ]
  while read -r _ package _; do
    [ -n "$(ls "$RELEASE/share/doc/cudacc/licences/$package")" ]
  done < <(grep -oE '(carried|linked in): .*' "$RELEASE/share/doc/cudacc/licences/README" | sed 's/.*:/:/')
}

@test "the tarball's libcurl trusts the system's certificates, and no others" {
  CUDACC=$RELEASE/bin/cudacc
  make_certificate
  start_nginx "ssl_certificate $SERVERS/cert.pem; ssl_certificate_key $SERVERS/key.pem;" ssl
  export CUDACC_REMOTE=https://127.0.0.1:$PORT
  fails_with certificate
  bwrap --dev-bind / / --ro-bind "$SERVERS/cert.pem" /etc/ssl/certs/ca-certificates.crt \
    "$CUDACC" flush --check
}

@test "the tarball and the wheel conform on the oldest system and the newest" {
  conforms '^(glibc 2.28|Debian 13),'
}

@test "a cross build for aarch64 passes the unit tests and the observer's under qemu" {
  conforms aarch64
}

@test "the source builds with Debian 11's glibc and libraries, and passes the unit tests there" {
  # shellcheck disable=SC2016 # the inner shell expands it
  HOME=$REAL_HOME bash -ec 'source "$ROOT/scripts/setup.bash" && source "$ROOT/scripts/systems.bash"
    install_system debian11'
  make -s -f "$ROOT/Makefile.in" "srcdir=$ROOT" dist
  # shellcheck disable=SC2016
  "$ROOT/scripts/in-system" debian11 "$PWD" "PATH=/usr/bin:/bin:$TOOLCHAINS/cuda121/bin" sh -ec \
    'tar -xzf cudacc-*.tar.gz && cd cudacc-*/ && ./configure --with-curl --with-hiredis CFLAGS="-O1 -Werror"
    make -s -j"$(nproc)" check-unit'
}
