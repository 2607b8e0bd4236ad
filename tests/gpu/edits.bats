#!/usr/bin/env bats
# What the shortcuts build also runs.

load ../lib/common
load ../lib/edits

teardown() {
  "$CUDACC" clean
}

@test "a PyTorch extension that was built from snapshots" {
  python3 -c 'import torch; assert torch.cuda.is_available()' || skip "needs a GPU and PyTorch"
  export CUDACC_SNAPSHOT_IDLE=600
  cp "$ROOT/bench/workloads/extension.cu" .
  for factor in 1.25 1.5; do
    sed -i "/kernel edit/s/1\.[0-9]*f/${factor}f/" extension.cu
    "$CUDACC" run -- python3 - "$factor" <<'EOF'
import sys, torch
from torch.utils.cpp_extension import load
result = load("extension", ["extension.cu"]).run(torch.full((1000,), 2.0, device="cuda"))
assert result.eq(2 * float(sys.argv[1]) + 100).all(), result
EOF
  done
  "$CUDACC" stats --json | jq -e '.steps | .["front-end"].ran_from_snapshot == 1 and
    .["device-compile"].ran_from_snapshot == 1'
}
