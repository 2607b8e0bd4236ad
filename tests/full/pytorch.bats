#!/usr/bin/env bats
# The recipes of docs/setup.md, on an extension that includes PyTorch's headers.

load ../lib/common
load ../lib/projects

@test "a PyTorch extension builds, loads, and rebuilds from the cache by both recipes" {
  need "$TOOLCHAINS/torch/bin/python"
  export PATH=$TOOLCHAINS/torch/bin:$BUILD/bin:$PATH CUDA_HOME=${NVCC%/bin/nvcc}
  export TORCH_CUDA_ARCH_LIST=8.0
  cat >twice.cu <<'END'
#include <ATen/core/Tensor.h>
#include <torch/library.h>

__global__ void twice_kernel(float *values) { values[threadIdx.x] *= 2; }

int64_t twice(const at::Tensor &tensor)
{
    if (tensor.is_cuda())
        twice_kernel<<<1, tensor.numel()>>>(tensor.data_ptr<float>());
    return tensor.numel();
}

TORCH_LIBRARY(example, library) { library.def("twice", &twice); }
END
  cat >setup.py <<'END'
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(name="twice", ext_modules=[CUDAExtension("twice", ["twice.cu"])],
      cmdclass={"build_ext": BuildExtension})
END
  local recipe
  recipe=$(shown docs/setup.md PYTORCH_NVCC)
  eval "$recipe"
  [ "$(count_calls miss)" = 1 ]
  mv build/temp.*/twice.o cold.o
  rm -r build twice.*.so

  eval "$recipe"
  [ "$(count_calls hit)" = 1 ]
  cmp cold.o build/temp.*/twice.o
  run -0 python -c 'import glob, torch
torch.ops.load_library(glob.glob("twice.*.so")[0])
print(torch.ops.example.twice(torch.ones(5)))'
  [ "${lines[-1]}" = 5 ]

  eval "$(cudacc env)"
  for _ in cold cached; do
    rm -r build twice.*.so
    python setup.py build_ext --inplace
  done
  [ "$(count_calls hit)" -ge 2 ]
  same_code cold.o build/temp.*/twice.o
}
