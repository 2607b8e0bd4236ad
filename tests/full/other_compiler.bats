#!/usr/bin/env bats
# Command lines captured from real builds: nvcc's are run on clang, and clang's on nvcc.

load ../lib/compilers

# Makes the inputs and folders that the words name. The first object or source holds main.
furnish() {
  local previous='' word stem=main
  for word; do
    [[ $word == -* ]] || mkdir -p "$(dirname -- "./$word")"
    case "$previous $word" in
    '-o '* | '-M'[FT]' '* | '--dependency-output '* | *' -'*) ;;
    '--options-file '*Objects*) echo ../main.o >"$word" ;;
    '--options-file '*) echo '-I"src/dir with space" -isystem=src/sys -lcudadevrt' >"$word" ;;
    *.cu | *link.stub) cp ../main.cu "$word" ;;
    *.cpp | *' .c') echo 'int main() { return 0; }' >"$word" ;;
    *.o) cp "../$stem.o" "$word" && stem=empty ;;
    *.a) ar cr "$word" ../empty.o ;;
    *.exe\") ln -s /bin/true "${word//\"/}" ;;
    esac
    previous=$word
  done
}

@test "each line works on the other compiler" {
  need clang++-22 "$NVCC121"
  echo 'static __global__ void one(int *p) { *p = 1; } int main() { one<<<1, 1>>>(0); }' >main.cu
  "$NVCC" -arch=sm_75 -c main.cu
  cc -c -x c /dev/null -o empty.o
  # Stand-ins for libraries that a toolkit may lack.
  mkdir libraries
  local line words count=0 library
  for library in cublas cublasLt nvidia-ml cufft_static culibos cuda; do
    ar cr "libraries/lib$library.a" empty.o
  done
  export LIBRARY_PATH=$PWD/libraries CUDACC_FALLBACK=off
  while read -r line; do
    mkdir -p "$((++count))/build/meson-private"
    cd "$count"
    line=$(sed -E 's#([ "]|-I|-L)/(src|build|cuda|py|cmake)/#\1\2/#g' <<<"$line")
    eval "words=($line)"
    furnish "${words[@]:1}" 2>/dev/null
    rm -rf ./\"*
    use_pair clang++-22 "$NVCC"
    # CUDA 13 has dropped the first two, and some of its installations cannot do the last.
    [[ $line != *@(compute_70|sm_52|-dlto)* ]] || use_pair clang++-22 "$NVCC121"
    [ "${words[0]}" = nvcc ] || export CUDACC_BACKEND=nvcc
    ln -s "$CUDACC" "${words[0]}"
    run "./${words[0]}" "${words[@]:1}"
    case $line in
    *__cmake_determine_cuda) [[ $output == *'#$ TOP='* ]] ;;
    *'-ptx ptxjit_kernel.cu') [[ $output == *'holds one architecture only' ]] ;;
    *) [ "$status" = 0 ] || printf '%s\n%s\n' "$line" "$output" >>../faults ;;
    esac
    cd "$BATS_TEST_TMPDIR/work"
  done < <(grep -v '^#' "$ROOT/tests/cases/commands.txt")
  [ ! -e faults ] || cat faults
  [ ! -e faults ]
  [ "$count" -gt 70 ]
}
