# shellcheck shell=bash
# What any installation must do on its own. Loaded after common.bash and projects.bash.

# check_rescue PREFIX
check_rescue() {
  need "$NVCC121"
  # A fault of cicc 12.1, which the rules in PREFIX/etc know how to avoid.
  printf '#include <cmath>\n%s\n' \
    '__global__ void k(double *x) { x[0] = std::pow(x[0], x[1]) + sin(x[2]); }' >crash.cu
  run -0 "$1/bin/cudacc" "$NVCC121" -lineinfo --source-in-ptx -cubin crash.cu
  # shellcheck disable=SC2154 # set by run
  [[ $output == *cudacc:*source-in-ptx* ]]
  [ -s crash.cubin ]
  tar -tzf "$CUDACC_DIR"/bundles/*.tar.gz | grep .

  run -1 "$1/bin/cudacc" stats --check
  [[ $output == *'built with a fallback'*'crash.cubin, from crash.cu'* ]]
  "$1/bin/cudacc" "$NVCC121" -cubin crash.cu
  "$1/bin/cudacc" stats --check
}

# check_installation PREFIX
check_installation() {
  export CUDACC=$1/bin/cudacc
  copy_examples
  PATH=$1/lib/cudacc/bin:$PATH check_rebuild make/build/saxpy make -C make clean -- make -C make
  man -M "$1/share/man" cudacc | grep drop-in
  check_rescue "$1"
}
