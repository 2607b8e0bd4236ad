#!/usr/bin/env bats
# Causes and cures that take several compilers, or many compiles.

load ../lib/advice

@test "a host compiler that is missing, or too new a clang" {
  need clang++-22
  advised "nvcc's host compiler, g++-1, is not installed" 'add -ccbin /usr/bin/g++,*' -ccbin g++-1 -c k.cu
  after_plain "$NVCC" -ccbin g++-1 -c k.cu
  advised '*only a clang older than 21*' 'add -ccbin /usr/bin/g++,*' -ccbin clang++-22 -c k.cu
}

@test "glibc's maths functions: a toolkit that works is named, and one that does not is not" {
  need "$NVCC121" "$CUDA132/bin/nvcc"
  newer_glibc
  export CONDA_PREFIX=$CUDA121 VIRTUAL_ENV=$CUDA132
  advised 'glibc 2.42 *rsqrt*' "set CUDACC_CUDA_PATH=*/cuda132 to use CUDA 13.2, with which*" -ptx k.cu
  after_plain "$NVCC" -ptx k.cu
  CUDACC_CUDA_PATH=$CUDA132 "$CUDACC" -ptx k.cu
}

@test "doctor gives the same cause and cure" {
  too_new_gcc
  mkdir few
  ln -s /usr/bin/{as,ld} few
  PATH=$PWD/new:$TOOLKIT/bin:$PWD/few run -1 "$CUDACC" doctor
  [[ $output == *'To mend it: CUDA 13.0 takes gcc up to version 15'*': add -ccbin /usr/bin/g++,'* ]]
  [[ $output != *'cudacc: cause'* ]]
}

@test "architectures and toolkits under clang" {
  need clang++-19 clang++-22 "$NVCC121"
  export CONDA_PREFIX=$CUDA121
  CUDACC_BACKEND=clang++-22 advised 'CUDA 13.0 has no sm_60;*' 'set CUDACC_CUDA_PATH=*/cuda121 *' -arch=sm_60 -cubin k.cu
  advised 'CUDA 13.0 has no sm_35;*' '*the last CUDA with it was 11.8' clang++-22 --offload-arch=sm_35 -c k.cu
  CUDACC_BACKEND=clang++-22 CUDACC_CUDA_PATH=$CUDA121 advised 'CUDA 12.1 has no sm_120;*' '*to use CUDA 13.0, which has it' -arch=sm_120 -cubin k.cu
  advised 'clang 19.* does not know sm_120' 'call *clang++-22 in place of clang++-19 to use clang 22*' clang++-19 --offload-arch=sm_120 -c k.cu
  advised 'clang has no CUDA toolkit*' "pass --cuda-path=$TOOLKIT to use CUDA 13.0,*" clang++-22 --cuda-path=nowhere -c k.cu
}

@test "instructions of a later architecture: the one that has them all is named" {
  need clang++-22
  echo '__global__ void w() { asm volatile("cp.async.commit_group;"); asm volatile("barrier.cluster.arrive;"); }' >w.cu
  advised '*need sm_90 or later*sm_75' '*__CUDA_ARCH__ >= 900' -cubin w.cu
  echo '__global__ void w() { asm volatile("wgmma.fence.sync.aligned;"); }' >w.cu
  advised '*need sm_90a*' 'use --offload-arch=sm_90a *' clang++-22 --offload-arch=sm_90 -c w.cu
}

@test "cicc from a later release than ptxas: no level is retried, but another compiler may be" {
  need "$CUDA132/bin/nvcc" clang++-22
  own_toolkit
  ln -sf "$CUDA132/nvvm/bin/cicc" kit/nvvm/bin/cicc
  advised 'cicc (NVVM) and ptxas are from different releases: cicc writes PTX 9.2, and ptxas reads up to 9.0' '*' kit/bin/nvcc -cubin k.cu
  CUDACC_FALLBACK=compilers run -0 "$CUDACC" kit/bin/nvcc -cubin k.cu
  [[ $output == *'rescued with another compiler'*'cudacc: cause: cicc (NVVM)'* ]]
  [ "$(manifest '[.attempts[] | select(tostring | test("-Xptxas"))] | length')" = 0 ]
}

@test "PTX, objects and headers from another release" {
  need "$CUDA132/bin/nvcc" "$NVCC121"
  "$CUDA132/bin/nvcc" -ptx k.cu
  advised 'a newer toolkit made this PTX: its version is 9.2*' '*' -cubin k.ptx
  "$CUDA132/bin/nvcc" -dc k.cu
  advised 'k.o was compiled with CUDA 13.2, and is linked with the older 13.0' '*' -dlink k.o -o link.o
  advised 'the CUDA headers in */cuda121/* are from another release than nvcc 13.0*' 'take that folder out*' \
    -I"$CUDA121/targets/x86_64-linux/include" -c k.cu
  echo '#include <cuda/std/__cccl/cuda_toolkit.h>' >cccl.cu
  advised 'the CUDA runtime headers are from another release*' '*' -I"$CUDA121/targets/x86_64-linux/include" -I"$TOOLKIT/include/cccl" -ptx cccl.cu
}

@test "links that lack the device link, the runtime or -fPIC" {
  echo 'int main() {}' >m.cpp
  "$CUDACC" -dc k.cu
  advised '*no device link*' 'link with nvcc*' -nodlink k.o m.cpp
  advised '*position-independent*' '*-Xcompiler -fPIC*' -shared k.o
  "$CUDACC" -c k.cu
  advised 'the CUDA runtime is not linked*' 'add -L* -lcudart after*' -cudart none -nodlink k.o m.cpp
}

@test "the cause is that of the failure that remains after a rescue" {
  # shellcheck disable=SC2016 # for the script
  break_tool ptxas 'case "$*" in *sm_80*-O2*) ;; *sm_80*) die SEGV ;; esac'
  echo '__global__ void w() {
#if __CUDA_ARCH__ == 900
    asm volatile("wgmma.fence.sync.aligned;");
#endif
  }' >w.cu
  run ! "$CUDACC" "$BROKEN_NVCC" -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 -fatbin w.cu
  [[ $output == *'rescued with'*'cudacc: cause: these instructions need sm_90a'* ]]
}
