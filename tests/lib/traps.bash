# shellcheck shell=bash
# Compile, change one thing, compile again, and compare with the plain compiler.

# use nvcc|clang: starts afresh. Sets $compiler, and the flags that give it two architectures.
use() {
  echo "with $1"
  isolate "$BATS_TEST_TMPDIR/$1"
  if [ "$1" = nvcc ]; then
    read -ra flags <<<"$LEAN_FLAGS"
    compiler=$NVCC
    flags+=(-arch=sm_80)
    second_architecture=(-gencode 'arch=compute_90,code=sm_90')
    to_host=(-Xcompiler)
  else
    need clang++-22
    compiler=clang++-22
    flags=(-nocudainc -nocudalib -Wno-unknown-cuda-version --offload-arch=sm_80 -O1
      "--cuda-path=$TOOLKIT")
    second_architecture=(--offload-arch=sm_90)
    to_host=(-Xarch_host)
  fi
  export second_architecture to_host
}

# Its host and device code both hold VALUE, which the text on stdin defines.
write_source() {
  {
    cat
    echo '__device__ int on_device = VALUE; int on_host() { return VALUE; }'
  } | write_lean "${1:-k.cu}"
}

# agree ARGS...: cudacc gives the plain compiler's k.o.
agree() {
  "$compiler" "${flags[@]}" "$@" -o k.o
  mv k.o plain.o
  "$CUDACC" "$compiler" "${flags[@]}" "$@" -o k.o
  same_code k.o plain.o
}

# prime ARGS...: puts the result in the cache, and shows that it is served from there.
prime() {
  "$CUDACC" "$compiler" "${flags[@]}" "$@" -o k.o
  traced "$CUDACC" "$compiler" "${flags[@]}" "$@" -o k.o
  [ "$(started)" = 0 ]
  cp k.o primed.o
}

# noticed ARGS...: as agree, and the change really made a difference.
noticed() {
  agree "$@"
  run ! same_code k.o primed.o
  cp k.o primed.o
}
