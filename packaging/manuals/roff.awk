# What the scripts that print man pages share. They are given `version`, and `tools` with spaces
# between the names.

function roff(line) {
    gsub(/\\/, "&e", line)
    gsub(/-/, "\\-", line)
    gsub(/'/, "\\(aq", line)
    gsub(/`/, "\\(ga", line)
    gsub(/~/, "\\(ti", line)
    gsub(/\^/, "\\(ha", line)
    return (line ~ /^\./ ? "\\&" : "") line
}

function print_title(name, section, summary) {
    print ".nr HY 0"
    printf ".TH %s %d \"\" \"Tracebook %s\" \"Tracebook\"\n", toupper(name), section, version
    print ".ad l\n.SH NAME\n" name " \\- " roff(summary)
}

function print_tools_but(name,    names, count, i) {
    count = split(tools, names, " ")
    for (i = 1; i <= count; i++)
        if (names[i] != name) print ".BR " names[i] " (1),"
}
