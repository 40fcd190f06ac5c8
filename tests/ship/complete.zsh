# complete.zsh PREFIX LINE...: each LINE as an interactive zsh leaves it after one tab.
zmodload zsh/zpty
cat >setup.zsh <<END
fpath=(${(q)1}/share/zsh/site-functions \$fpath)
autoload compinit && compinit -u -D
tell() { print -r -- "\$BUFFER" >>completed; BUFFER= }
zle -N tell && bindkey -e && bindkey '^T' tell
PROMPT=ready\$((40 + 2))
END
shift
TERM=dumb zpty shell zsh -f -i
zpty -w shell 'source ./setup.zsh'
zpty -r shell seen '*ready42*'
for line; do zpty -w -n shell "$line"$'\t\x14'; done
zpty -w shell exit
zpty -r shell >/dev/null
cat completed
