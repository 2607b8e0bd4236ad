#!/usr/bin/env bats
# The ways in which a CUDA cache goes wrong, on nvcc and on clang.
# shellcheck disable=SC2154,SC2030,SC2031 # `use` sets the variables, anew in each test

load ../lib/common
load ../lib/traps

@test "an edit, header or macro that only the host, the device or one architecture sees" {
  for kind in nvcc clang; do
    use $kind
    echo '#define VALUE HOST' >host.h
    echo '#define VALUE 2' >sm80.h
    echo '#define VALUE 3' >sm90.h
    write_source <<'EOF'
#ifndef __CUDA_ARCH__
#include "host.h"
#elif __CUDA_ARCH__ == 800
#include "sm80.h"
#else
#include "sm90.h"
#endif
EOF
    flags+=("${second_architecture[@]}")
    prime -c k.cu -DHOST=1
    noticed -c k.cu -DHOST=4
    for header in host.h sm80.h sm90.h; do
      echo '#define VALUE 5' >$header
      noticed -c k.cu -DHOST=4
    done
  done
}

@test "a header that shadows another, from each place that is searched first" {
  for kind in nvcc clang; do
    use $kind
    mkdir -p src first second system last/sub
    echo '#define VALUE 1' >last/sub/value.h
    write_source src/k.cu <<<'#include "sub/value.h"'
    flags+=(-Ifirst -Imissing -Isecond -isystem system -isystem last)
    prime -c src/k.cu
    local value=1
    for folder in system second missing first src; do
      mkdir -p $folder/sub
      echo "#define VALUE $((++value))" >$folder/sub/value.h
      noticed -c src/k.cu
    done
  done
}

@test "a shadow of a header that was skipped the second time it was included" {
  for kind in nvcc clang; do
    use $kind
    mkdir include other
    printf '#ifndef GUARD\n#define GUARD\n#define VALUE 1\n#endif\n' >include/value.h
    echo '#include "value.h"' >other/again.h
    printf '#include <value.h>\n#include "other/again.h"\n' | write_source
    prime -c k.cu -Iinclude
    printf '#undef VALUE\n#define VALUE 2\n' >other/value.h
    noticed -c k.cu -Iinclude
  done
}

@test "the target of __has_include comes and goes, also behind macros" {
  for kind in nvcc clang; do
    use $kind
    mkdir include
    write_source <<'EOF'
#define QUOTE(x) #x
#define HEADER(stem) QUOTE(stem.h)
#define HAS(name) __has_include(name)
#if __has_include(<direct.h>)
#define VALUE 3
#elif HAS(HEADER(built))
#define VALUE 2
#else
#define VALUE 1
#endif
EOF
    prime -c k.cu -Iinclude
    : >built.h
    noticed -c k.cu -Iinclude
    : >include/direct.h
    noticed -c k.cu -Iinclude
    rm include/direct.h
    noticed -c k.cu -Iinclude
  done
}

@test "#include_next finds a new header in between" {
  for kind in nvcc clang; do
    use $kind
    mkdir a b c
    echo '#include_next <value.h>' >a/value.h
    echo '#define VALUE 1' >c/value.h
    write_source <<<'#include <value.h>'
    prime -c k.cu -Ia -Ib -Ic
    echo '#define VALUE 2' >b/value.h
    noticed -c k.cu -Ia -Ib -Ic
  done
}

@test "a link to a header or a folder is retargeted, or stops dangling" {
  for kind in nvcc clang; do
    use $kind
    mkdir one two early elsewhere
    for n in 1 2; do echo "#define VALUE $n" >one/$n.h; done
    echo '#define VALUE 3' >two/value.h
    ln -s 1.h one/value.h
    ln -s one current
    ln -s ../elsewhere/value.h early/value.h
    write_source <<<'#include <value.h>'
    flags+=(-Iearly -Icurrent)
    prime -c k.cu
    ln -sf 2.h one/value.h
    noticed -c k.cu
    ln -sfn two current
    noticed -c k.cu
    echo '#define VALUE 4' >elsewhere/value.h
    noticed -c k.cu
  done
}

@test "an edit that keeps size and mtime, straight after a compile" {
  for kind in nvcc clang; do
    use $kind
    echo '#define VALUE 1' >value.h
    write_source <<<'#include "value.h"'
    touch -d 2020-01-01 value.h
    prime -c k.cu
    for value in 2 3; do
      echo "#define VALUE $value" >value.h
      touch -d 2020-01-01 value.h
      "$CUDACC" "$compiler" "${flags[@]}" -c k.cu -o k.o
      noticed -c k.cu
    done
  done
}

@test "a header edited during the compile is not stored under its new contents" {
  for kind in nvcc clang; do
    use $kind
    echo '#define VALUE 1' >value.h
    write_source <<<'#include "value.h"'
    # The edit comes after the compiler has read the header, and before cudacc can hash it.
    local edit='[ -e edited ] || { mkdir edited && { echo "#undef VALUE"; echo "#define VALUE 2"; } >>value.h; }'
    if [ $kind = nvcc ]; then
      printf '#!/bin/sh\ngcc "$@" || exit\ncase "$*" in *k.cu*) %s ;; esac\n' "$edit" >editing-gcc
      chmod +x editing-gcc
      flags+=(-ccbin "$PWD/editing-gcc" -t 1)
    else
      linked_toolkit toolkit
      wrap_tool toolkit/bin/ptxas "$edit"
      flags+=("--cuda-path=$PWD/toolkit")
    fi
    "$CUDACC" "$compiler" "${flags[@]}" -c k.cu
    [ "$(counted input-changed)" = 1 ]
    agree -c k.cu
    grep -q 2 value.h
  done
}

@test "#pragma once tells twins apart by their mtime or inode" {
  for kind in nvcc clang; do
    use $kind
    printf '#pragma once\n+1\n' >a.h
    touch -d 2020-01-01 a.h
    ln a.h b.h
    printf 'enum { VALUE = 0\n#include "a.h"\n#include "b.h"\n};\n' | write_source
    prime -c k.cu
    cp --remove-destination a.h b.h
    noticed -c k.cu
  done
}

@test "CPATH and its kin" {
  for kind in nvcc clang; do
    use $kind
    mkdir one two
    echo '#define VALUE 1' >one/value.h
    echo '#define VALUE 2' >two/value.h
    write_source <<<'#include <value.h>'
    for variable in CPATH CPLUS_INCLUDE_PATH; do
      export $variable=one
      prime -c k.cu
      export $variable=two
      noticed -c k.cu
      unset $variable
    done
  done
}

@test "time macros, also pasted together, and SOURCE_DATE_EPOCH" {
  for kind in nvcc clang; do
    use $kind
    write_lean k.cu <<<'#define JOIN(a, b) a##b
const char *when() { return JOIN(__TI, ME__); }'
    "$CUDACC" "$compiler" "${flags[@]}" -c k.cu -o primed.o
    [ "$(counted time-macro)" = 1 ]
    sleep 1
    "$CUDACC" "$compiler" "${flags[@]}" -c k.cu
    run ! same_code k.o primed.o
    SOURCE_DATE_EPOCH=100 agree -c k.cu
    SOURCE_DATE_EPOCH=200 agree -c k.cu
    write_lean k.cu <<<'const char *when() { return __TIMESTAMP__; }'
    agree -c k.cu
    touch -d 2020-01-01 k.cu
    agree -c k.cu
  done
}

@test "a file that the assembler includes" {
  for kind in nvcc clang; do
    use $kind
    echo one >blob
    write_lean k.cu <<<'#ifndef __CUDA_ARCH__
asm(".section .rodata\n.incbin \"blob\"\n.text");
#endif
int external() { return 0; }'
    prime -c k.cu
    echo two >blob
    noticed -c k.cu
  done
}

@test "options files at any depth, the host compiler's and ptxas's too" {
  for kind in nvcc clang; do
    use $kind
    write_source <<<'#define VALUE (INNER + HOSTED)'
    echo -DINNER=1 >inner
    echo -DHOSTED=10 >hosted
    echo -O3 >ptxas.options
    if [ $kind = nvcc ]; then
      echo '-optf inner -Xcompiler @hosted -Xptxas --options-file=ptxas.options' >outer
      flags+=(-optf outer)
    else
      echo '@inner --config=./hosted -Xcuda-ptxas --options-file=ptxas.options' >outer
      flags+=(@outer)
    fi
    prime -c k.cu
    echo -DINNER=2 >inner
    noticed -c k.cu
    echo -DHOSTED=20 >hosted
    noticed -c k.cu
    echo -O1 >ptxas.options
    noticed -c k.cu
  done
}

@test "ptxas or fatbinary is replaced" {
  for kind in nvcc clang; do
    use $kind
    linked_toolkit toolkit
    if [ $kind = nvcc ]; then compiler=$PWD/toolkit/bin/nvcc; else flags+=("--cuda-path=$PWD/toolkit"); fi
    write_source <<<'#define VALUE 1'
    prime -c k.cu
    wrap_tool toolkit/bin/ptxas 'set -- "$@" -O0'
    noticed -c k.cu
    wrap_tool toolkit/bin/fatbinary 'set -- "$@" --ident=replaced'
    noticed -c k.cu
  done
}

@test "the same source in another folder, with line information or __FILE__" {
  for kind in nvcc clang; do
    use $kind
    [ $kind = nvcc ] && line_flag=-lineinfo || line_flag=-gline-tables-only
    for folder in one two; do
      mkdir $folder
      write_lean $folder/k.cu <<<'__device__ const char *where() { return __FILE__; }
__device__ const char *(*volatile use)() = where;'
      touch -d 2020-01-01 $folder/k.cu
      agree -c $folder/k.cu
      (cd $folder && agree -c k.cu "$line_flag")
    done
    run ! same_code one/k.o two/k.o
    # ptxas puts the source's mtime in the line table.
    touch two/k.cu
    (cd two && agree -c k.cu "$line_flag")
  done
}

@test "side outputs are there every time, and the reason is counted" {
  for kind in nvcc clang; do
    use $kind
    write_source <<<'#define VALUE 1'
    for side in --coverage:k.gcno -gsplit-dwarf:k.dwo -fstack-usage:k.su; do
      for _ in cold again; do
        rm -f ./*.gcno ./*.dwo ./*.su
        "$CUDACC" "$compiler" "${flags[@]}" -g "${to_host[@]}" "${side%:*}" -c k.cu -o k.o
        [ -e "${side#*:}" ]
      done
    done
    [ "$(counted side-output)" = 6 ]
  done
}

@test "the locale changes the diagnostics" {
  for kind in nvcc clang; do
    use $kind
    write_lean k.cu <<<'int f() { int idle; return 0; } int g(int a, unsigned b) { return a < b; }'
    for locale in C.UTF-8 C; do
      diff <(LC_ALL=$locale "$CUDACC" "$compiler" "${flags[@]}" "${to_host[@]}" -Wall -c k.cu 2>&1) \
        <(LC_ALL=$locale "$compiler" "${flags[@]}" "${to_host[@]}" -Wall -c k.cu 2>&1)
    done
  done
}

@test "-march=native gives the plain compiler's code" {
  for kind in nvcc clang; do
    use $kind
    write_source <<<'#define VALUE 1'
    agree -c k.cu "${to_host[@]}" -march=native
    agree -c k.cu "${to_host[@]}" -march=native
  done
}

@test "an output that is /dev/null or a link is treated as the compiler treats it" {
  for kind in nvcc clang; do
    use $kind
    write_source <<<'#define VALUE 1'
    prime -c k.cu
    "$CUDACC" "$compiler" "${flags[@]}" -c k.cu -o /dev/null
    [ -c /dev/null ]
    for target in empty filled absent; do
      for program in "" "$CUDACC"; do
        rm -f empty filled absent link.o
        : >empty
        echo old >filled
        ln -s $target link.o
        ${program:+"$program"} "$compiler" "${flags[@]}" -c k.cu -o link.o
        same_code link.o primed.o
        stat -c '%n %F' link.o empty filled >"state${program:+.cudacc}"
      done
      diff state state.cudacc
    done
  done
}

@test "OpenMP's target regions are named after inodes, so a new file with the same text is a miss" {
  printf 'inline void once(int *p) {\n#pragma omp target map(p[0:1])\n++*p;\n}\n' >k.h
  printf '#include "k.h"\nvoid twice(int *p) {\nonce(p);\n#pragma omp target map(p[0:1])\n++*p;\n}\n' >k.cpp
  need clang++-22
  compile=("$CUDACC" clang++-22 -fopenmp --offload-arch=sm_80 -nogpulib -c k.cpp)
  "${compile[@]}"
  for file in k.cpp k.h; do
    cp $file new && mv new $file
    "${compile[@]}" -Xarch_device "-DAFTER_${file#k.}"
    grep -aq "\.text\.__omp_offloading_[0-9a-f]*_$(printf %x "$(stat -c %i $file)")_" k.o
  done
  "${compile[@]}" -Xarch_device -DAFTER_h
  [ "$("$CUDACC" explain --json | jq -r .outcome)" = hit ]
}
