#!/usr/bin/env bats
# The evidence for the device-IR cutoff. One small edit after another is compiled into one cache,
# with a probe every time, so any two that share their IR must also share nvcc's PTX.

load ../e2e/common

CASES=$ROOT/tests/cases/device_ir

setup() {
  isolate
  export CUDACC_DEVICE_IR_CUTOFF_RATIO=0 CUDACC_FALLBACK=off
  mkdir kept
}

write_whole() {
  cat >"$1"
}

# sweep WRITER NVCC ARGS...
sweep() {
  local base edit from to compiled=0
  base=$(<"$CASES/base.cu")
  while IFS= read -r edit; do
    from=${edit%% => *} to=${edit#* => }
    [[ $base == *"$from"* ]]
    "$1" k.cu <<<"${base/"$from"/"${to//\\n/$'\n'}"}"
    # An older release lacks some of the attributes.
    "${@:2}" k.cu --keep --keep-dir kept -o plain 2>plain.err || continue
    "$CUDACC" "${@:2}" k.cu -o ours 2>ours.err
    cmp plain ours && cmp plain.err ours.err || {
      echo "stale after: $edit"
      return 1
    }
    compiled=$((compiled + 1))
  done <"$CASES/edits.txt"
  reused=$("$CUDACC" stats --json | jq '.steps["device-compile"].same_ir')
  echo "# $compiled edits, $reused reused" >&3
  [ "$compiled" -ge 100 ]
}

sweep_modes() {
  local lean
  read -ra lean <<<"$LEAN_FLAGS -DLEAN -arch=compute_90 -ptx"
  sweep write_whole "$1" -arch=compute_90 -c
  [ "$reused" -gt 5 ]
  for mode in -rdc=true --use_fast_math "-fmad=false --extended-lambda --expt-relaxed-constexpr"; do
    read -ra words <<<"$mode"
    export CUDACC_DIR=$PWD/cache$mode
    sweep write_lean "$1" "${lean[@]}" "${words[@]}"
    [ "$reused" -gt 5 ]
  done
}

@test "no stale PTX on nvcc 13.0" {
  sweep_modes "$NVCC"
}

@test "no stale PTX on nvcc 12.1" {
  need "$NVCC121"
  sweep_modes "$NVCC121"
}

@test "with line information there is no probe" {
  read -ra lean <<<"$LEAN_FLAGS -DLEAN -arch=compute_90 -ptx"
  sweep write_lean "$NVCC" "${lean[@]}" -lineinfo
  [ "$reused" = 0 ]
}
