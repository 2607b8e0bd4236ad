# An ordinary project, which knows nothing of cudacc. Use either of:
#   cmake -B build -DCMAKE_CUDA_COMPILER=cudacc
#   cmake -B build -DCMAKE_CUDA_COMPILER_LAUNCHER=cudacc
cmake_minimum_required(VERSION 3.18)

set(CMAKE_CUDA_ARCHITECTURES 80 CACHE STRING "GPU architectures to compile for")
project(saxpy LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)

add_library(fill SHARED ../src/fill.cu)

add_library(kernels STATIC ../src/saxpy.cu ../src/arithmetic.cu)
set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

add_executable(saxpy ../src/main.cpp)
target_link_libraries(saxpy PRIVATE fill kernels CUDA::cudart_static)
