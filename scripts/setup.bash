# shellcheck shell=bash
# Installs what is missing on Debian or Ubuntu. Packages come from apt; toolkits and the other
# compilers that the tests use go in .toolchains/, and nowhere else.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export TOOLCHAINS=${TOOLCHAINS:-$ROOT/.toolchains}

BUILD_PACKAGES=(gcc g++ make pkg-config cmake libconfig-dev libxxhash-dev libzstd-dev
  libarchive-dev libjansson-dev libcurl4-openssl-dev libhiredis-dev)
TEST_PACKAGES=(bats libcmocka-dev clang clangd strace jq ninja-build meson ccache git procps file gdb
  time cvise man-db zsh python3 curl openssl redis-server nginx distcc)
# Each release of Debian and Ubuntu has only some of these.
TEST_PACKAGES_IF_ANY=(libclang-rt-dev clang-14 clang-19 clang-tools-19 clang-22 clang-tools-22
  llvm-22)
FULL_PACKAGES=(dpkg-dev python3-venv python3-dev hyperfine iproute2 xfsprogs e2fsprogs
  munge slurmctld slurmd slurm-client bubblewrap debootstrap)
LINT_PACKAGES=(clang-format-14 clang-tidy-14 shellcheck flake8 mypy)

TOOLKIT_WHEELS=(nvidia-cuda-nvcc nvidia-cuda-crt nvidia-nvvm nvidia-cuda-runtime nvidia-cuda-cccl)
TESTED_RELEASE=13.0
CONDA_COMPILER=(cuda-nvcc-impl cuda-nvcc-tools cuda-cudart-dev cuda-cudart-static cuda-cccl)
CONDA_TOOLKIT=("${CONDA_COMPILER[@]}" libcurand-dev cuda-cuobjdump cuda-nvdisasm)

say() {
  echo "==> $*"
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Prints those of the packages that are not installed.
missing_packages() {
  local package
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      echo "$package"
  done
}

update_package_lists() {
  [ -n "${lists_updated:-}" ] || as_root apt-get update -qq
  lists_updated=yes
}

# Debian starts a server once it is installed, but the tests start their own.
stop_new_servers() {
  [ -d /run/systemd/system ] || return 0
  local package
  for package; do
    case $package in redis-server | nginx | distcc | munge | slurmctld | slurmd)
      as_root systemctl disable --quiet --now "$package" || true
      ;;
    esac
  done
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian or Ubuntu; going on as if these were installed: $*"
    return
  fi
  local missing
  mapfile -t missing < <(missing_packages "$@")
  [ "${#missing[@]}" -gt 0 ] || return 0
  say "Installing ${missing[*]}"
  update_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
    -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 "${missing[@]}" >/dev/null
  stop_new_servers "${missing[@]}"
}

install_packages_if_any() {
  command -v apt-get >/dev/null || return 0
  local package available=()
  for package in $(missing_packages "$@"); do
    update_package_lists
    if [[ $(LC_ALL=C apt-cache policy "$package") == *Candidate:\ [0-9]* ]]; then
      available+=("$package")
    fi
  done
  install_packages "${available[@]}"
}

# install_wheels NAME REQUIREMENT...
install_wheels() {
  local folder=$TOOLCHAINS/$1
  shift
  [ ! -e "$folder" ] || return 0
  python3 -m pip --version >/dev/null 2>&1 || install_packages python3-pip
  say "Installing NVIDIA's wheels in $folder"
  rm -rf "$folder.partial"
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --no-deps --only-binary :all: \
    --target "$folder.partial" "$@"
  # The wheels hold no links, and the linker and CMake look for these two.
  local toolkit=$folder.partial/nvidia/cu13
  ln -s lib "$toolkit/lib64"
  ln -s libcudart.so.13 "$toolkit/lib/libcudart.so"
  mv "$folder.partial" "$folder"
}

use_wheel_toolkit() {
  install_wheels "cuda-$TESTED_RELEASE" "${TOOLKIT_WHEELS[@]/%/==$TESTED_RELEASE.*}" \
    'nvidia-curand==10.4.0.*'
  export PATH=$TOOLCHAINS/cuda-$TESTED_RELEASE/nvidia/cu13/bin:$PATH
}

# Puts an nvcc on PATH: the machine's own if it has one.
find_toolkit() {
  local folder
  for folder in "${CUDA_HOME:-}" "${CUDA_PATH:-}" /usr/local/cuda /opt/cuda; do
    if ! command -v nvcc >/dev/null && [ -n "$folder" ] && [ -x "$folder/bin/nvcc" ]; then
      export PATH=$PATH:$folder/bin
    fi
  done
  command -v nvcc >/dev/null || use_wheel_toolkit
}

# install_conda NAME SPECIFICATION...
install_conda() {
  local folder=$TOOLCHAINS/$1 manager
  shift
  [ ! -d "$folder/conda-meta" ] || [ -e "$folder.partial" ] || return 0
  if ! manager=$(command -v micromamba || command -v mamba || command -v conda); then
    say "No micromamba, mamba or conda: the tests that need ${folder##*/} will be skipped"
    return
  fi
  say "Installing $* in $folder"
  # An environment cannot be moved into place, so a marker shows that it is unfinished.
  rm -rf "$folder"
  mkdir -p "$folder.partial"
  "$manager" create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@"
  rmdir "$folder.partial"
}

# unpack_packages NAME PACKAGE...: for those that conflict with installed ones.
unpack_packages() {
  local folder=$TOOLCHAINS/$1 package
  shift
  [ ! -e "$folder" ] && command -v apt-get >/dev/null || return 0
  update_package_lists
  rm -rf "$folder.partial"
  mkdir -p "$folder.partial"
  if ! (cd "$folder.partial" && apt-get download -qq "$@"); then
    say "The tests that need $* will be skipped"
    return
  fi
  for package in "$folder.partial"/*.deb; do
    dpkg-deb -x "$package" "$folder.partial"
  done
  mv "$folder.partial" "$folder"
}

install_pytorch() {
  local folder=$TOOLCHAINS/torch
  [ ! -x "$folder/bin/torchrun" ] || return 0
  say "Installing PyTorch, about 5 GB, in $folder"
  python3 -m venv "$folder"
  # This release is built for the tested toolkit.
  "$folder/bin/pip" install --quiet --no-compile 'torch==2.11.*' setuptools numpy
}

setup_build() {
  install_packages "${BUILD_PACKAGES[@]}"
  find_toolkit
}

setup_tests() {
  setup_build
  install_packages "${TEST_PACKAGES[@]}"
  install_packages_if_any "${TEST_PACKAGES_IF_ANY[@]}"
  # The tests include faults of this very release.
  [[ $(nvcc --version) == *"release $TESTED_RELEASE,"* ]] || use_wheel_toolkit
  install_conda cuda121 cuda-version=12.1 "${CONDA_TOOLKIT[@]}"
  install_conda tools 'cmake>=4' ccache sccache
}

setup_full_tests() {
  setup_tests
  install_packages "${FULL_PACKAGES[@]}"
  install_conda cuda132 cuda-version=13.2 "${CONDA_TOOLKIT[@]}"
  install_conda clang18 clangxx=18
  unpack_packages openmp19 libomp-19-dev libomp5-19
  install_conda seaweedfs seaweedfs
  install_conda rattler rattler-build
  install_conda curl776 curl=7.76
  install_wheels wheels-newest "${TOOLKIT_WHEELS[@]/%/==13.*}"
  install_wheels wheels-tile "${TOOLKIT_WHEELS[@]/%/==13.*}" 'nvidia-cuda-tileiras==13.*'
  install_pytorch
}

setup_lint() {
  install_packages "${LINT_PACKAGES[@]}"
}

# build [TARGET]...
build() {
  cd "$ROOT" || return
  [ -f Makefile ] || ./configure >/dev/null
  make -s -j"$(nproc)" "$@"
}
