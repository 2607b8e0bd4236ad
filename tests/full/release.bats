#!/usr/bin/env bats
# Installed from a clone, the tarball or the package, and with the source gone, cudacc works.

load ../lib/common
load ../lib/projects
load ../lib/installed

unpack_release() {
  ln -s "$ROOT" source
  source/configure
  make -s dist
  tar -xzf cudacc-*.tar.gz
  rm source Makefile cudacc-*.tar.gz
  mv cudacc-* checkout
}

@test "from a clone, under a path with a space" {
  git clone --quiet "$ROOT" 'my clone' || skip 'the source is not a git checkout'
  (cd 'my clone' && ./configure --prefix="$OLDPWD/my prefix" && make -s install)
  rm -rf 'my clone'
  check_installation "$PWD/my prefix"
}

@test "from the tarball" {
  unpack_release
  (cd checkout && ./configure --prefix=/opt/cudacc && make -s install DESTDIR="$OLDPWD/stage")
  rm -rf checkout
  check_installation "$PWD/stage/opt/cudacc"
}

@test "from the Debian package" {
  unpack_release
  (cd checkout && ./configure && make -s deb)
  [[ $(dpkg-deb --field checkout/*.deb Depends) == *libarchive* ]]
  dpkg-deb --info checkout/*.deb conffiles | grep -x /etc/cudacc.conf
  dpkg-deb --extract checkout/*.deb root
  rm -rf checkout
  check_installation "$PWD/root/usr"
}

@test "make distcheck" {
  ln -s "$ROOT" source
  source/configure
  run -0 make -s distcheck
  [[ $output == *'is ready for release' ]]
}
