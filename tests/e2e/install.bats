#!/usr/bin/env bats
# configure and make install. Releases and the package are in tests/full.

load ../lib/common
load ../lib/projects
load ../lib/installed

# The build under test is installed as it is.
make_here() {
  make -s -C "$BUILD/.." --assume-old=all "$@"
}

@test "an installation that was moved uses only its own files" {
  make_here install DESTDIR="$PWD/stage dir" prefix=/opt/first
  mv 'stage dir/opt/first' 'second place'
  local prefix="$PWD/second place"
  echo 'max_size = "3G";' >>"$prefix/etc/cudacc.conf"
  [ "$("$prefix/bin/cudacc" config max_size)" = '3.0 GB' ]

  write_kernel k.cu
  strace -f --seccomp-bpf -qq -e trace=%file -o files "$prefix/lib/cudacc/bin/nvcc" -cubin k.cu
  grep -q 'second place/lib/cudacc/observer.so' files
  run -1 grep -F -e "$BUILD/" -e /opt/first files
  check_rescue "$prefix"
}

@test "install keeps the site's settings, and uninstall removes all else" {
  local places=(prefix="$PWD/p" sysconfdir="$PWD/p/etc")
  make_here install "${places[@]}"
  make_here uninstall "${places[@]}"
  [ -z "$(find p ! -type d)" ]

  echo 'verify = true;' >p/etc/cudacc.conf
  make_here install "${places[@]}"
  [ "$(p/bin/cudacc config verify)" = true ]
  make_here uninstall "${places[@]}"
  [ "$(find p ! -type d)" = p/etc/cudacc.conf ]
}

@test "configure names the package of a missing library, and does without the optional ones" {
  cat >hiding-pkg-config <<'END'
#!/bin/sh
case " $HIDDEN " in *" $2 "*) exit 1 ;; esac
exec pkg-config "$@"
END
  chmod +x hiding-pkg-config
  ln -s "$ROOT" source
  export PKG_CONFIG=$PWD/hiding-pkg-config
  HIDDEN='libzstd jansson' run -1 source/configure
  [[ $output == *'apt-get install libzstd-dev libjansson-dev' ]]
  [ ! -e Makefile ]
  HIDDEN=hiredis run -1 source/configure --with-hiredis
  [[ $output == *'apt-get install libhiredis-dev' ]]
  run -1 source/configure --prefx=/opt
  run -1 source/configure CC=no-such-compiler

  HIDDEN='libcurl hiredis' source/configure --prefix=/opt/x --sysconfdir=/etc CFLAGS='-O0 -Werror'
  make -s build/lib/cudacc/cudacc-remote
  run -1 grep -E 'curl|hiredis' <(ldd build/lib/cudacc/cudacc-remote)
}

@test "the driver loads no library for archives, JSON or the network" {
  ldd "$CUDACC" >libraries
  run -1 grep -E 'archive|jansson|curl|hiredis|ssl' libraries
}
