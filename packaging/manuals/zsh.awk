# A tool's completion for zsh. Follows help.awk.

function quoted(line) {
    gsub(/[]:[]/, "\\\\&", line)
    gsub(/'/, "'\"'\"'", line)
    return line
}

function value_action(i) {
    if (takes_directory(i)) return "_files -/"
    if (takes_path(i)) return "_files"
    return choices(i) ? "(" choices(i) ")" : " "
}

# `joint` tells how a value is attached to this spelling of the option.
function print_spec(i, name, joint,    value) {
    if (argument[i]) value = (optional[i] ? "::" : ":") argument[i] ":" value_action(i)
    printf "    '%s%s%s[%s]%s' \\\n", text[i] ~ /repeat/ ? "*" : "", name, value ? joint : "",
        quoted(text[i]), value
}

END {
    print "#compdef " tool
    if (delegates) {
        print "if ((CURRENT > 2)) && [[ ' " commands " ' == *\" $words[2] \"* ]]; then"
        print "    words=(tb$words[2] \"${(@)words[3,-1]}\") && ((CURRENT--))"
        print "    _normal\n    return\nfi"
    }
    print "_arguments -s -S \\"
    for (i = 1; i <= options; i++) {
        if (short[i]) print_spec(i, short[i], optional[i] ? "-" : "+")
        print_spec(i, long[i], optional[i] ? "=-" : "=")
    }
    if (delegates) print "    ':job:(" commands ")'"
    else if (!runs_command) print "    '*:path:_files'"
    else {
        print "    '(-)*::command:{((CURRENT == 1)) && compadd " commands "; _normal"
        print "        [[ \" " commands " \" != *\" $words[1] \"* ]] || _files -/}'"
    }
}
