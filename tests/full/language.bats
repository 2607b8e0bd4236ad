#!/usr/bin/env bats
# nvcc's source on every clang.

load ../lib/language

CLANGS=(clang++-22 clang++-19 "$CLANG18" clang++-14)

setup() {
  isolate
  use_pair clang++-22 "$NVCC"
}

@test "the manual's table of attributes, pragmas and built-ins is what the compilers do" {
  need "${CLANGS[@]}"
  "$ROOT/tests/lib/language.py" "$CUDACC" "${CLANGS[@]}" >table.md
  sed -n '/^<!-- tests\/lib\/language.py/,/^$/p' "$ROOT/docs/language.md" | grep '^| `' | diff - table.md
  run ! grep WRONG table.md
}

@test "every function that nvcc declares compiles, assembles and links" {
  : >empty.cu
  "$NVCC" -arch=sm_100a -E empty.cu | "$ROOT/tests/lib/toolkit_calls.py" >calls.cu
  [ "$(grep -c __device__ calls.cu)" -gt 1000 ]
  local clang
  for clang in "${CLANGS[@]}"; do
    use_pair "$clang" "$NVCC"
    "$CUDACC" -w -gencode arch=compute_100a,code=sm_100a -rdc=true -ptx calls.cu
    ptxas -arch=sm_100a -O0 -c calls.ptx
    [ "$(awk '/^\.extern/ { print $NF }' calls.ptx | LC_ALL=C sort | xargs)" = '__cuda_syscall_aligned_malloc free malloc' ]
    grep __host__ calls.cu >host.cu
    "$CUDACC" -w -shared -Xcompiler -fPIC -Xlinker --no-undefined host.cu
  done
}

@test "functions for both sides give nvcc's results on the host" {
  "$NVCC" -arch=sm_90 "$PROGRAMS/intrinsics.cu" -o by-nvcc
  "$CUDACC" -arch=sm_90 "$PROGRAMS/intrinsics.cu" -o by-clang
  ./by-nvcc | grep 'on the host' >expected
  ./by-clang | grep 'on the host' | diff expected -
}

@test "the headers suit old standards and architectures" {
  write_kernel k.cu
  local clang
  for clang in "${CLANGS[@]}"; do
    use_pair "$clang" "$NVCC121"
    run -0 "$CUDACC" -arch=sm_50 -std=c++11 -Xcompiler -Wall,-Wextra,-pedantic -Dmin=least -c k.cu
    [ "$output" = '' ]
  done
}

@test "directives reach the cubin with debugging information, and for each architecture" {
  echo '__global__ void __cluster_dims__(2, 3) k(int *p) { *p = 1; }' >k.cu
  # EIATTR_CTA_PER_CLUSTER, and its three numbers.
  local attribute='\x04\x3d\x0c\x00\x02\x00\x00\x00\x03\x00\x00\x00\x01\x00\x00\x00' backend
  for backend in nvcc "${CLANGS[@]}"; do
    need "$backend"
    CUDACC_BACKEND=$backend "$CUDACC" -G -dc -MD --no-compress -gencode arch=compute_90,code=sm_90 \
      -gencode arch=compute_100,code=sm_100 k.cu
    [ "$(LC_ALL=C grep -aoP "$attribute" k.o | wc -l)" -ge 2 ]
    grep -q '^k.o *: k.cu' k.d
  done
}

@test "an array on the stack has nvcc's alignment, with any flags" {
  local clang
  for clang in "${CLANGS[@]}"; do
    use_pair "$clang" "$NVCC"
    check_arrays -lineinfo -MD -use_fast_math
    grep -q '^k.o *: k.cu' k.d
  done
}

@test "the way through the IR gives the same code as the direct one" {
  cat >k.cu <<'EOT'
__global__ void k(float *p, int n) { for (int i = 0; i < n; i++) p[i] = p[i + 1] * p[i + 2] + sinf(p[i]) / 3; }
#ifdef BY_IR
template <class T> __global__ void __maxnreg__(32) unused() {}
#endif
EOT
  local clang flags
  for clang in "${CLANGS[@]}"; do
    use_pair "$clang" "$NVCC"
    for flags in -O2 -fmad=false -use_fast_math; do
      "$CUDACC" $flags -ptx k.cu -o direct.ptx
      "$CUDACC" $flags -ptx k.cu -DBY_IR
      sed -i -e 's,\s*//.*,,' -e '/^$/d' -e '/^\s*\.local /d' direct.ptx k.ptx
      diff direct.ptx k.ptx
    done
  done
}

@test "a preview, which cannot add directives, does not assemble" {
  echo '__global__ void __cluster_dims__(2) k() {}' >k.cu
  "$CUDACC" translate -- -arch=sm_90 -cubin k.cu >script
  run ! sh -e script
  [[ $output == *directives_for_attributes_are_missing* ]]
}

@test "kernels link across files, in every mix of nvcc and clang" {
  local clang relocatable
  for clang in "${CLANGS[@]}"; do
    use_pair "$clang" "$NVCC"
    for relocatable in -rdc=true -rdc=false; do
      check_launches "$clang" "$clang" $relocatable
      check_launches "$clang" nvcc $relocatable
      check_launches nvcc "$clang" $relocatable
    done
  done
}

@test "device code launches a kernel of another file" {
  check_launches clang++-22 clang++-22 -rdc=true -DFROM_DEVICE
  check_launches nvcc clang++-22 -rdc=true -DFROM_DEVICE
  check_launches clang++-22 nvcc -rdc=true -DFROM_DEVICE
}

@test "an object that is written in place has nvcc's names too" {
  check_launches clang++-22 nvcc -rdc=true -Xcompiler -g,-gsplit-dwarf
  [ -s kernels.dwo ]
}

@test "a caller with clang's own flags links with a translated kernel, but not with nvcc's" {
  write_kernel k.cu
  echo '__global__ void scale(float *); int main() { scale<<<1, 1>>>(nullptr); }' >main.cu
  "$CUDACC" clang++-22 -w -c main.cu
  "$CUDACC" main.o k.cu
  CUDACC_BACKEND=nvcc run ! "$CUDACC" main.o k.cu
  [[ ${lines[-2]} == "cudacc: cause: an object made with clang's own flags launches scale,"* ]]
}

@test "each difference of the language has its cause, and nvcc takes the source" {
  local source cause
  while IFS='|' read -r cause source; do
    check_cause "$source" "$cause"
    "$NVCC" -w -arch=sm_100 -ptx gap.cu
  done <<'EOT'
#pragma nv_abi is *|_Pragma("nv_abi preserve_n_data(8)") __device__ void f();
to clang, blockDim *|template <class T> __device__ void f(T); __device__ void g() { f(blockDim); }
*__shared__ object*|struct V { float x = 0; }; __global__ void k(V *p) { __shared__ V v[4]; *p = *v; }
*nvcc merges them|int h(int); __host__ __device__ int h(int x) { return x; }
*nvcc merges them|template <class T> __host__ __device__ int f(T); template <> int f(int) { return 1; }
*the host function h:*|int h(); __host__ __device__ int g() { return h(); } __global__ void k() { g(); }
*no __float128*|__global__ void k(__float128 *p) { *p = *p * 2; }
*#pragma unroll*|__global__ void k(int *p) { _Pragma("unroll") *p = 1; }
*every %*|__global__ void k(int *p) { asm("mov.u32 %0, %laneid;" : "=r"(*p)); }
*needs a comma*|__global__ void k(int *p) { asm volatile("st.u32 [%1], %0;" ::"r"(3) "l"(p) : "memory"); }
*constraint "C"*|constexpr char m[] = ".rn"; __global__ void k(float *p) { asm("add%1.f32 %0, %0, %0;" : "+f"(*p) : "C"(m)); }
EOT
}

@test "what an older clang lacks has its cause" {
  use_pair clang++-19 "$NVCC"
  check_cause '__global__ void k(const __grid_constant__ int x) {}' '*from release 20 on*'
  check_cause '__global__ void c() {} __global__ void k() { c<<<1, 1>>>(); }' '*from device code' -rdc=true
  use_pair clang++-14 "$NVCC"
  check_cause '__global__ void __launch_bounds__(32, 1, 2) k() {}' '*third argument*'
}

@test "-Werror says when it has met a warning in device code" {
  echo '__global__ void k(int *p, long x) { *p = x; }' >k.cu
  run -1 "$CUDACC" -Xcompiler -Wconversion,-Werror -c k.cu
  [[ ${lines[-1]} == *'add -Xcompiler -Wno-shorten-64-to-32' ]]
  "$CUDACC" -Xcompiler -Wconversion,-Werror -Xcompiler -Wno-shorten-64-to-32 -c k.cu
}

@test "-Werror passes what is everyday in device code, as on nvcc" {
  cat >k.cu <<'EOT'
static __device__ int lane() {
#ifdef __CUDA_ARCH__
    return threadIdx.x;
#endif
}
__global__ void k(int *p, int count, int spare) {
#ifdef __CUDA_ARCH__
    *p = lane();
#endif
    if (threadIdx.x < count) *p = 1;
}
EOT
  "$NVCC" -Xcompiler -Wall,-Wextra,-Werror -c k.cu
  "$CUDACC" -Xcompiler -Wall,-Wextra,-Werror -c k.cu
  run -1 "$CUDACC" -Xcompiler -Werror=return-type -c k.cu
}

@test "an attribute's arguments are converted as by nvcc" {
  cat >k.cu <<'EOT'
template <int A, int B> struct Sum { __host__ __device__ constexpr operator int() const { return A + B; } };
constexpr unsigned char registers = 168;
__global__ void __cluster_dims__(Sum<1, 1>{}, 1, 3) a() {}
__global__ void __cluster_dims__(true, 2, 1ul) b() {}
__global__ void __maxnreg__(registers) c() {}
__global__ void __cluster_dims__() d() {}
EOT
  local clang
  for clang in "${CLANGS[@]}"; do
    use_pair "$clang" "$NVCC"
    run -0 "$CUDACC" compare -arch=sm_90 k.cu
    [[ $output == *'.reqnctapercluster 2,1,3'* && ${lines[-1]} == *': 0 of 4' ]]
  done
}

@test "an attribute may be on a kernel that is only declared, or on an unused template" {
  echo 'template <class T> __global__ void __cluster_dims__(2) unused(T) {}' >unused.cu
  echo '__global__ void __cluster_dims__(2) k(); int main() { k<<<2, 1>>>(); }' >main.cu
  echo '__global__ void __cluster_dims__(2) k() {}' >k.cu
  local clang
  for clang in "${CLANGS[@]}"; do
    use_pair "$clang" "$NVCC"
    "$CUDACC" -arch=sm_90 -rdc=true unused.cu main.cu k.cu -o program
    grep -aq '\.text\._Z1kv' program
    "$CUDACC" -arch=sm_90 -ptx unused.cu
    run -1 grep cudacc unused.ptx
  done
}

@test "warning flags keep gcc's meaning" {
  local clang
  for clang in "${CLANGS[@]}"; do
    use_pair "$clang" "$NVCC"
    check_warnings -Wall,-Wextra -Werror=conversion -Wshadow,-Wcast-align,-Wimplicit-fallthrough
  done
}
