#!/usr/bin/env bats
# Installed from a clone, the source tarball or a package, and with the source gone, cudacc works.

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

@test "from the source tarball" {
  unpack_release
  (cd checkout && ./configure --prefix=/opt/cudacc && make -s install DESTDIR="$OLDPWD/stage")
  rm -rf checkout
  check_installation "$PWD/stage/opt/cudacc"
}

# in_copy COMMAND...: on this system, but all that it writes to /usr, /etc and /var goes to ./changes.
in_copy() {
  # shellcheck disable=SC2016 # the inner shell expands it
  unshare --mount sh -ec 'for top in usr etc var; do
      mkdir -p "$0/$top" "$0/$top.work"
      mount -t overlay overlay -o "lowerdir=/$top,upperdir=$0/$top,workdir=$0/$top.work" "/$top"
    done
    exec "$@"' "$BATS_TEST_TMPDIR/changes" "$@"
}

# check_deb_installs PACKAGE
check_deb_installs() {
  in_copy apt-get install -y --no-install-recommends "$1"
  in_copy dpkg-query -L cudacc >files
  write_kernel k.cu
  "$NVCC" -c k.cu -o plain.o
  for _ in miss hit; do in_copy /usr/bin/cudacc -c k.cu; done
  same_code k.o plain.o
  [[ $(in_copy /usr/bin/cudacc explain k.cu) == *'a hit'* ]]
  in_copy /usr/bin/cudacc clean
  in_copy sh -c 'echo "verify = true;" >>/etc/cudacc.conf'
  [ "$(in_copy /usr/bin/cudacc config verify)" = true ]

  in_copy apt-get remove -y cudacc
  in_copy test ! -e /usr/bin/cudacc
  in_copy grep -x 'verify = true;' /etc/cudacc.conf
  in_copy apt-get purge -y cudacc
  grep cudacc files >own
  # shellcheck disable=SC2016
  in_copy sh -ec 'while read -r file; do test ! -e "$file"; test ! -L "$file"; done <own'
}

@test "from the Debian package, which apt installs and removes" {
  unpack_release
  (cd checkout && ./configure && make -s deb)
  [[ $(dpkg-deb --field checkout/*.deb Depends) == *libarchive* ]]
  dpkg-deb --info checkout/*.deb conffiles | grep -x /etc/cudacc.conf
  dpkg-deb --extract checkout/*.deb root
  mv checkout/*.deb .
  rm -rf checkout
  (check_installation "$PWD/root/usr")
  in_copy true || skip 'installing in a private copy of the system needs root and overlayfs'
  check_deb_installs "$PWD"/*.deb
}

@test "by pip from a git URL, into an environment with NVIDIA's wheels" {
  git clone --quiet "$ROOT" clone || skip 'the source is not a git checkout'
  python3 -m venv environment
  environment/bin/pip install --quiet "git+file://$PWD/clone" \
    nvidia-{cuda-nvcc,cuda-crt,nvvm,cuda-runtime,cuda-cccl}'==13.0.*'
  rm -rf clone
  readelf -h environment/bin/cudacc
  check_rescue "$PWD/environment"

  write_kernel k.cu
  PATH=/usr/bin:/bin traced environment/bin/cudacc -c k.cu
  grep -q "execve(\"$PWD/environment/.*/nvidia/cu13/.*/cicc" "$BATS_TEST_TMPDIR/started"
  "$NVCC" -c k.cu -o plain.o
  same_code k.o plain.o
}

@test "by the conda recipe" {
  need "$TOOLCHAINS/rattler/bin/rattler-build"
  unpack_release
  PATH=$TOOLCHAINS/rattler/bin:$PATH rattler-build build --recipe checkout/packaging/conda \
    --channel conda-forge --output-dir "$PWD/packages"
  ls packages/linux-*/cudacc-*.conda
}

@test "make distcheck" {
  ln -s "$ROOT" source
  source/configure
  run -0 make -s distcheck
  [[ $output == *'is ready for release' ]]
}
