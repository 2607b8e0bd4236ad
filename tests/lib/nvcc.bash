# shellcheck shell=bash
# Compares cudacc with the nvcc that it stands in for.

# Describes each file under the working folder that the snapshot $1 lacks. An object is described
# by its loadable sections, since its symbol table holds nvcc's process id.
describe_new_files() {
  local file
  find . -type f | sort | while read -r file; do
    [ ! -e "$1/$file" ] || continue
    case $file in
    *.a) echo "$file: $(ar t "$file" | wc -l) members" ;;
    *.o) echo "$file: $(loadable_sections "$file" | cksum)" ;;
    *) if [ -x "$file" ]; then
      objcopy -O binary -j .text -j .rodata -j .nv_fatbin -j __nv_relfatbin "$file" "$1.code"
      echo "$file: a program, $(cksum <"$1.code")"
    else
      echo "$file: $(cksum <"$file")"
    fi ;;
    esac
    mv "$file" "$1.last-${file##*/}"
  done
}

# outcome COMMAND...: prints its status, stdout, stderr and new files, and removes those files.
outcome() {
  local status=0 before=$BATS_TEST_TMPDIR/before
  rm -rf "$before"
  cp -Rs "$PWD" "$before"
  "$@" >"$before.out" 2>"$before.err" || status=$?
  echo "status $status"
  sed -E 's/tmpxft_[0-9a-f_]+-[0-9]+/tmpxft/g; s/[0-9.]+ ms$/ms/' "$before.out" <(echo stderr) "$before.err"
  describe_new_files "$before"
}

# like_nvcc ARGS...: cudacc does just what nvcc does, cold and then cached, and leaves no temporary.
# The second call is traced. The outcome is left in $expected.
like_nvcc() {
  expected=$(outcome "$NVCC" "$@")
  diff <(echo "$expected") <(outcome "$CUDACC" "$NVCC" "$@")
  diff <(echo "$expected") <(outcome traced "$CUDACC" "$NVCC" "$@")
  [ -z "$(ls -A "$TMPDIR")" ]
}

# As like_nvcc, and the call succeeds, and the second starts no process.
cached_like_nvcc() {
  like_nvcc "$@"
  [[ $expected == "status 0"* ]]
  [ "$(started)" = 0 ]
}

# Each kind of output, with the nvcc in $NVCC.
check_output_kinds() {
  local two=(-gencode 'arch=compute_80,code=sm_80' -gencode 'arch=compute_90,code=[sm_90,compute_90]')
  write_lean k.cu <<<'__global__ void scale(float *p) { p[threadIdx.x] *= 2; }'
  write_lean m.cu <<<'__device__ int twice(int x) { return 2 * x; } int main() { return 0; }'
  echo 'int plain() { return 1; }' >h.cpp
  export NVCC_APPEND_FLAGS=$LEAN_FLAGS
  cached_like_nvcc -c k.cu "${two[@]}" -MD
  cached_like_nvcc -ptx k.cu -MMD -MP
  cached_like_nvcc -ptx k.cu -arch=compute_90
  cached_like_nvcc -cubin -arch=sm_80 k.cu -Xptxas -v
  [[ $expected == *"ptxas info"* ]]
  cached_like_nvcc -fatbin "${two[@]}" k.cu
  cached_like_nvcc -optix-ir k.cu
  cached_like_nvcc -dc -dlto -arch=sm_80 k.cu
  cached_like_nvcc -dc -arch=sm_80 k.cu m.cu h.cpp
  "$NVCC" -dc "${two[@]}" k.cu m.cu
  cached_like_nvcc -dlink "${two[@]}" k.o m.o
  like_nvcc -arch=sm_80 -t=0 -rdc=true k.cu m.cu h.cpp -o program
  [[ $expected == *"a program"* ]]
  [ "$(($(started cicc) + $(started ptxas) + $(started nvlink) + $(started as)))" = 0 ]
  [ "$(started ld)" = 1 ]
}
