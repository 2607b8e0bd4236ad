#!/usr/bin/env bats
# One use of each shortcut on clang. Their corner cases are the slow tests of clang.bats.

load ../lib/common
load ../lib/edits

teardown() {
  "$CUDACC" clean
}

# compiles_as ORIGINS ARGS...: those of the host and the device pass, and to clang's own object.
compiles_as() {
  local command=(clang++-22 --offload-arch=sm_80 -O2 -Wno-unknown-cuda-version -c k.cu "${@:2}")
  "$CUDACC" "${command[@]}" -o k.o
  [ "$(origins host-compile) $(origins device-compile)" = "$1" ]
  "${command[@]}" -o plain.o
  same_code k.o plain.o
}

@test "clang's prelude is precompiled, a comment reruns no compile, and a ptxas flag only ptxas" {
  need clang++-22
  for factor in 2 3 4; do
    write_kernel k.cu $factor
    "$CUDACC" clang++-22 --offload-arch=sm_80 -O2 -Wno-unknown-cuda-version -c k.cu -o k.o
    await_headers
  done
  write_kernel k.cu 5
  compiles_as 'ran_with_precompiled_header ran_with_precompiled_header'
  compiles_as 'new_fatbin hit' -Xcuda-ptxas -O0
  sed -i '1i // A licence.' k.cu
  compiles_as 'same_tokens same_tokens'
}
