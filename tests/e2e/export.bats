#!/usr/bin/env bats
# Bundles that are fit to send: who they are for, what they hold, and that they run elsewhere.
# shellcheck disable=SC2016,SC2154 # text that must stay text; bats sets stderr

load ../lib/failures

setup() {
  isolate
  export CUDACC_FALLBACK=off USER=wilhelmina
  export HOME=$BATS_TEST_TMPDIR/wilhelmina
  mkdir -p "$HOME/private-project"
  cd "$HOME/private-project" || return
}

CRASHES_PTXAS='__global__ void k(char **out) { alignas(1 << 28) char mark[4]; *out = mark; }'

# elsewhere FOLDER [ARGUMENT...]: runs its script where cudacc and the sender's home are unknown.
elsewhere() {
  env -i PATH="/usr/bin:/bin:$TOOLKIT/bin" sh "$1/reproduce.sh" "${@:2}"
}

@test "a crash of ptxas under clang goes to NVIDIA, as a little PTX with nothing of the sender's" {
  need clang++-22
  printf '%s\n' '__device__ char key[] = API_KEY, wilhelminas_file[] = __FILE__;' "$CRASHES_PTXAS" >k.cu
  CUDACC_BACKEND=clang++-22 run ! "$CUDACC" '-DAPI_KEY="FAKE-TOKEN"' -D OTHER=hunter2 "-I$PWD" -lineinfo \
    -arch=sm_80 -c "$PWD/k.cu"
  unpack
  grep -q '^This is for NVIDIA' unpacked/REPORT.md
  grep -q '^    ptxas .*sm_80' unpacked/REPORT.md
  grep -q '^    ptxas: NVIDIA' unpacked/REPORT.md
  grep -q -- '`-D` values' unpacked/REPORT.md
  run ! grep -e FAKE-TOKEN -e hunter2 -e "$HOME" -e llvm-project unpacked/REPORT.md
  grep -rq '70, 65, 75, 69' unpacked/step

  rm k.cu
  run -0 export_to sent
  [[ $output == *"step/"*"It holds no home folder, user name or -D value"*NVIDIA* ]]
  run ! grep -r -e FAKE -e hunter2 -e '70, 65, 75, 69' -e wilhelmina -e private-project sent
  [ "$(find sent -type f | wc -l)" = 4 ]
  [ "$(cat sent/step/* | wc -c)" -lt 4096 ]
  grep -q '^    step/' sent/REPORT.md
  run -139 elsewhere sent
  run -1 "$CUDACC" bundle replay sent.tar.gz
  run -0 "$CUDACC" bundle show sent.tar.gz
  [[ $output == *"Report to"*NVIDIA* ]]
}

@test "a value that the failure needs is kept, and named" {
  echo '__global__ void k() { asm volatile(INSTRUCTION ";"); }' >k.cu
  break_tool ptxas 'for file; do case $file in *.ptx) ! grep -q membar.gl "$file" || die SEGV ;; esac; done'
  run ! "$CUDACC" "$BROKEN_NVCC" '-DINSTRUCTION="membar.gl"' -DUNUSED=hunter2 -cubin k.cu
  run -0 --separate-stderr "$CUDACC" bundle export --redact --json -o sent.tar.gz
  [ "$(jq -c .kept <<<"$output")" = '["the value of -DINSTRUCTION"]' ]
  tar -xzOf sent.tar.gz >all
  grep -q membar.gl all
  run ! grep -e hunter2 -e wilhelmina all
}

# bats test_tags=slow
@test "an export of raw sources has only the flags that it needs, and no leading folders" {
  need clang++-19
  mkdir include
  printf '#if LEVEL == 7\n#pragma clang __debug crash\n#endif\n' >include/boom.h
  echo '#include <boom.h>' >k.cu
  run ! "$CUDACC" clang++-19 --cuda-gpu-arch=sm_75 -nocudainc -nocudalib --cuda-device-only -S \
    -D LEVEL=7 -DKEY=F -D API_KEY=FAKE-TOKEN -Xclang '-DMORE="a\"hunter2"' -I "$PWD/include" \
    "-I$HOME" "$PWD/k.cu"
  unpack
  run ! grep -e TOKEN -e hunter2 -e wilhelmina unpacked/REPORT.md
  rm -r include k.cu
  run -0 export_to sent
  [[ $output == *"it still holds: the value of -DLEVEL."* ]]
  [ "$(cd sent && find sources -type f | sort | xargs)" = "sources/include/boom.h sources/k.cu" ]
  run ! grep -r -e FAKE -e hunter2 -e wilhelmina sent
  run -1 "$CUDACC" bundle replay sent
}

@test "large PTX is pruned to what fails" {
  { seq -f '__global__ void bystander%g(int *p) { *p = 1; }' 40 && echo "$CRASHES_PTXAS"; } | write_lean k.cu
  # shellcheck disable=SC2086 # several flags
  run ! "$CUDACC" $LEAN_FLAGS -cubin k.cu
  export_to sent
  [ "$(cat sent/step/* | wc -c)" -lt 1000 ]
  run -139 elsewhere sent
}

@test "a crash of LLVM's backend has its IR and a command for llc" {
  need clang++-22 llc-22
  cp "$FAILURES/clang22-builtin-sin/k.cu" .
  CUDACC_BACKEND=clang++-22 run ! "$CUDACC" -O2 -arch=sm_80 -c k.cu
  export_to sent
  grep -q '^This is for LLVM' sent/REPORT.md
  [ "$(cd sent && find . -mindepth 2 -type f)" = ./ir/kernel.ll ]
  read -ra llc < <(sed -n 's/^    llc //p' sent/REPORT.md)
  cd sent/ir
  run ! llc-22 "${llc[@]}"
  [[ $output == *"Cannot select"*fsin* ]]
}

@test "a mistake in the source is addressed to nobody, and PTX that ptxas refuses to its writer" {
  need clang++-19
  run ! "$CUDACC" -c "$FAILURES/user-too-much-shared/k.cu"
  [ "$(manifest .failure.addressee)" = null ]
  unpack
  run ! grep https: unpacked/REPORT.md
  rm -r "$CUDACC_DIR/bundles"
  CUDACC_BACKEND=clang++-19 run ! "$CUDACC" -arch=sm_80 -c "$FAILURES/clang19-dynamic-alloca-bad-ptx/k.cu"
  [[ $(manifest .failure.addressee) == LLVM* ]]
}

@test "a crash of nvcc's host compiler goes to its makers" {
  write_kernel k.cu
  printf '#!/bin/sh\ncase " $* " in *" -c "*) kill -SEGV $$ ;; esac\nexec g++ "$@"\n' >g++
  chmod +x g++
  CUDACC_LATE_BINDING=0 run ! "$CUDACC" -ccbin "$PWD/g++" -c k.cu
  [[ $(manifest .failure.addressee) == GCC* ]]
}

# bats test_tags=slow
@test "the script runs where cudacc, the toolkit and gcc are not at their recorded paths" {
  need clang++-22
  mkdir sender
  cp -RL "$BUILD"/{bin,lib,etc} sender
  linked_toolkit sender/cuda
  cp --remove-destination "$NVCC" sender/cuda/bin/nvcc
  ln -s "$(command -v g++)" sender/g++-99

  echo "$CRASHES_PTXAS" >k.cu
  run ! sender/bin/cudacc "$PWD/sender/cuda/bin/nvcc" -ccbin "$PWD/sender/g++-99" -c k.cu
  unpack
  mv unpacked of-nvcc
  rm -r "$CUDACC_DIR/bundles"
  cp "$FAILURES/clang22-builtin-sin/k.cu" .
  CUDACC_BACKEND=clang++-22 CUDACC_CUDA_PATH=$PWD/sender/cuda run ! sender/bin/cudacc -arch=sm_80 -c k.cu
  unpack
  grep -q "$PWD/sender" of-nvcc/reproduce.sh
  grep -q "$PWD/sender" unpacked/reproduce.sh
  rm -r sender k.cu

  for from in step preprocessed sources; do
    run ! elsewhere of-nvcc --from $from
    [[ $status == 139 || $output == *"signal 11"* ]]
  done
  for from in ir preprocessed sources; do
    run ! elsewhere unpacked --from $from
    [[ $output == *"Cannot select"*fsin* ]]
  done
}

@test "replay takes a ptxas, and with --all puts every compiler in the report" {
  need "$NVCC121" clang++-22
  echo "$CRASHES_PTXAS" >k.cu
  run ! "$CUDACC" -arch=sm_80 -cubin k.cu
  printf '#!/bin/sh\necho "mended $*"\n' >ptxas
  chmod +x ptxas
  run -0 "$CUDACC" bundle replay --with ./ptxas
  [[ $output == *"mended -arch=sm_80"*.ptx* ]]
  run -1 "$CUDACC" bundle replay --with "$TOOLKIT/bin/ptxas"

  PATH=$PATH:${NVCC121%/*} run -0 --separate-stderr "$CUDACC" bundle replay --all --json
  jq -r '.replays[] | "\(.compiler) \(.result)"' <<<"$output" >table
  grep -qx 'ptxas 13.0.* same-failure' table
  grep -qx 'nvcc 13.0.* same-failure' table
  grep -q '^ptxas 12.1' table
  grep -q '^nvcc 12.1' table
  grep -q '^clang 22' table
  unpack
  [ -x unpacked/reproduce.sh ]
  grep -q '^    ptxas 13.0.* same-failure' unpacked/REPORT.md
  export_to sent
  grep -q '^    nvcc 12.1' sent/REPORT.md
  "$CUDACC" bundle replay --all sent
  [ "$(grep -c '^## Other compilers' sent/REPORT.md)" = 1 ]
  run ! grep '^    nvcc 12.1' sent/REPORT.md
}

@test "a bundle of format 1 exports" {
  "$CUDACC" bundle export --redact -o sent.tar.gz "$ROOT/tests/cases/bundles/format-1.tar.gz"
  [ "$(tar -tzf sent.tar.gz | grep -c 'sources/k.ptx$')" = 1 ]
  run -1 "$CUDACC" bundle replay sent.tar.gz
}

@test "nothing is exported that does not fail, and the bundle itself is never replaced" {
  break_tool ptxas '[ -e "$HOME/mended" ] || die SEGV'
  printf '.version 8.0\n.target sm_75\n.address_size 64\n.entry k() { ret; }\n' >k.ptx
  run ! "$CUDACC" "$BROKEN_NVCC" -cubin k.ptx
  run -2 "$CUDACC" bundle export
  [[ $output == *"needs -o FILE"* ]]
  run -1 "$CUDACC" bundle export -o "$(the_bundle)"
  [[ $output == *"replace the bundle itself"* ]]
  touch "$HOME/mended"
  run -1 "$CUDACC" bundle export -o sent.tar.gz
  [[ $output == *"it no longer fails"* ]]
  [ ! -e sent.tar.gz ]
}
