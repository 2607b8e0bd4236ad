#!/usr/bin/env bats
# A folder, a time or a variable makes a step miss only if it reaches that step's output.

load ../lib/common
load ../lib/folders

setup() {
  isolate
  export NVCC_APPEND_FLAGS=$LEAN_FLAGS
}

# write_environments TEXT: one header in two folders, and a source that includes it.
write_environments() {
  mkdir env-one env-three
  echo "$1" | tee env-one/h.h >env-three/h.h
  write_lean k.cu <<<$'#include <h.h>\n__global__ void k(int *p) { *p = VALUE; }'
}

@test "headers in another folder are a whole hit, with that folder in the rule and the warnings" {
  write_environments $'#define VALUE 1\ninline void warns() { int idle; }'
  compiles_like_nvcc "$PWD/k.cu" -I"$PWD/env-one" -MD -MF k.d -MT k.o
  rm -r env-one
  compiles_like_nvcc "$PWD/k.cu" -I"$PWD/env-three" -MD -MF k.d -MT k.o
  [ "$(last_outcome)" = hit ]
  grep -q env-three/h.h ours.err
  "$NVCC" -c "$PWD/k.cu" -I"$PWD/env-three" -MD -MF plain.d -MT k.o
  cmp plain.d k.d

  echo '#define VALUE 2' >env-three/h.h
  compiles_like_nvcc "$PWD/k.cu" -I"$PWD/env-three" -MD -MF k.d -MT k.o
}

@test "so are system headers, by a relative path, through an options file or under base_dir" {
  write_environments '#define VALUE 1'
  for way in absolute relative file base; do
    for folder in env-one env-three; do
      echo "-isystem $PWD/$folder" >flags
      case $way in
      absolute) compiles_like_nvcc k.cu -isystem "$PWD/$folder" ;;
      relative) compiles_like_nvcc k.cu -isystem $folder ;;
      file) compiles_like_nvcc k.cu -O1 --options-file flags ;;
      base) CUDACC_BASE_DIR=$PWD compiles_like_nvcc k.cu -isystem "$PWD/$folder" ;;
      esac
    done
    [ "$(last_outcome)" = hit ]
  done
  CUDACC_OTHER_FOLDERS=0 compiles_like_nvcc k.cu -O2 -isystem env-one
  CUDACC_OTHER_FOLDERS=0 compiles_like_nvcc k.cu -O2 -isystem env-three
  [ "$(last_outcome)" = miss ]
}

@test "a search folder that does not exist is no obstacle, in a build folder that starts empty" {
  write_environments '#define VALUE 1'
  for folder in env-one env-three; do
    rm -f k.o k.d
    "$CUDACC" -c k.cu -I"$PWD/$folder" -I"$PWD/$folder/missing" -MD -MF "$PWD/k.d" -o "$PWD/k.o"
  done
  [ "$(last_outcome)" = hit ]
  CUDACC_DISABLE=1 "$CUDACC" -c k.cu -I"$PWD/env-three" -o fresh.o
  cmp k.o fresh.o
}

@test "a header that differs, or that only the new folder has, is noticed" {
  write_environments '#define VALUE 1'
  mkdir env-two last
  echo '#define VALUE 2' >env-two/h.h
  echo '#define MORE 1' >last/more.h
  echo '#define MORE 2' >env-three/more.h
  printf '#include <more.h>\nint more = MORE;\n' >>k.cu
  for folder in env-one env-two env-three; do
    compiles_like_nvcc k.cu -I"$PWD/$folder" -Ilast
    [ "$(last_outcome)" = miss ]
  done
}

@test "a path that reaches the code in any form is a miss" {
  for use in 'sizeof(__FILE__)' '__FILE__[sizeof(__FILE__) - 7]' '(int)(long)__FILE__' \
    '__builtin_strlen(__builtin_FILE())' 'second(__FILE__)' 'length(__FILE__)' 'taken(__FILE__)'; do
    rm -rf env-*
    write_environments "#define VALUE value()
#define BOTH __attribute__((host)) __attribute__((device))
BOTH constexpr int second(const char *s) { return *s ? 1 + second(s + 1) : 0; }
template <int N> BOTH int length(const char (&)[N]) { return N; }
struct Hash { int n; BOTH constexpr Hash(const char *s) : n(second(s)) {} };
BOTH inline int taken(Hash h) { return h.n; }
BOTH inline int value() { return $use; }"
    compiles_like_nvcc k.cu -I"$PWD/env-one"
    compiles_like_nvcc k.cu -I"$PWD/env-three"
    [ "$(origins device-compile)" != hit ]
  done
}

@test "a header that is reached without its folder's option stays where it was" {
  for route in "$PWD/env-one/far.h" env-one/far.h; do
    rm -rf env-*
    write_environments '#define VALUE FAR'
    echo '#define FAR 1' | tee env-one/far.h >env-three/far.h
    sed -i "1i #include \"$route\"" k.cu
    compiles_like_nvcc "$PWD/k.cu" -I"$PWD/env-one"
    echo '#define FAR 2' >env-one/far.h
    compiles_like_nvcc "$PWD/k.cu" -I"$PWD/env-three"
  done
}

@test "another worktree, and a generated source in a new folder, are whole hits" {
  write_checkout one
  write_checkout three
  builds_like_nvcc one
  echo '#error this worktree has moved on' >one/include/h.h
  builds_like_nvcc three
  [ "$(last_outcome)" = hit ]
  echo '__attribute__((device)) inline float twice(float x) { return 3 * x; }' >three/include/h.h
  builds_like_nvcc three

  for _ in 1 2; do
    folder=$(mktemp -d)
    write_lean "$folder/kernel.cu" <<<'__global__ void k(float *p) { *p *= 2; }'
    traced "$CUDACC" "$folder/kernel.cu" -cubin -o "$folder/kernel.cubin" -arch=sm_80
  done
  [ "$(started)" = 0 ]
  "$NVCC" "$folder/kernel.cu" -cubin -o plain.cubin -arch=sm_80
  cmp plain.cubin "$folder/kernel.cubin"
}

@test "a module id from another worktree is that worktree's throughout, and verifies" {
  for top in one three; do write_checkout $top 'namespace { __global__ void hidden() {} } void *use = (void *)hidden;'; done
  builds_like_nvcc one
  build_in one -o k.o
  build_in three -o k.o
  cmp one/build/plain.o three/build/k.o
  CUDACC_VERIFY=1 build_in three -o k.o
  [ "$(origins device-compile)" = ran ]
  cmp one/build/plain.o three/build/k.o
  CUDACC_OTHER_FOLDERS=0 build_in three -o k.o
  CUDACC_OTHER_FOLDERS=0 builds_like_nvcc three
  cmp three/build/plain.o three/build/k.o
  "$CUDACC" stats --check
}

@test "copies of a source in two folders can be device-linked" {
  for text in 'static __global__ void k() {}' '__attribute__((weak)) int shared() { return 1; }'; do
    for top in one three; do
      mkdir -p $top
      write_lean $top/k.cu <<<"$text"
      "$CUDACC" -arch=sm_80 -dc "$PWD/$top/k.cu" -o k.o
      mv k.o $top.o
    done
    "$NVCC" -arch=sm_80 -shared -Xcompiler -fPIC -dlink one.o three.o -o linked.o
    ld -r one.o three.o linked.o -o all.o
  done
}

@test "the same toolkit at another path is a whole hit" {
  linked_toolkit first
  linked_toolkit second
  write_lean k.cu <<<'__global__ void k(float *p) { *p *= 2; }'
  NVCC=$PWD/first/bin/nvcc compiles_like_nvcc k.cu
  rm -r first
  NVCC=$PWD/second/bin/nvcc compiles_like_nvcc k.cu
  [ "$(last_outcome)" = hit ]

  linked_toolkit third
  wrap_tool third/bin/ptxas 'echo another ptxas >&2'
  NVCC=$PWD/third/bin/nvcc compiles_like_nvcc k.cu
}

@test "when only host code shows the folder, cicc and ptxas do not run" {
  for case in debug string; do
    flags=(-g) text=
    [ $case = debug ] || flags=(-O2) text='void fail(const char *, int); void check(int x) { assert(x < 2); fail(__FILE__, x); }'
    for top in one three; do write_checkout $top "$text"; done
    build_in one "${flags[@]}" -o k.o
    build_in three "${flags[@]}" -o k.o
    [ "$(origins device-compile) $(origins device-assemble)" = "hit hit" ]
    "$CUDACC" explain | grep -q "names $PWD/one.*CUDACC_REPRODUCIBLE=1"
    run ! grep -q "$PWD/one" three/build/k.o
    CUDACC_DISABLE=1 build_in three "${flags[@]}" -o fresh.o
    cmp three/build/fresh.o three/build/k.o
  done
}

@test "a device assertion, and line tables, name their own folder" {
  unset NVCC_APPEND_FLAGS
  for top in one three; do write_checkout $top '__global__ void check(int x) { assert(x); }'; done
  for top in one three; do
    builds_like_nvcc $top
    builds_like_nvcc $top -DNDEBUG -lineinfo
  done
}

@test "a prefix map makes debug builds of two worktrees one" {
  for top in one three; do
    write_checkout $top 'const char *name() { return __FILE__; }'
    build_in $top -g -Xcompiler -ffile-prefix-map=@=. -o k.o
  done
  [ "$(last_outcome)" = hit ]
  CUDACC_DISABLE=1 build_in three -g -Xcompiler -ffile-prefix-map=@=. -o fresh.o
  cmp three/build/fresh.o three/build/k.o

  # The rest of the path still shows.
  mv three/src three/lib
  (cd three/build && compiles_like_nvcc "${PWD%/*}/lib/k.cu" -arch=sm_80 -I"${PWD%/*}/include" -Xcompiler "-ffile-prefix-map=${PWD%/*}=.")
  # This one leaves __FILE__ as it is.
  write_checkout three 'const char *name() { return __FILE__; }'
  for top in one three; do builds_like_nvcc $top -Xcompiler -fdebug-prefix-map=@=.; done
}

@test "debug information that the assembler compresses unasked names its own folder" {
  mkdir tools
  # By a file of options, so that no argument says so.
  echo --compress-debug-sections=zlib >tools/options
  printf '#!/bin/sh\nexec "%s" "@%s" "$@"\n' "$(command -v as)" "$PWD/tools/options" >tools/as
  chmod +x tools/as
  for top in one three; do
    write_checkout $top
    PATH=$PWD/tools:$PATH build_in $top -g -o k.o
  done
  [ "$(origins device-compile)" = hit ]
  readelf -SW three/build/k.o | grep -q 'debug_str.* MSC '
  readelf --debug-dump=info three/build/k.o | grep -q "DW_AT_comp_dir.*/three/build"
}

@test "a system header that gcc opens by its real path is the new worktree's" {
  deep=build/$(printf 'x/%.0s' {1..20})
  for top in a b; do
    mkdir -p $top/{"$deep",outside/include/inner,outside/impl}
    echo '#include "../../impl/value.h"' >$top/outside/include/inner/h.h
    echo "#define VALUE '$top'" >$top/outside/impl/value.h
    write_lean "$top/$deep/k.cu" <<<$'#include <inner/h.h>\nint value = VALUE;'
    (cd "$top/$deep" && compiles_like_nvcc k.cu -isystem "$(printf '../%.0s' {1..21})outside/include")
  done
}

@test "a prefix map that leaves a part of a folder's name shows that folder" {
  for top in one three; do write_checkout $top 'const char *name() { return __FILE__; }'; done
  mkdir build && cd build
  for top in one three; do compiles_like_nvcc ../$top/src/k.cu -I../one/include -Xcompiler -fmacro-prefix-map=../=; done
  for top in one three; do compiles_like_nvcc "${PWD%/*}/$top/src/k.cu" -I../one/include -Xcompiler -fmacro-prefix-map=/=; done
}

@test "coloured warnings get the new folder" {
  write_environments $'#define VALUE 1\ninline int less(int a, unsigned b) { return a < b; }'
  for folder in env-one env-three; do compiles_like_nvcc k.cu -I"$PWD/$folder" -Xcompiler -Wall,-fdiagnostics-color=always; done
  [ "$(last_outcome)" = hit ]
  grep -q env-three/h.h ours.err
}

@test "a host wrapper's own prefix map is not taken for a hidden folder" {
  write_environments $'#define VALUE 1\nconst char *name() { return __FILE__; }'
  printf '#!/bin/sh\nexec g++ "$@" -ffile-prefix-map=%s=.\n' "$PWD" >g++
  chmod +x g++
  mkdir tools && mv g++ tools
  for folder in env-one env-three; do compiles_like_nvcc k.cu -ccbin "$PWD/tools/g++" -I"$PWD/$folder"; done
}

@test "a new time reruns no ptxas, even where the fatbin is compressed" {
  write_environments '#define VALUE 1'
  for year in 2020 2021 2022; do
    touch -d $year-01-01 k.cu
    compiles_like_nvcc k.cu -Ienv-one -lineinfo -Xfatbin -compress-all
  done
  [ "$(origins device-assemble)" = hit ]
}

@test "a new SOURCE_DATE_EPOCH is a hit unless the source asks for the date" {
  write_lean k.cu <<<'__global__ void k(float *p) { *p *= 2; }'
  SOURCE_DATE_EPOCH=1000000 compiles_like_nvcc k.cu
  SOURCE_DATE_EPOCH=2000000 compiles_like_nvcc k.cu
  [ "$(last_outcome)" = hit ]
  printf '#ifndef __CUDA_ARCH__\nint day() { return __DATE__[5]; }\n#endif\n' >>k.cu
  SOURCE_DATE_EPOCH=1000000 compiles_like_nvcc k.cu
  SOURCE_DATE_EPOCH=2000000 compiles_like_nvcc k.cu
  [ "$(origins device-compile) $(origins device-assemble)" = "hit hit" ]
  mkdir tools
  # shellcheck disable=SC2016 # the script expands them
  printf '#!/bin/sh\nexec g++ -DSTAMP="$SOURCE_DATE_EPOCH" "$@"\n' >tools/g++
  chmod +x tools/g++
  write_lean stamp.cu <<<'int stamp = STAMP;'
  for epoch in 1111 3333; do SOURCE_DATE_EPOCH=$epoch compiles_like_nvcc stamp.cu -ccbin "$PWD/tools/g++"; done
  SOURCE_DATE_EPOCH=2000000 NIX_CFLAGS_COMPILE=-O2 compiles_like_nvcc k.cu
  [ "$(origins device-compile) $(origins device-assemble)" = "hit hit" ]
}

# check_reproducible FLAGS...: two checkouts, with build folders at other depths and other times.
check_reproducible() {
  export CUDACC_REPRODUCIBLE=1
  rm -rf one three elsewhere
  for top in one three; do write_checkout $top 'const char *name() { return __FILE__; } void warns() { int idle; }'; done
  touch -d 2020-01-01 three/src/k.cu three/include/h.h
  mkdir -p elsewhere/deep
  local top=$PWD/three
  local second=("$CUDACC" -arch=sm_80 "-I$top/include" -c "$top/src/k.cu" "$@")
  build_in one "$@" -o k.o
  (cd elsewhere/deep && CUDACC_DISABLE=1 "${second[@]}" -o fresh.o 2>fresh.err && "${second[@]}" -o k.o 2>k.err)
  cmp one/build/k.o elsewhere/deep/fresh.o
  cmp one/build/k.o elsewhere/deep/k.o
  cmp elsewhere/deep/fresh.err elsewhere/deep/k.err
  run ! grep -q "$BATS_RUN_TMPDIR" one/build/k.o
  grep -q "^$top/src/k.cu.*warning" elsewhere/deep/k.err
  run ! grep -q ^/cudacc/ elsewhere/deep/k.err
  grep -q /cudacc/src/src/k.cu one/build/k.o
}

@test "reproducible results are the same bytes anywhere, and whole hits" {
  for flags in '-g -lineinfo' '-g -G' '-lineinfo -rdc=true -MD'; do
    read -ra words <<<"$flags"
    check_reproducible "${words[@]}"
    [ "$(last_outcome)" = hit ]
  done
  grep -q "$PWD/three/include/h.h" elsewhere/deep/k.d
}

@test "under reproducible, errors and quoted source are nvcc's" {
  export CUDACC_REPRODUCIBLE=1
  write_checkout one $'#ifdef __CUDA_ARCH__\nint broken = BROKEN;\n#endif'
  cd one
  matches_nvcc src/k.cu -Iinclude
  grep -q 'compilation of "src/k.cu"' ours.err
  "$CUDACC" src/k.cu -Iinclude -DBROKEN=1 -ptx -lineinfo -src-in-ptx
  grep -qF '*p = twice(*p);' k.ptx
}

@test "reproducible results on clang" {
  need clang++-22
  unset NVCC_APPEND_FLAGS
  export CUDACC_REPRODUCIBLE=1
  for top in one a-name-long-enough-to-break-the-lines-of-a-rule; do
    write_checkout $top 'const char *name() { return __FILE__; }'
    command=("$CUDACC" clang++-22 "--cuda-path=$TOOLKIT" -Wno-unknown-cuda-version --offload-arch=sm_80 -g -O1 -MD -MT k.o -MF k.d
      "-I$PWD/$top/include" -c "$PWD/$top/src/k.cu")
    env -C "$top"/build "${command[@]}" -o k.o
  done
  [ "$(last_outcome)" = hit ]
  CUDACC_DISABLE=1 env -C "$top"/build "${command[@]}" -o fresh.o
  CUDACC_VERIFY=1 env -C "$top"/build "${command[@]}" -o k.o
  "$CUDACC" stats --check
  cmp "$top"/build/{k,fresh}.o
  run ! grep -q "$BATS_RUN_TMPDIR" "$top"/build/k.o
  grep -q /cudacc/src/src/k.cu "$top"/build/k.o
}

@test "reproducible results have nvcc's code, and a debugger finds their source" {
  need gdb
  write_checkout one 'int main() { return 0; }'
  builds_like_nvcc one
  CUDACC_REPRODUCIBLE=1 build_in one -g -o k.o
  same_code one/build/plain.o one/build/k.o
  "$NVCC" one/build/k.o -o program
  gdb -nx -batch -ex "set substitute-path /cudacc/src $PWD/one" -ex 'list main,main' program | grep -q 'return 0'
}

@test "explain gives the reason for each step that ran, and stats leads with the time saved" {
  write_environments '#define VALUE 1'
  causes() { "$CUDACC" explain --json | jq -r --arg kind "$1" '[.steps[] | select(.kind == $kind).cause // empty] | unique[]'; }
  "$CUDACC" -c k.cu -Ienv-one
  [ "$(causes device-compile)" = "its command is new" ]
  echo '#define VALUE 2' >env-one/h.h
  "$CUDACC" -c k.cu -Ienv-one
  [ "$(causes preprocess)" = "env-one/h.h changed" ]
  [ "$(causes device-assemble)" = "its input changed" ]
  "$CUDACC" -c k.cu -Ienv-one -Xptxas -O1
  [ "$(causes device-assemble)" = "its arguments or variables changed" ]
  [ -z "$(causes device-compile)" ]
  "$CUDACC" stats | head -1 | grep -E "^Time saved .* of the compilers' .* \([1-9][0-9]?%\)"
}

@test "time that a tool spent waiting does not count as saved" {
  linked_toolkit slow
  wrap_tool slow/bin/ptxas 'sleep 2'
  write_lean k.cu <<<'__global__ void k(float *p) { *p *= 2; }'
  "$NVCC" -ptx k.cu
  for _ in 1 2; do "$CUDACC" slow/bin/nvcc -cubin k.ptx; done
  "$CUDACC" stats --json | jq -e '.calls.hit == 1 and .seconds_saved > 0 and .seconds_saved < 2'
}

@test "reproducible: a relocatable source with no symbol is a hit in another worktree, and links beside its twin" {
  export CUDACC_REPRODUCIBLE=1
  for top in one three; do
    write_checkout $top
    write_lean $top/src/k.cu </dev/null
    build_in $top -dc -o @/build/k.o
  done
  [ "$(last_outcome)" = hit ]
  mv three/build/k.o hit.o
  CUDACC_DISABLE=1 build_in three -dc -o @/build/k.o
  cmp hit.o three/build/k.o
  build_in three -dc -o @/build/twin.o
  NVCC_APPEND_FLAGS='' "$NVCC" -arch=sm_80 -dlink three/build/{k,twin}.o -o linked.o
}
