#!/usr/bin/env bats
# Precompiled headers for the host compile, and edits that change no token.

load ../lib/common
load ../lib/edits

teardown() {
  "$CUDACC" clean
}

# write_source FILE TEXT
write_source() {
  printf '#include "common.h"\n__global__ void k(int *p) { *p = 1; }\n%s\n' "$2" >"$1"
}

# prepare_header TEXT ARGS...: for files whose common header has that text in its middle. The third
# compile makes it, and on an untested gcc the fourth checks it against a full run.
prepare_header() {
  printf '#include <map>\n%s\n#include <string>\n#include <vector>\n' "$1" >common.h
  for name in a b c checked; do
    write_source $name.cu "int $name() { return 1; }"
    "$CUDACC" "$NVCC" -c $name.cu "${@:2}"
    await_headers
  done
}

@test "a header that three compiles shared is precompiled for the next, and counts in the cache's size" {
  prepare_header '' -O2 --extended-lambda
  for name in d e; do
    write_source $name.cu "int $name(int x) { std::map<int, std::string> m; return m[x].size(); }"
    matches_nvcc $name.cu -O2 --extended-lambda
    [ "$(origins host-compile)" = ran_with_precompiled_header ]
  done
  header=$(find "$CUDACC_DIR/v1" -size +20M)
  "$CUDACC" stats --json | jq -e ".size > $(stat -c %s "$header")"
  printf 'damage' | dd of="$header" bs=1 seek=9000000 conv=notrunc
  write_source f.cu 'int f() { return 2; }'
  matches_nvcc f.cu -O2 --extended-lambda
  [ "$(origins host-compile)" = ran ]
  await_headers
  rm "$header"
  "$CUDACC" "$NVCC" -c e.cu -O2 --extended-lambda -o ours.o
  "$CUDACC" explain --json | grep -q '"outcome": "hit"'
}

# bats test_tags=slow
@test "a header in the making brings back no part of a cache that is being removed" {
  printf '#include <regex>\n#include <random>\n#include <future>\n' >common.h
  for part in "$CUDACC_DIR" "$CUDACC_DIR/v1"; do
    for name in a b c; do
      write_source $name.cu "int $name() { return 1; }"
      CUDACC_SNAPSHOTS=0 "$CUDACC" "$NVCC" -c $name.cu
    done
    maker=$(residents)
    [ -n "$maker" ]
    mv "$part" "$(mktemp -d)"
    PATIENCE=60 await_ends "$maker"
    [ ! -e "$part" ]
  done
}

# bats test_tags=slow
@test "warnings and pragmas are as without the header" {
  prepare_header '#pragma GCC diagnostic ignored "-Wfloat-equal"
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-compare"
template <class T> bool less(T a, unsigned b) { return a < b; }
#pragma GCC diagnostic pop' -Xcompiler -Wsign-compare,-Wfloat-equal
  write_source d.cu 'bool same(float a, float b) { return a == b; }'
  matches_nvcc d.cu -Xcompiler -Wsign-compare,-Wfloat-equal
  [ "$(origins host-compile)" = ran_with_precompiled_header ]
  write_source e.cu 'bool suppressed() { return less(1, 2); }'
  matches_nvcc e.cu -Xcompiler -Wsign-compare,-Wfloat-equal
  write_source f.cu 'bool warns(int a, unsigned b) { return a < b; }'
  matches_nvcc f.cu -Xcompiler -Wsign-compare,-Wfloat-equal
  grep -q sign-compare ours.err
}

# bats test_tags=slow
@test "a pragma that is still in force at the end of the includes ends the header" {
  prepare_header '#pragma pack(2)'
  write_source d.cu 'struct Packed { char tag; long count; }; int size() { return sizeof(Packed); }'
  matches_nvcc d.cu
  [ "$(origins host-compile)" = ran_with_precompiled_header ]
}

@test "nothing is precompiled when that is turned off" {
  CUDACC_PRECOMPILED_HEADERS=0 prepare_header ''
  [ -z "$(find "$CUDACC_DIR/v1" -size +20M)" ]
}

# edited TEXT ORIGIN ARGS...
edited() {
  write_lean k.cu <<<"$1"
  NVCC_APPEND_FLAGS=$LEAN_FLAGS matches_nvcc k.cu "${@:3}"
  [[ $(origins device-compile) =~ ^($2)$ ]]
}

RAN='ran|ran_from_snapshot|hit'

@test "comments and formatting rerun only preprocessing, and ptxas's report is kept" {
  need "$NVCC121"
  for NVCC in "$NVCC" "$NVCC121"; do
    edited '__global__ void k(int *p) { *p = p[1] + +p[2]; } int host(int x) { return x > 1; }' "$RAN" \
      -O2 -Xptxas -v -MD -MF k.d
    rm k.d
    edited $'// a licence\n\n__global__ void k(int* p)\n{\n\t*p=p[1]+ +p[2]; /* why */\n}\nint host(int x){return x>1;}' \
      same_tokens -O2 -Xptxas -v -MD -MF k.d
    grep -q registers ours.err
    grep -q cuda_runtime_api.h k.d
  done
}

# bats test_tags=slow
@test "an edit is compiled wherever a position or a space reaches the result" {
  local loop='int host(int x) { while (x > 9) x--; if (x) goto end; x++; end: return x; }'
  edited "$loop" "$RAN"
  edited $'\n\n'"$loop" same_tokens
  edited "${loop//;/$';\n'}" "$RAN"
  edited 'int f(int a, int b) { return a++ +b; }' "$RAN" -O2
  edited 'int f(int a, int b) { return a+ ++b; }' "$RAN" -O2
  for text in 'int line() { return __builtin_LINE(); }' 'int line() { return __LINE__; }' \
    '__global__ void k() { int idle; }' 'const char *text() { return R"(a  b)"; }'; do
    edited "$text" "$RAN" -O2
    edited $'\n'"${text/  / }" "$RAN" -O2
  done
  edited '__global__ void k(int *p) { *p = 1; }' "$RAN" -lineinfo
  edited $'\n__global__ void k(int *p) { *p = 1; }' "$RAN" -lineinfo
  CUDACC_TOKEN_CUTOFF=0 edited $'\n\n\n'"$loop" "$RAN"
}

# bats test_tags=slow
@test "a header that asks for its own position does not tie the source to its lines" {
  local use=$'#include "place.h"\n__global__ void k(int *p) { *p = logged(); } int host() { return logged(); }'
  write_place_header
  edited "$use" "$RAN" -O2
  edited $'\n'"$use" same_tokens -O2
  sed -i '2i // This moves the call.' place.h
  edited $'\n'"$use" "$RAN" -O2
  echo 'inline int relayed(Place place = Place::current()) { return place.line; }' >relay.h
  for use in $'int host() { return Place::current().line; }' \
    $'#include "relay.h"\nint host() { return relayed(); }'; do
    edited $'#include "place.h"\n'"$use" "$RAN" -O2
    edited $'\n#include "place.h"\n'"$use" "$RAN" -O2
  done
}

@test "with debug information, a kernel edit that moves no line keeps the host side's object" {
  need "$NVCC121"
  for NVCC in "$NVCC" "$NVCC121"; do
    for flags in '-g' '-g -O2 -rdc=true -lineinfo'; do
      read -ra words <<<"$flags"
      # On an untested gcc, the second is checked against a full run.
      for count in 14 20 26; do
        echo "__global__ void k(int *p) { for (int i = 0; i < $count; i++) p[i] *= p[i + 1]; }" >k.cu
        "$CUDACC" "$NVCC" -c k.cu "${words[@]}"
      done
      [ "$(origins host-compile)" = new_fatbin ]
      CUDACC_DISABLE=1 "$CUDACC" "$NVCC" -c k.cu "${words[@]}" -o fresh.o
      cmp k.o fresh.o
      sed -i '1i // moved' k.cu
      "$CUDACC" "$NVCC" -c k.cu "${words[@]}"
      [ "$(origins host-compile)" = ran ]
    done
  done
}

@test "after an edit below the includes, only the rest is preprocessed" {
  mkdir sub system
  cat >sub/common.h <<'EOF'
#pragma once
#define KEPT 1
#pragma push_macro("KEPT")
#undef KEPT
#define KEPT 2
#pragma pop_macro("KEPT")
#define GONE 1
#undef GONE
#undef linux
#pragma GCC poison forbidden
enum { COUNTED = __COUNTER__ };
EOF
  echo '#define COMPARE(a, b) ((a) < (b))' >system/quiet.h
  : >sub/beside.h
  local flags=(-isystem system -Xcompiler -Wsign-compare -MD -MF k.d)
  below() {
    printf '#include <quiet.h>\n#include "common.h"\n#include "common.h"\n%s\n' "$1" >sub/k.cu
    matches_nvcc sub/k.cu "${flags[@]}"
  }
  below 'int first;'
  below 'int second;'
  await_headers
  for text in 'int f(int linux, int GONE) { return KEPT + linux + GONE + __LINE__; } const char *file = __FILE__;' \
    'bool f(int a, unsigned b) { return COMPARE(a, b); }' \
    $'#if __has_include("beside.h")\nint found;\n#endif'; do
    below "$text"
    [ "$(origins preprocess)" = ran_with_precompiled_header ]
    grep -q sub/common.h k.d
  done
  rm sub/beside.h
  matches_nvcc sub/k.cu "${flags[@]}"
  for text in 'int count = __COUNTER__;' 'int forbidden;' 'const char *base = __BASE_FILE__;' \
    $'#/**/include "common.h"\nint again;' $'#warning late\nint warns;'; do
    below "$text"
    [ "$(origins preprocess)" = ran ]
  done
  sed -i 's/KEPT 1/KEPT 3/' sub/common.h
  below 'int kept = KEPT;'
  [ "$(origins preprocess)" = ran ]
}
