# shellcheck shell=bash disable=SC2034,SC2154 # the tests use the variables, and bats sets others
# Checks the cause and cure of a failure, and makes machines on which builds fail.

load ../lib/failures

setup() {
  isolate
  unset CONDA_PREFIX VIRTUAL_ENV LIBRARY_PATH CPATH CPLUS_INCLUDE_PATH
  write_kernel k.cu
  CUDA121=$TOOLCHAINS/cuda121 CUDA132=$TOOLCHAINS/cuda132
}

# advised CAUSE CURE ARGS...: cudacc fails and ends with just two lines, which match the patterns.
# Sets $said to what precedes them, and $cure.
advised() {
  run ! --separate-stderr "$CUDACC" "${@:3}"
  echo "$stderr"
  said=${stderr%$'\ncudacc: cause: '*} cure=${stderr##*$'\ncudacc: cure: '}
  # shellcheck disable=SC2053 # they are patterns
  [[ ${stderr_lines[-2]} == "cudacc: cause: "$1 && ${stderr_lines[-1]} == "cudacc: cure: "$2 ]]
  [[ $said != *cudacc:* ]]
  [ "$(bundle_count)" = 0 ]
}

without_pid() {
  sed -E 's/tmpxft_[0-9a-f_]+-[0-9]+/tmpxft/g'
}

# after_plain COMMAND...: what `advised` saw was this command's status and text.
after_plain() {
  run "-$status" --separate-stderr "$@"
  diff <(without_pid <<<"$said") <(without_pid <<<"$stderr")
}

unadvised() {
  run ! "$CUDACC" "$@"
  [[ $output != *"cudacc: c"@(ause|ure):* ]]
}

# A gcc on PATH that claims to be version 99.
too_new_gcc() {
  mkdir new
  printf '#!/bin/sh\nexec %s -U__GNUC__ -D__GNUC__=99 "$@"\n' "$(command -v gcc)" >new/gcc
  chmod +x new/gcc
  cp new/gcc new/g++-99
  cp new/gcc new/g++
  PATH=$PWD/new:$PATH
}

# Headers that declare rsqrt as glibc 2.42 does, and have its version.
newer_glibc() {
  mkdir -p libc/bits
  printf '#include_next <bits/mathcalls.h>\n__MATHCALL (rsqrt,, (_Mdouble_ __x));\n' >libc/bits/mathcalls.h
  printf '#include_next <features.h>\n#undef __GLIBC_MINOR__\n#define __GLIBC_MINOR__ 42\n' >libc/features.h
  export CPLUS_INCLUDE_PATH=$PWD/libc
}

own_toolkit() {
  linked_toolkit kit
  rm kit/bin/nvcc
  cp "$NVCC" kit/bin/nvcc
}
