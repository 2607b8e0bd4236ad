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
  [[ $output == *$'apt-get install libzstd-dev libjansson-dev\n'*$'dnf install libzstd-devel jansson-devel\n'* ]]
  [ ! -e Makefile ]
  HIDDEN=hiredis run -1 source/configure --with-hiredis
  [[ $output == *$'apt-get install libhiredis-dev\n'* ]]
  run -1 source/configure --prefx=/opt
  run -1 source/configure CC=no-such-compiler
  [[ $output == *'a C11 compiler'*'apt-get install gcc'*'dnf install gcc'* ]]

  HIDDEN='libcurl hiredis' source/configure --prefix=/opt/x --sysconfdir=/etc CFLAGS='-O0 -Werror'
  make -s build/lib/cudacc/cudacc-remote
  run -1 grep -E 'curl|hiredis' <(ldd build/lib/cudacc/cudacc-remote)
}

@test "configure refuses a library, a glibc or a make that is too old, and a compiler for another host" {
  ln -s "$ROOT" source
  mkdir old
  printf 'Name: %s\nDescription:\nVersion: %s\n' xxhash 0.7.3 >old/libxxhash.pc
  printf 'Name: %s\nDescription:\nVersion: %s\n' curl 7.29.0 >old/libcurl.pc
  PKG_CONFIG_PATH=old run -1 source/configure
  [[ $output == *'only 7.29.0; it is optional'*'libxxhash 0.8.0 or later, not 0.7.3'*'xxhash-devel'* ]]

  printf '#include <features.h>\n#undef __GLIBC_MINOR__\n#define __GLIBC_MINOR__ 27\n' >old/glibc.h
  run -1 source/configure "CPPFLAGS=-include $PWD/old/glibc.h"
  [[ $output == *'glibc 2.28 or later'* ]]
  printf '#!/bin/sh\necho GNU Make 3.82\n' >old/make
  chmod +x old/make
  MAKE=old/make run -1 source/configure
  [[ $output == *'GNU make 4.0 or later'* ]]
  run -1 source/configure --host=m68k-linux-gnu CC=gcc
  [[ $output == *'apt-get install gcc-m68k-linux-gnu'* ]]
  [ ! -e Makefile ]
}

@test "installed in a Python environment, it finds the toolkit there without activation" {
  make_here install prefix="$PWD/env" sysconfdir="$PWD/env/etc"
  touch env/pyvenv.cfg
  linked_toolkit env/lib/python3.12/site-packages/nvidia/cu13
  for tool in nvcc ptxas; do
    cp --remove-destination "$TOOLKIT/bin/$tool" env/lib/python3.12/site-packages/nvidia/cu13/bin
  done
  run -0 env -i "CUDACC_DIR=$CUDACC_DIR" PATH=/nowhere env/bin/cudacc env
  [[ $output == *CUDACC_CUDA_PATH=*"$PWD/env/lib/python3.12/site-packages/nvidia/cu13"* ]]
}

@test "the release notes and the conda recipe have this version" {
  version=$("$CUDACC" version --json | jq -r .version)
  grep -Fx "## $version" "$ROOT/NEWS.md"
  grep -Fx "  version: $version" "$ROOT/packaging/conda/recipe.yaml"
}

@test "the driver loads no library for archives, JSON or the network" {
  ldd "$CUDACC" >libraries
  run -1 grep -E 'archive|jansson|curl|hiredis|ssl' libraries
}
