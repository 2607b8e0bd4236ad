#!/usr/bin/env bats
# nvcc's source on clang 22. tests/full/language.bats has the other releases, and the wider sweeps.

load ../lib/language

setup() {
  isolate
  use_pair clang++-22 "$NVCC"
}

@test "a kernel's directives are nvcc's, and follow an edit to their numbers" {
  directives() { grep -E '^\.(explicitcluster|reqnctapercluster|maxnreg)' "$1" | xargs; }
  write_lean k.cu <<'EOT'
template <int N> __global__ void __cluster_dims__(N, SIZE) __maxnreg__(20 * N) k() {}
template __global__ void k<2>();
EOT
  NVCC_APPEND_FLAGS=$LEAN_FLAGS "$NVCC" -arch=sm_90 -DSIZE=3 -ptx k.cu -o nvcc.ptx
  "$CUDACC" -w -arch=sm_90 -DSIZE=3 -ptx k.cu
  diff <(directives nvcc.ptx | tr ' ' '\n' | sort) <(directives k.ptx | tr ' ' '\n' | sort)
  sed -i 's/SIZE/4/' k.cu
  "$CUDACC" -w -arch=sm_90 -DSIZE=3 -ptx k.cu
  [ "$(directives k.ptx)" = '.explicitcluster .reqnctapercluster 2, 4, 1 .maxnreg 40' ]
  ptxas -arch=sm_90 k.ptx
}

@test "PTX is mended on its way to a link or to stdout, and its dynamic shared memory has nvcc's alignment" {
  write_lean k.cu <<<'extern __attribute__((shared)) char s[]; __global__ void __maxnreg__(40) k(char *p) { *p = s[1]; }'
  ln -s real.ptx link.ptx
  "$CUDACC" -arch=sm_90 -ptx k.cu -o link.ptx
  [ -L link.ptx ]
  grep -x '.maxnreg 40' real.ptx
  grep -F '.extern .shared .align 16 .b8 s[]' real.ptx
  "$CUDACC" -arch=sm_90 -ptx k.cu -o - | cmp - real.ptx
  "$CUDACC" translate -- -E k.cu -o - >script
  run -1 grep /dev/stdout script
}

@test "an array on the stack has nvcc's alignment" {
  check_arrays
}

@test "what clang would drop is an error with a cause, even under -w" {
  check_cause '__device__ __managed__ int count;' "__managed__ is nvcc's*"
}

@test "a difference of the language is said to be clang's" {
  check_cause '__global__ void k(int *p) { auto t = threadIdx; *p = t.x; }' 'to clang, threadIdx is no *'
  [[ ${lines[-1]} == *'uint3 t = threadIdx'* ]]
}

@test "a kernel has nvcc's name, and links with another file's launch" {
  echo 'namespace n1 { template <class T> __global__ void k(T) {} template __global__ void k(int); }' >k.cu
  echo 'namespace n1 { template <class T> __global__ void k(T); } int main() { n1::k<<<1, 1>>>(0); }' >main.cu
  "$CUDACC" -dc k.cu main.cu
  nm k.o | grep -q ' W _ZN2n11kIiEEvT_$'
  nm k.o | grep -q ' W _ZN2n116__device_stub__kIiEEvT_$'
  nm main.o | grep -q ' U _ZN2n11kIiEEvT_$'
  "$CUDACC" k.o main.o -o program
  grep -aq '\.text\._ZN2n11kIiEEvT_' program
}

@test "the host compiler's warning flags keep gcc's meaning" {
  check_warnings -Wno-return-type,-Wall,-Wconversion
}
