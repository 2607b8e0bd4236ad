#compdef cudacc
# Completion for cudacc. Commands, options and keys come from cudacc's own help.

local program=${~words[1]}
local -a subcommands choices
subcommands=(${(f)"$($program help | sed -n '/^Commands/,/^$/s/^  \([a-z-]*\)  */\1:/p')"})

if ((CURRENT == 2)); then
  _describe -t commands command subcommands || _files
elif [[ $words[2] == help ]]; then
  _describe -t commands command subcommands
elif [[ $PREFIX == -* ]] && ((${subcommands[(I)${(b)words[2]}:*]})); then
  choices=($($program help $words[2] | grep -oE '[[ ]--?[a-z][a-z-]*' | cut -c 2-))
  compadd -a choices
elif [[ $words[2] == config ]]; then
  choices=($($program config 2>/dev/null | awk 'NF == 0 { exit } NR > 1 { print $1 }'))
  compadd -a choices
elif ((CURRENT == 3 && ${subcommands[(I)${(b)words[2]}:*]})); then
  choices=($($program help $words[2] | sed -n "s/.*cudacc $words[2] \([a-z]*\).*/\1/p"))
  compadd -a choices || _files
else
  _files
fi
