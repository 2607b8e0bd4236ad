#!/usr/bin/env bats
# Scripts around nvcc, clang and the host's tools, and the variables that they read.
# shellcheck disable=SC2016,SC2154,SC2030,SC2031 # shell text for the scripts; traps.bash sets flags

load ../lib/common
load ../lib/traps

setup() {
  use nvcc
  write_source <<<$'#ifndef VALUE\n#define VALUE 1\n#endif'
}

# script PATH TEXT
script() {
  mkdir -p "$(dirname "$1")"
  printf '#!/bin/sh\n%s\n' "$2" >"$1"
  chmod +x "$1"
}

# The tools that cudacc ran, or reused, for the last call on k.cu.
tools_of_last_call() {
  "$CUDACC" explain --json k.cu | jq -r '[.. | objects | .tool? // empty] | unique | join(" ")'
}

@test "a wrapper that only starts nvcc, perhaps with a flag, keeps the steps apart" {
  for words in '' '-DVALUE=5'; do
    script site/nvcc "here=\$(dirname \"\$0\"); exec $NVCC $words \"\$@\""
    compiler=$PWD/site/nvcc
    agree -c k.cu
    [[ $(tools_of_last_call) == *cicc*ptxas* ]]
  done
}

@test "what a wrapper does before or after nvcc is in the result, cold and cached" {
  mkdir site
  echo '#define VALUE 7' >site/tuning.h
  printf '#if __has_include(<tuning.h>)\n#include <tuning.h>\n#else\n#define VALUE 1\n#endif\n' | write_source
  compiler=$PWD/site/nvcc
  stamp='objcopy --add-section .stamp=site/tuning.h --set-section-flags .stamp=alloc k.o'
  for text in "export CPATH=site; exec $NVCC \"\$@\"" "$NVCC \"\$@\" && [ -e k.o ] && $stamp; :" \
    "case \$1 in --dryrun) exec $NVCC \"\$@\" ;; esac; exec $NVCC -DVALUE=2 -w -Isite \"\$@\""; do
    script site/nvcc "$text"
    agree -c k.cu
    rm k.o
    traced "$CUDACC" "$compiler" "${flags[@]}" -c k.cu -o k.o
    [ "$(started)" = 0 ]
    same_code k.o plain.o
  done
  cp k.o primed.o
  echo '#define VALUE 8' >site/tuning.h
  noticed -c k.cu
}

@test "a wrapper's limits, side files and own options take effect on every call" {
  compiler=$PWD/site/nvcc
  script site/nvcc "umask 077; exec $NVCC \"\$@\""
  "$CUDACC" "$compiler" "${flags[@]}" -c k.cu
  [ "$(stat -c %a k.o)" = 600 ]
  for text in "$NVCC \"\$@\" && echo done >note" "exec $NVCC -MD -MP -MF note \"\$@\""; do
    script site/nvcc "$text"
    "$compiler" "${flags[@]}" -c k.cu
    mv note plain.note
    for _ in 1 2; do
      "$CUDACC" "$compiler" "${flags[@]}" -c k.cu
      cmp note plain.note
      rm note
    done
  done
}

@test "a wrapper that is static, or goes by the output's name, is not skipped" {
  printf '#include <stdlib.h>\n#include <unistd.h>\nint main(int c, char **v) { setenv("CPATH", "site", 1); return execv(v[0] = "%s", v); }\n' "$NVCC" >static.c
  mkdir site
  cc -static static.c -o site/nvcc
  echo '#define VALUE 7' >site/tuning.h
  compiler=$PWD/site/nvcc
  agree -include tuning.h -c k.cu
  script site/nvcc "case \"\$*\" in *k.o) exec $NVCC -DVALUE=2 \"\$@\" ;; esac; exec $NVCC \"\$@\""
  "$CUDACC" "$compiler" "${flags[@]}" -c k.cu -o other.o
  agree -c k.cu
}

@test "a failed compile behind a wrapper leaves no old output that looks new" {
  script site/nvcc "$NVCC \"\$@\" && touch k.o"
  touch -d 2020-01-01 k.o
  echo 'not C++' >>k.cu
  run ! "$CUDACC" "$PWD/site/nvcc" "${flags[@]}" -c k.cu
  [ ! k.o -nt k.cu ]
}

@test "a wrapper around clang is not skipped either, nor is the time cached behind one" {
  use clang
  echo '#define VALUE 7' >tuning.h
  write_source <<<'#include <tuning.h>'
  script site/clang++ 'CPATH=. clang++-22 "$@"'
  compiler=$PWD/site/clang++
  agree -c k.cu
  prime -c k.cu
  echo 'const char *built = __TIME__;' >>k.cu
  "$CUDACC" "$compiler" "${flags[@]}" -c k.cu
  [ "$(counted time-macro)" = 1 ]
}

@test "a variable that a script names, builds a name for, or reads in Perl is noticed" {
  need perl
  script plain/g++ 'exec g++ $SITE_FLAGS "$@"'
  script built/g++ 'language=CXX; eval "more=\$SITE_${language}FLAGS"; exec g++ $more "$@"'
  echo 'more=$SOURCED_FLAGS' >settings.sh
  script sourced/g++ ". $PWD/settings.sh; exec g++ \$more \"\$@\""
  mkdir perl
  printf '#!/usr/bin/perl\nexec "g++", split(" ", $ENV{MY_FLAGS}), @ARGV;\n' >perl/g++
  chmod +x perl/g++
  for pair in plain:SITE_FLAGS built:SITE_CXXFLAGS sourced:SOURCED_FLAGS perl:MY_FLAGS; do
    prime -ccbin "${pair%:*}/g++" -x c++ -D__device__= -c k.cu
    export "${pair#*:}=-DVALUE=2"
    noticed -ccbin "${pair%:*}/g++" -x c++ -D__device__= -c k.cu
  done
}

@test "a variable that a program asks for is noticed, and no other" {
  cat >launcher.c <<'C'
#include <stdlib.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    char *words[argc + 2];
    for (int i = 0; i < argc; i++)
        words[i] = argv[i];
    words[0] = "g++", words[argc] = getenv("odd_name"), words[argc + 1] = NULL;
    return execvp("g++", words);
}
C
  cc launcher.c -o host-g++
  prime -ccbin ./host-g++ -c k.cu
  OTHER=1 MAKEFLAGS=-k LIBRARY_PATH=/x TERM=dumb traced "$CUDACC" "$NVCC" "${flags[@]}" -ccbin ./host-g++ -c k.cu -o k.o
  [ "$(started)" = 0 ]
  odd_name=-DVALUE=2 noticed -ccbin ./host-g++ -c k.cu
}

@test "a job's id counts only when a script hands it on" {
  script logs/g++ 'echo "$CI_JOB_ID $PWD $MAKEFLAGS" >>"$HOME/log"; exec g++ "$@"'
  CI_JOB_ID=1001 prime -ccbin logs/g++ -c k.cu
  CI_JOB_ID=1002 MAKEFLAGS=-k traced "$CUDACC" "$NVCC" "${flags[@]}" -ccbin logs/g++ -c k.cu -o k.o
  [ "$(started)" = 0 ]
  script stamps/g++ 'here=$(dirname "$0"); exec g++ ${CI_JOB_ID:+-DVALUE=$CI_JOB_ID} "$@"'
  unset CI_JOB_ID
  prime -ccbin stamps/g++ -c k.cu
  CI_JOB_ID=1001 noticed -ccbin stamps/g++ -c k.cu
  CI_JOB_ID=1002 noticed -ccbin stamps/g++ -c k.cu
}

@test "a variable that makes gcc write a file has it written every time" {
  echo 'int f() { return 1; }' >a.cpp
  DEPENDENCIES_OUTPUT=plain.deps "$NVCC" -c a.cpp
  for _ in 1 2; do
    DEPENDENCIES_OUTPUT=a.deps "$CUDACC" "$NVCC" -c a.cpp
    diff <(grep a.cpp a.deps) <(grep a.cpp plain.deps)
    rm a.deps
  done
}

@test "a launcher finds its release through a link, by readlink or by cd" {
  for value in 1 2; do
    script "$value/real" "exec g++ -DVALUE=$value \"\$@\""
  done
  for find in '$(readlink -f current)' '$(cd -P current && pwd -P)' '$(readlink current)' '$(realpath current)'; do
    script host/g++ "exec \"$find/real\" \"\$@\""
    ln -sfn 1 current
    prime -ccbin host/g++ -x c++ -D__device__= -c k.cu
    ln -sfn 2 current
    noticed -ccbin host/g++ -x c++ -D__device__= -c k.cu
  done
}

@test "an assembler becomes executable, or stops being so" {
  script tools/as 'exec as --defsym release=2 "$@"'
  echo 'int f() { return 1; }' >a.cpp
  for mode in -x +x -x; do
    chmod "$mode" tools/as
    "$NVCC" -Xcompiler -Btools/ -c a.cpp -o plain.o
    "$CUDACC" "$NVCC" -Xcompiler -Btools/ -c a.cpp
    cmp a.o plain.o
  done
}

@test "a program that a wrapper starts out of sight keeps the step from the cache" {
  cat >start.c <<'C'
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    char *empty[] = {NULL}, *command[] = {"sh", "-c", argv[2], NULL};
    int status = 0;
    if (strcmp(argv[1], "execle") == 0)
        execle("/bin/sh", "sh", "-c", argv[2], (char *)NULL, empty);
    if (strcmp(argv[1], "system") == 0)
        return clearenv() || system(argv[2]);
    return posix_spawn(NULL, "/bin/sh", NULL, NULL, command, empty) || wait(&status) < 0 || status;
}
C
  cc start.c -o start
  echo 'int f() { return 1; }' >a.cpp
  for how in './start execle' './start system' './start spawn' 'env -i /bin/sh -c'; do
    script front/as "exec $how \"$PWD/back/as \$*\""
    for release in 1 2; do
      script back/as "exec /usr/bin/as --defsym release=$release \"\$@\""
      "$CUDACC" "$NVCC" -Xcompiler -Bfront/ -c a.cpp
      nm a.o | grep -q "0$release a release"
    done
  done
  [ "$(counted unobserved)" = 8 ]
}

@test "an include folder stops being the same as an earlier one" {
  mkdir first other last
  echo '#define VALUE 1' >last/n.h
  echo '#define VALUE 2' >other/n.h
  mkdir first/sub other/sub
  cp other/n.h other/sub
  write_source <<<'#include <n.h>'
  for folder in '' /sub; do
    ln -sfn first link
    prime "-Ifirst$folder" "-Ilink$folder" -Ilast -c k.cu
    ln -sfn other link
    noticed "-Ifirst$folder" "-Ilink$folder" -Ilast -c k.cu
  done
}

@test "in a second checkout, explain says that a wrapper is cached for one folder" {
  printf '#!/bin/sh\n"%s" "$@" && true\n' "$NVCC" >nvcc_wrapper
  chmod +x nvcc_wrapper
  for checkout in one two; do
    mkdir $checkout
    write_lean $checkout/k.cu <<<'__global__ void k() {}'
    (cd $checkout && NVCC_APPEND_FLAGS=$LEAN_FLAGS CUDACC_REPRODUCIBLE=1 "$CUDACC" ../nvcc_wrapper -ptx k.cu)
  done
  "$CUDACC" explain | grep 'cached for one folder; .cudacc run. gets behind a wrapper'
}
