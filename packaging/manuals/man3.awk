# The library's man page, from tracebook.h. Follows roff.awk.
# A comment in the margin becomes prose, and the declarations stand as they are.

function leave_code() {
    if (in_code) print ".EE\n.RE"
    in_code = 0
}

# A comment that ends a declaration gets lines of its own, so that the page fits a terminal.
function print_code(line,    at, remark, indent) {
    if (!in_code++) print ".PP\n.RS 2\n.EX"
    if (!(at = index(line, "/*"))) {
        print roff(line)
        return
    }
    remark = substr(line, at + 3)
    sub(/ \*\/$/, "", remark)
    line = substr(line, 1, at - 1)
    match(line, /^ */)
    indent = RLENGTH + 4
    sub(/ +$/, "", line)
    if (line) print roff(line)
    else indent -= 4
    printf ".in +%dn\n.fi\n/* %s */\n.nf\n.in\n", indent, roff(remark)
}

NR == 1 {
    print_title("tracebook", 3, "write, read, check and repair crash-safe traces")
    print ".SH SYNOPSIS\n.EX\n#include <tracebook.h>\n.PP"
    print roff("cc app.c $(pkg-config --cflags --libs tracebook)") "\n.EE\n.SH DESCRIPTION"
}

/^\/\* ---- / {
    leave_code()
    gsub(/^\/\* -+ | -+ \*\/$/, "")
    print ".SH " toupper($0)
    in_parts = 1
    next
}

/^(\/| )\*/ {
    leave_code()
    if (/^\// || NF == 1) print ".PP"
    sub(/ \*\/$/, "")
    sub(/^.\* */, "")
    if (sub(/^- /, "")) print ".IP \\(bu 2"
    if (NF) print roff($0)
    next
}

/^#pragma .* pop/ { exit }
!NF { leave_code() }
NF && in_parts { print_code($0) }

END {
    leave_code()
    print ".SH SEE ALSO"
    print_tools_but("")
    print ".BR pkg\\-config (1)"
}
