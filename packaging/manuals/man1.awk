# A tool's man page. Follows help.awk and roff.awk.

function first_clause(sentence) {
    sub(/([:;]|\.$|\. |, so ).*/, "", sentence)
    return tolower(substr(sentence, 1, 1)) substr(sentence, 2)
}

function print_option(i,    line) {
    if (heading[i]) print ".SS " roff(heading[i])
    else if (long[i] == "--help") print ".SS Help:"
    line = (short[i] ? "\\fB" roff(short[i]) "\\fR, " : "") "\\fB" roff(long[i]) "\\fR"
    if (argument[i]) line = line (optional[i] ? "[" : "") "=\\fI" roff(argument[i]) "\\fR"
    print ".TP\n" line (optional[i] ? "]" : "") "\n" roff(text[i])
}

# Indented lines keep their layout. A line that ends with a colon heads them.
function print_trailer(    i, line, section, wanted, verbatim) {
    for (i = 1; i <= trailers; i++) {
        line = trailer[i]
        if (line ~ /^  /) {
            print (verbatim++ ? "" : ".EX\n") roff(substr(line, 3))
            continue
        }
        if (verbatim) print ".EE"
        verbatim = 0
        if (line == "") continue
        if (sub(/:$/, "", line)) {
            print ".SH " roff(section = toupper(line))
            continue
        }
        wanted = tolower(line) ~ /exit status/ ? "EXIT STATUS" : "NOTES"
        print (wanted == section ? ".PP" : ".SH " wanted) "\n" roff(line)
        section = wanted
    }
    if (verbatim) print ".EE"
}

END {
    print_title(tool, 1, first_clause(description))
    print ".SH SYNOPSIS"
    for (i = 1; i <= usages; i++) print (i > 1 ? ".br\n" : "") ".B " tool "\n" roff(usage[i])
    print ".SH DESCRIPTION\n" roff(description) "\n.SH OPTIONS"
    for (i = 1; i <= options; i++) print_option(i)
    print_trailer()
    print ".SH SEE ALSO"
    print_tools_but(tool)
    print ".BR tracebook (3)"
}
