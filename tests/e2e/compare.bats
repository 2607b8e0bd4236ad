#!/usr/bin/env bats
# cudacc compare, and the warning that leads people to it.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/compilers

setup() {
  isolate
  need clang++-22
}

@test "a kernel or a directive that one compiler lacks is named, with ptxas's own figures" {
  cat >k.cu <<'EOT'
#ifdef __clang__
#define NVCC_ONLY(...)
#else
#define NVCC_ONLY(...) __VA_ARGS__
#endif
struct Block { int v[32]; };
NVCC_ONLY(__global__ void fast() {})
__global__ void NVCC_ONLY(__launch_bounds__(128)) bounded() {}
__global__ void in_place(NVCC_ONLY(const __grid_constant__) Block b, int *p) { asm volatile("prefetch.L2 [%0];" ::"l"(&b) : "memory"); }
extern "C" __global__ void __launch_bounds__(64, 2) same(int *p, int i)
{
    __shared__ int tile[64];
    volatile int stack[40];
    stack[i] = tile[i] = *p;
    __syncthreads();
    *p = stack[*p] + tile[*p];
}
EOT
  run -1 "$CUDACC" compare -arch=sm_80 -MD -c k.cu -o k.o --json
  [ "$(echo *)" = k.cu ]
  echo "$output" >report.json
  diff - <(jq -c '.kernels[] | [.name, .arch, .difference, .builds[].directives]' report.json) <<'EOT'
["bounded()","sm_80","directives",[".maxntid 128"],[]]
["fast()","sm_80","presence",[],null]
["in_place(Block, int*)","sm_80","directives",["__grid_constant__"],[]]
["same","sm_80",null,[".maxntid 64",".minnctapersm 2"],[".maxntid 64",".minnctapersm 2"]]
EOT
  jq -e '.differences == 3 and (.backends | map(.name[:5]) == ["nvcc ", "clang"] and all(.cpu_seconds > 0))' report.json
  "$NVCC" -arch=sm_80 -cubin -Xptxas -v k.cu 2>&1 | grep -A2 'properties for same' >expected
  jq -r '.kernels[3].builds[0] | "\(.stack) bytes stack", "Used \(.registers) registers", "\(.shared) bytes smem"' \
    report.json | while read -r figure; do grep -F " $figure" expected; done
}

@test "kernels that each compiler names in its own way are the same kernels" {
  cat >k.cu <<'EOT'
static __global__ void own() {}
namespace { __global__ void hidden() {} struct Tag {}; }
template <class T> __global__ void take(T) {}
template <class T, T Value> __global__ void fixed() {}
static void launch() { take<<<1, 1>>>([] __device__ {}); take<<<1, 1>>>([] __device__ { return 1; }); }
int main() { own<<<1, 1>>>(); hidden<<<1, 1>>>(); take<<<1, 1>>>(Tag()); fixed<int, 3><<<1, 1>>>(); launch(); }
EOT
  run -0 "$CUDACC" compare -gencode arch=compute_80,code=compute_80 -rdc=true --extended-lambda k.cu -lm
  [[ $output == *'own() (k.cu, compute_80)'* && ${lines[-1]} == *': 0 of 6' ]]
  # nvcc's module id holds a short first symbol as it is.
  echo 'static __global__ void k() {} int main() { k<<<1, 1>>>(); }' >m.cu
  run -0 "$CUDACC" compare -dc m.cu
  run -0 "$CUDACC" compare --with "$NVCC" -- clang++-22 --offload-arch=sm_80 -O2 -c k.cu
  [[ ${lines[2]} == *clang* && ${lines[3]} == *nvcc* && ${lines[-1]} == *': 0 of 6' ]]
}

@test "a command that cannot be compared says why, and exits with 2" {
  write_lean k.cu <<<$'#ifdef __clang__\n#error not here\n#endif'
  run -2 "$CUDACC" compare --with nvcc clang++-22 -c k.cu
  [[ $output == *'error: not here'*'cannot compare the command on clang++-22' ]]
  run -2 "$CUDACC" compare --no-such-flag -c k.cu
  [[ $output == *"'--no-such-flag'"*'cannot compare the command on nvcc' ]]
  run -2 "$CUDACC" compare --with no-such-compiler -c "$ROOT/examples/src/fill.cu"
  [[ $output == *"'no-such-compiler'"* ]]
  run -2 "$CUDACC" compare --dryrun -c k.cu
  [[ $output == *'--dryrun compiles nothing'* ]]
  run -2 "$CUDACC" compare -arch=sm_80 -dlto -dc "$ROOT/examples/src/fill.cu"
  [[ $output == *'LTO IR does not show its kernels'* ]]
  run -2 "$CUDACC" compare a.o
  [[ $output == *'give a command that compiles a source'* ]]
}

@test "a library that leaves code out on clang draws a warning, also on a hit" {
  mkdir cutlass
  printf '#if !CUTLASS_CLANG_CUDA\n#endif\n' >cutlass/device_kernel.h
  echo '#include <cutlass/device_kernel.h>' >k.cu
  use_pair clang++-22 "$NVCC"
  for outcome in miss hit; do
    run -0 "$CUDACC" -w -I. -ptx k.cu
    [[ $output == 'cudacc: warning: on clang, CUTLASS leaves out '*'cudacc compare'* ]]
    [ "$("$CUDACC" explain --json | jq -r .outcome)" = $outcome ]
  done
  CUDACC_LIBRARY_WARNINGS=0 run -0 "$CUDACC" -w -I. -ptx k.cu
  [ "$output" = '' ]
  run -0 "$CUDACC" clang++-22 -w -I. --cuda-device-only -S k.cu
  [ "$output" = '' ]
}
