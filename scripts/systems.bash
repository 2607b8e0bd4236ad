# shellcheck shell=bash
# Other systems to run cudacc on, each a folder in .toolchains/ that scripts/in-system enters.
# Source it after setup.bash.

# What the tests use there. None of it brings a library that cudacc carries, but for jansson.
SYSTEM_PACKAGES=(g++ make jq strace python3-venv procps ccache)
SOURCE_PACKAGES=(pkg-config libconfig-dev libxxhash-dev libzstd-dev libarchive-dev libjansson-dev
  libcurl4-openssl-dev libhiredis-dev libcmocka-dev)

# bootstrap FOLDER SUITE [DEBOOTSTRAP OPTION]...
bootstrap() {
  install_packages debootstrap debian-archive-keyring
  say "Installing Debian $2 in $1"
  as_root rm -rf --one-file-system "$1.partial"
  mkdir -p "$TOOLCHAINS"
  as_root debootstrap --variant=minbase "${@:3}" "$2" "$1.partial" >/dev/null
}

# install_debian NAME SUITE [PACKAGE]...
install_debian() {
  local folder=$TOOLCHAINS/$1
  [ ! -e "$folder" ] || return 0
  bootstrap "$folder" "$2" --components=main,contrib,non-free
  as_root cp /etc/hosts "$folder.partial/etc"
  local apt=(chroot "$folder.partial" env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  as_root "${apt[@]}" update
  as_root "${apt[@]}" install -y --no-install-recommends -o Dpkg::Use-Pty=0 \
    "${SYSTEM_PACKAGES[@]}" "${@:3}" >/dev/null
  as_root "${apt[@]}" clean
  mv "$folder.partial" "$folder"
}

# Its packages are only unpacked, since their scripts would need the emulator.
install_arm_debian() {
  local folder=$TOOLCHAINS/debian12-arm64 package
  install_packages qemu-user-static gcc-aarch64-linux-gnu
  [ ! -e "$folder" ] || return 0
  bootstrap "$folder" bookworm --foreign --arch=arm64 \
    "--include=$(IFS=, && echo "${SYSTEM_PACKAGES[*]},${SOURCE_PACKAGES[*]}")"
  for package in "$folder.partial"/var/cache/apt/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | as_root tar -C "$folder.partial" --keep-directory-symlink -x
  done
  as_root cp "$folder.partial/usr/share/base-passwd/passwd.master" "$folder.partial/etc/passwd"
  as_root ln -s mawk "$folder.partial/usr/bin/awk"
  as_root ln -s gcc "$folder.partial/usr/bin/cc"
  as_root mkdir "$folder.partial/usr/lib/x86_64-linux-gnu" # for in-system to mount
  mv "$folder.partial" "$folder"
}

# Debian 10 has left the mirrors. This has RHEL 8's C library and its release of gcc, and
# conda-forge's programs, which run on any glibc.
install_glibc228() {
  local folder=$TOOLCHAINS/glibc228 programs=$TOOLCHAINS/glibc228-programs
  install_conda glibc228-programs sysroot_linux-64=2.28 gcc=8.5 gxx=8.5 binutils bash coreutils \
    findutils diffutils grep sed gawk tar gzip make jq strace python procps-ng util-linux ccache
  [ ! -e "$folder" ] && [ -d "$programs" ] || return 0
  local glibc=$programs/x86_64-conda-linux-gnu/sysroot
  rm -rf "$folder.partial"
  mkdir -p "$folder.partial"/{etc,usr/bin,usr/lib,usr/lib64}
  ln -s "$programs"/bin/* "$folder.partial/usr/bin"
  ln -s bash "$folder.partial/usr/bin/sh"
  ln -sf "$glibc"/usr/bin/{ldd,getconf} "$folder.partial/usr/bin"
  ln -s "$glibc"/lib64/* "$programs"/lib/{libstdc++.so.6,libgcc_s.so.1} "$folder.partial/usr/lib64"
  ln -s "$glibc/usr/lib/locale" "$folder.partial/usr/lib"
  ln -s usr/bin usr/lib64 "$folder.partial"
  echo "$(id -un):x:$(id -u):$(id -g)::/tmp:/bin/sh" >"$folder.partial/etc/passwd"
  mv "$folder.partial" "$folder"
}

# NVIDIA's wheels as files, for a system that has no network.
download_wheels() {
  local folder=$TOOLCHAINS/wheel-files
  [ ! -e "$folder" ] || return 0
  python3 -m pip download --quiet --no-deps --only-binary :all: --dest "$folder.partial" \
    "${TOOLKIT_WHEELS[@]/%/==$TESTED_RELEASE.*}"
  mv "$folder.partial" "$folder"
}

# install_system NAME
install_system() {
  install_packages bubblewrap
  install_conda bats bats-core
  case $1 in
  glibc228) install_glibc228 ;;
  debian11) install_debian "$1" bullseye "${SOURCE_PACKAGES[@]}" ;;
  debian12) install_debian "$1" bookworm nvidia-cuda-toolkit clang-15 ;;
  debian13) install_debian "$1" trixie ;;
  debian12-arm64) install_arm_debian ;;
  esac
}

# cross_build FOLDER: cudacc and its unit tests for debian12-arm64, in FOLDER/build.
cross_build() (
  local system
  system=$(realpath "$TOOLCHAINS/debian12-arm64")
  mkdir -p "$1"
  cd "$1" || return
  ln -sfn "$ROOT" source
  PKG_CONFIG_SYSROOT_DIR=$system PKG_CONFIG_LIBDIR=$system/usr/lib/aarch64-linux-gnu/pkgconfig \
    source/configure --host=aarch64-linux-gnu --with-curl --with-hiredis 'CFLAGS=-O2 -Werror' \
    "CPPFLAGS=-idirafter $system/usr/include -idirafter $system/usr/include/aarch64-linux-gnu" \
    "LDFLAGS=--sysroot=$system -L$system/usr/lib/aarch64-linux-gnu" >/dev/null
  make -s -j"$(nproc)" all unit-tests
)
