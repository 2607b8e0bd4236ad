#!/usr/bin/env bats
# The manual and the completions, held against the program.

load ../lib/common

commands() {
  "$CUDACC" help | sed -n '/^Commands/,/^$/s/^  \([a-z-]*\) .*/\1/p'
}

# render PAGE
render() {
  LC_ALL=C MANWIDTH=500 man --warnings -M "$BUILD/share/man" "$1" 2>warnings
  [ ! -s warnings ]
}

# bash_completions WORD...: what bash offers for the last word.
bash_completions() {
  # shellcheck source=../../etc/completions/cudacc.bash
  source "$BUILD/share/bash-completion/completions/cudacc"
  local COMP_WORDS=("$CUDACC" "$@") COMP_CWORD=$# COMPREPLY=()
  _cudacc "$CUDACC" "${!#}"
  echo "${COMPREPLY[*]}"
}

@test "cudacc(1) has every command and option" {
  render cudacc >page
  [ "$(commands | wc -l)" -ge 7 ]
  for command in $(commands); do
    grep -E "^ +$command( |$)" page >synopsis
    while read -r option; do
      grep -F -e "$option" synopsis
    done < <("$CUDACC" help "$command" | grep -oE '[[ ]--?[a-z][a-z-]*' | cut -c 2-)
  done
}

@test "cudacc.conf(5) and the configuration page have every key" {
  render cudacc.conf >page
  "$CUDACC" config --json | jq -r '.settings | keys[]' >keys
  [ -s keys ]
  while read -r key; do
    grep -E "^ +$key( |$)" page
    grep -F "| \`$key\` |" "$ROOT/docs/configuration.md"
  done <keys
}

@test "the settings shown in cudacc.conf are valid" {
  mkdir "$HOME/src"
  sed -n 's/^# \(.* = .*;\)$/\1/p' "$ROOT/etc/cudacc.conf" >all.conf
  CUDACC_CONFIG=all.conf run -0 "$CUDACC" config remote_read_only
  [ "$output" = true ]
}

@test "every link in the manual leads somewhere" {
  for page in "$ROOT"/*.md "$ROOT"/docs/*.md; do
    while read -r link; do
      ls -d "$(dirname "$page")/$link"
    done < <(grep -oP '\]\(\K[^):#]+(?=[)#])' "$page")
  done
}

@test "bash completes commands, their options and keys" {
  [ "$(bash_completions sta)" = stats ]
  [ "$(bash_completions help expl)" = explain ]
  [ "$(bash_completions stats --z)" = --zero ]
  [ "$(bash_completions config max)" = max_size ]
  [ "$(bash_completions bundle rep)" = replay ]
  [ "$(bash_completions -c sta)" = '' ]
}

@test "zsh completes commands, their options and keys" {
  cat >session.zsh <<'END'
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'fpath=($BUILD/share/zsh/site-functions $fpath); autoload compinit; compinit -u -D'
zpty -w shell 'note() { print -r -- $BUFFER >>completed; BUFFER= }; zle -N note; bindkey "^N" note'
zpty -w shell 'echo ready-$((1 + 1))'
zpty -r shell seen '*ready-2*'
for line in 'cudacc sta' 'cudacc stats --z' 'cudacc config max' 'cudacc bundle rep' \
  'cudacc -c sess'; do
  zpty -w -n shell "$line"$'\t\x0e'
done
zpty -w shell 'echo done-$((1 + 1))'
zpty -r shell seen '*done-2*'
END
  PATH=$BUILD/bin:$PATH TERM=xterm timeout 60 zsh -f session.zsh
  diff -b completed - <<'END'
cudacc stats
cudacc stats --zero
cudacc config max_size
cudacc bundle replay
cudacc -c session.zsh
END
}
