#!/usr/bin/env bats
# The evidence for the device-IR cutoff. One small edit after another is compiled into one cache,
# with a probe every time, so any two that share their IR must also share the compiler's PTX.

load ../lib/common

CASES=$ROOT/tests/cases/device_ir

setup() {
  isolate
  export CUDACC_DEVICE_IR_CUTOFF_RATIO=0 CUDACC_FALLBACK=off CUDACC_TOKEN_CUTOFF=0
  mkdir kept
  repeatably=(--keep --keep-dir kept)
}

write_whole() {
  cat >"$1"
}

# sweep WRITER COMPILER ARGS...: over the edits that match $only. Sets $compiled and $reused.
sweep() {
  local base edit from to
  compiled=0
  export CUDACC_DIR=$PWD/cache$((++sweeps))
  base=$(<"$CASES/base.cu")
  while IFS= read -r edit; do
    from=${edit%% => *} to=${edit#* => }
    [[ $base == *"$from"* ]]
    "$1" k.cu <<<"${base/"$from"/"${to//\\n/$'\n'}"}"
    # An older release lacks some of the attributes.
    "${@:2}" k.cu "${repeatably[@]}" -o plain 2>plain.err || continue
    "$CUDACC" "${@:2}" k.cu -o ours 2>ours.err
    echo "$edit"
    cmp plain ours
    cmp plain.err ours.err
    compiled=$((compiled + 1))
  done < <(grep -E "${only:-.}" "$CASES/edits.txt")
  reused=$("$CUDACC" stats --json | jq '.steps["device-compile"].same_ir')
  echo "# $compiled edits, $reused reused" >&3
}

sweep_modes() {
  local words
  for mode in -c "-ptx -rdc=true --extended-lambda --expt-relaxed-constexpr" "-ptx --use_fast_math"; do
    read -ra words <<<"$LEAN_FLAGS -DLEAN -arch=compute_90 $mode"
    sweep write_lean "$1" "${words[@]}"
    [ "$compiled" -ge 100 ]
    [ "$reused" -gt 5 ]
  done
  # These need the whole runtime, which is slow to parse.
  only='TOP|count |sqrtf|expf|atomic|sync' sweep write_whole "$1" -arch=compute_90 -ptx
  [ "$reused" -gt 0 ]
}

@test "no stale PTX on nvcc 13.0" {
  sweep_modes "$NVCC"
}

@test "no stale PTX on nvcc 12.1" {
  need "$NVCC121"
  sweep_modes "$NVCC121"
}

# What base.cu needs of the runtime's headers, which are slow to parse.
write_for_clang() {
  cat - <<'EOF' >prelude.h
#define __noinline__ __attribute__((noinline))
#include <host_defines.h>
#include <__clang_cuda_builtin_vars.h>
EOF
  write_whole "$1"
}

sweep_clang_modes() {
  local mode words flags=(--cuda-device-only -S --offload-arch=sm_90 -Wno-unknown-cuda-version
    "--cuda-path=$TOOLCHAINS/cuda121/targets/x86_64-linux" -cuid=unit -std=c++17 "${@:2}")
  need "$1" "$NVCC121"
  repeatably=()
  for mode in -O3 '-O2 -ffast-math -fgpu-flush-denormals-to-zero' '-O3 -fgpu-rdc'; do
    read -ra words <<<"$mode -DLEAN -nocudainc -nocudalib -include prelude.h"
    sweep write_for_clang "$1" "${flags[@]}" "${words[@]}" -D__CUDACC__ -isystem "$TOOLKIT/include/crt"
    [ "$compiled" -ge 100 ]
    [ "$reused" -gt 5 ]
  done
  only='TOP|count |sqrtf|expf|atomic|sync' sweep write_whole "$1" "${flags[@]}" -O3
  [ "$reused" -gt 0 ]
}

@test "no stale PTX on clang 22" {
  sweep_clang_modes clang++-22
}

@test "no stale PTX on clang 19" {
  sweep_clang_modes clang++-19
}

@test "no stale PTX on clang 18" {
  sweep_clang_modes "$TOOLCHAINS/clang18/bin/clang++" \
    "--gcc-install-dir=$(dirname "$(gcc -print-libgcc-file-name)")"
}

@test "no stale PTX with line information" {
  read -ra words <<<"$LEAN_FLAGS -DLEAN -arch=compute_90 -ptx -lineinfo"
  sweep write_lean "$NVCC" "${words[@]}"
  [ "$compiled" -ge 100 ]
  [ "$reused" -gt 0 ]
}
