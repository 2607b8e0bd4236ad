#!/usr/bin/env bats
# observer.so itself: that it sees what the kernel sees, and changes nothing.

load ../lib/common

OBSERVER=$BUILD/lib/cudacc/observer.so

# unseen_paths COMMAND...: prints each path that strace saw a process use, and the log lacks.
unseen_paths() {
  truncate -s 256M log
  printf %s "$PWD" | dd of=log bs=1 seek=8 conv=notrunc status=none
  strace -f -qq -y -s 4096 -o trace -e trace=%file -e signal=none \
    -E "LD_PRELOAD=$OBSERVER" -E "CUDACC_OBSERVER_LOG=$PWD/log" "$@" >/dev/null
  python3 "$ROOT/tests/lib/unseen_paths.py" log trace
}

@test "the log has every path that strace sees nvcc use, through to the device link" {
  need strace python3
  write_kernel k.cu
  run -0 unseen_paths "$NVCC" -rdc=true -lineinfo -c k.cu -MD
  [ "$output" = "" ]
  run -0 unseen_paths "$NVCC" -dlink k.o
  [ "$output" = "" ]
}

@test "the log has every path that strace sees clang use" {
  need strace python3 clang++-22
  write_lean k.cu <<<$'#include <stddef.h>\n__device__ int x;'
  run -0 unseen_paths clang++-22 -nocudainc -Wno-unknown-cuda-version --offload-arch=sm_80 \
    "--cuda-path=$TOOLKIT" -g -c k.cu
  [ "$output" = "" ]
}

@test "the log has every path that strace sees a wrapper's usual commands use" {
  need strace python3
  mkdir -p real/sub
  ln -s real link
  # shellcheck disable=SC2016 # The inner shell expands it.
  run -0 unseen_paths bash -c 'cd -P link && cd .. && readlink -f link && ls real link/* &&
    find real && test -x real/none; cp /bin/sh copy && mv copy moved && ln -s moved alias &&
    rm alias && mkdir a && realpath a && t=$(mktemp) && cat "$t" && sed -n p /etc/passwd'
  [ "$output" = "" ]
}

@test "that comparison notices a call that goes around the C library" {
  need strace python3
  printf '#include <sys/syscall.h>\n#include <unistd.h>\nint main(void) { syscall(SYS_faccessat, -100, "hidden", 0); }\n' >raw.c
  cc raw.c -o raw
  run -0 unseen_paths ./raw
  [[ $output == *"/hidden" ]]
}

@test "each wrapped function that the C library has in several versions goes to today's" {
  libc=$(ldd /bin/sh | awk '/libc\.so/ { print $3 }')
  nm -D --defined-only "$libc" >symbols
  checked=0
  for name in $(nm -D --defined-only "$OBSERVER" | awk '{ print $3 }'); do
    # Two versions at one address are one function.
    versions=$(grep " $name@" symbols || true)
    [ "$(cut -d ' ' -f 1 <<<"$versions" | sort -u | wc -l)" -gt 1 ] || continue
    grep -F "{\"$name\", \"$(sed -n 's/.*@@//p' <<<"$versions")\"}" "$ROOT/driver/observe/intercept/next.c"
    checked=$((checked + 1))
  done
  [ "$checked" -ge 2 ]
}

@test "each way to ask for a file is logged, whichever of them this C library has" {
  cat >ask.c <<'END'
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

/* Asks for a file of the function's name, which is not there, and for one that is. */
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        const char *name = argv[i];
        long (*ask)(long, long, long, long, long) = dlsym(RTLD_DEFAULT, name);
        for (int exists = 0; exists <= 1; exists++) {
            struct stat status = {0};
            const long path = (long)(exists ? "four-bytes" : name), out = (long)&status;
            const int result = strcmp(name, "openat2") == 0 ? ask(AT_FDCWD, path, out, 24, 0)
                               : strstr(name, "xstatat")    ? ask(0, AT_FDCWD, path, out, 0)
                               : strstr(name, "xstat")      ? ask(0, path, out, 0, 0)
                               : strstr(name, "statat")     ? ask(AT_FDCWD, path, out, 0, 0)
                                                            : ask(path, out, 0, 0, 0);
            if (result < 0 && errno == ENOSYS)
                return 77;
            assert(exists ? result > 0 || status.st_size == 4 : result < 0 && errno == ENOENT);
        }
    }
}
END
  cc -w ask.c -o ask -ldl
  printf 1234 >four-bytes
  truncate -s 256M log
  for name in {stat,lstat,fstatat,__xstat,__lxstat,__fxstatat}{,64} openat2; do
    run env "LD_PRELOAD=$OBSERVER" "CUDACC_OBSERVER_LOG=$PWD/log" ./ask "$name"
    [ "$name $status" != 'openat2 77' ] || continue # the kernel lacks it
    [ "$status" = 0 ]
    head -c 100000 log | tr '\0' '\n' | grep -ax "$PWD/$name"
  done
}

@test "a log that outgrows its first mapping loses nothing" {
  mkdir many
  for i in {1..4000}; do
    echo "#if __has_include(\"many/a-header-with-a-long-name-that-is-not-there-yet-$i.h\")"
    printf 'int found_%s = 1;\n#endif\n' "$i"
  done >a.cpp
  "$CUDACC" "$NVCC" -c a.cpp
  traced "$CUDACC" "$NVCC" -c a.cpp
  [ "$(started)" = 0 ]
  touch many/a-header-with-a-long-name-that-is-not-there-yet-4000.h
  "$CUDACC" "$NVCC" -c a.cpp
  nm a.o | grep -q found_4000
}
