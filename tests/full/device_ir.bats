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

# sweep WRITER NVCC ARGS...: over the edits that match $only. Sets $compiled and $reused.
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
    "${@:2}" k.cu --keep --keep-dir kept -o plain 2>plain.err || continue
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

@test "with line information there is no probe" {
  only='TOP' sweep write_whole "$NVCC" -arch=compute_90 -ptx -lineinfo
  [ "$compiled" -gt 5 ]
  [ "$reused" = 0 ]
}
