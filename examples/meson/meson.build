# An ordinary project, which knows nothing of cudacc. Use:
#   meson setup build --native-file cudacc.ini
project('saxpy', 'cpp', 'cuda')

flags = ['-arch=sm_80']
executable('saxpy', '../src/main.cpp', '../src/fill.cu', '../src/saxpy.cu', '../src/arithmetic.cu',
  cuda_args: flags + ['-rdc=true'],
  link_args: flags,
  dependencies: dependency('cuda', modules: ['cudart']))
