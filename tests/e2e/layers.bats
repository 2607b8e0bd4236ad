#!/usr/bin/env bats
# scripts/check-layers, on small trees that break each of its rules.

load ../lib/common

# module PATH NAME USED: a source that defines one function, which calls another.
module() {
  mkdir -p "tree/${1%/*}" "objects/${1%/*}"
  echo "void $3(void); void $2(void) { $3(); }" >"tree/$1.c"
  cc -c "tree/$1.c" -o "objects/$1.o"
}

check_layers() {
  mkdir -p tree/{include,support,plan,cache,toolchains,driver}
  echo '#include "support/text.h"' >tree/driver/main.h
  run "$ROOT/scripts/check-layers" objects tree
}

@test "check-layers passes modules that use each other one way" {
  module driver/run/a a b
  module cache/store/b b abort
  check_layers
  [ "$status" = 0 ]
  [ "$output" = "" ]
}

@test "check-layers names a circle of files" {
  module driver/run/a a b
  module driver/run/b b c
  module driver/run/c c a
  check_layers
  [ "$status" = 1 ]
  [[ $output = *"a circle of files"*driver/run/b.c* ]]
}

@test "check-layers names a circle of folders, though no files form one" {
  module driver/run/a a b
  module driver/reuse/b b c
  module driver/run/c c abort
  check_layers
  [ "$status" = 1 ]
  [[ $output = *"a circle of folders"*driver/reuse* && $output != *"of files"* ]]
}

@test "check-layers refuses a header of a layer above or beside" {
  module cache/store/a a abort
  echo '#include "toolchains/tool.h"' >tree/cache/store/a.h
  check_layers
  [ "$status" = 1 ]
  [ "$output" = "cache/store/a.h must not use toolchains/tool.h" ]
}
