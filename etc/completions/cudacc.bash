# shellcheck shell=bash
# Completion for cudacc. Commands, options and keys come from cudacc's own help.

# _cudacc_section PROGRAM COMMAND HEADING: the first word of each line under that heading.
_cudacc_section() {
  "$1" "$2" 2>/dev/null | sed -n "/^$3/,/^\$/{/^$3/!p}" | awk '{ print $1 }'
}

_cudacc() {
  local program=${1/#\~/$HOME} word=$2 command=${COMP_WORDS[1]} commands words=
  commands=$(_cudacc_section "$program" help Commands)
  if [ "$COMP_CWORD" = 1 ] || [ "$command" = help ]; then
    words=$commands
  elif ! grep -qxF -e "$command" <<<"$commands"; then
    return
  elif [[ $word == -* ]]; then
    words=$("$program" help "$command" | grep -oE '[[ ]--?[a-z][a-z-]*' | cut -c 2-)
  elif [ "$command" = config ]; then
    words=$(_cudacc_section "$program" config Setting)
  elif [ "$COMP_CWORD" = 2 ]; then
    words=$("$program" help "$command" | sed -n "s/.*cudacc $command \([a-z]*\).*/\1/p")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

# With no match, file names are offered.
complete -o default -F _cudacc cudacc
