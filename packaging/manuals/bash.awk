# A tool's completion for bash-completion. Follows help.awk.

function offer(words) { return "COMPREPLY=($(compgen -W '" words "' -- \"$cur\"))" }

function value_action(i) {
    if (takes_directory(i)) return "_filedir -d; "
    if (takes_path(i)) return "_filedir; "
    return choices(i) ? offer(choices(i)) "; " : ""
}

END {
    print "_" tool "() {"
    print "    local cur prev words cword split i"
    print "    _init_completion -s || return"
    if (runs_command) {
        print "    for ((i = 1; i < COMP_CWORD; i++)); do"
        print "        [[ ${COMP_WORDS[i]} == -- ]] && { _command_offset $((i + 1)); return; }"
        print "    done"
    }
    if (delegates) {
        print "    if ((cword > 1)) && [[ ' " commands " ' == *\" ${words[1]} \"* ]]; then"
        print "        __load_completion \"tb${words[1]}\" && \"_tb${words[1]}\""
        print "        return"
        print "    fi"
    }
    print "    case $prev in"
    for (i = 1; i <= options; i++) {
        names = names " " long[i]
        if (!argument[i] || optional[i]) continue
        print "    " (short[i] ? short[i] " | " : "") long[i] ") " value_action(i) "return ;;"
    }
    print "    esac"
    print "    [[ $cur == -* ]] && { " offer(substr(names, 2)) "; return; }"
    if (commands) print "    ((cword == 1)) && " offer(commands)
    if (!delegates) print "    _filedir"
    print "}"
    print "complete -F _" tool " " tool
}
