# Compiles CUDA through cudacc where it is installed, and changes nothing where it is not.
# Copy it into a project, ahead of the targets; or pass it to `cmake -C`.
find_program(CUDACC_PROGRAM cudacc HINTS "${CMAKE_CURRENT_LIST_DIR}/../../bin")
if(CUDACC_PROGRAM)
  set(CMAKE_CUDA_COMPILER_LAUNCHER "${CUDACC_PROGRAM}" CACHE FILEPATH "Runs the CUDA compiler")
endif()
