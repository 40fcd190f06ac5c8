# complete.bash PREFIX LINE: the words that bash offers at the end of LINE.
XDG_DATA_DIRS=$1/share
. /usr/share/bash-completion/bash_completion
COMP_LINE=$2 COMP_POINT=${#2}
read -ra COMP_WORDS <<<"${2//=/ = }"
[[ $2 == *' ' ]] && COMP_WORDS+=('')
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
__load_completion "${COMP_WORDS[0]}"
compopt() { :; } # it works only under readline
"_${COMP_WORDS[0]}"
printf '%s\n' "${COMPREPLY[@]}" | LC_ALL=C sort -u
