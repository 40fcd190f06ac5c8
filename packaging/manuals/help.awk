# Reads a tool's --help, printed without line wrapping, into tables. The END rule of the script
# given after this one prints them.
#
#   tool, description, usage[1..usages], trailer[1..trailers]
#   for i in 1..options: short[i], long[i], argument[i], optional[i], text[i], heading[i]
#   commands: the words that may come first, with spaces between
#   runs_command: whether a command line follows the options
#   delegates: whether each of `commands` takes the options of the tool of that name

function read_usage(line) {
    sub(/^(Usage|  or): +/, "", line)
    tool = substr(line, 1, index(line, " ") - 1)
    usage[++usages] = line = substr(line, length(tool) + 2)
    if (line ~ /COMMAND/) runs_command = 1
    if (!match(line, /[a-z]+(\|[a-z]+)+/)) return
    commands = substr(line, RSTART, RLENGTH)
    delegates = substr(line, RSTART) ~ /OPTION/
    gsub(/\|/, " ", commands)
}

function read_option(line) {
    options++
    sub(/^ +/, "", line)
    if (line ~ /^-[^-]/) short[options] = substr(line, 1, 2)
    match(line, /--[a-z0-9-]+/)
    long[options] = substr(line, RSTART, RLENGTH)
    line = substr(line, RSTART + RLENGTH)
    optional[options] = line ~ /^\[/
    match(line, /^[^ ]*/)
    argument[options] = substr(line, 1, RLENGTH)
    text[options] = substr(line, RLENGTH + 1)
    gsub(/[]=[]/, "", argument[options])
    sub(/^ +/, "", text[options])
}

function takes_directory(i) { return argument[i] == "DIR" }
function takes_path(i) { return argument[i] ~ /^(FILE|OUT|PATH)$/ }

# The values of an option whose text ends with a list of three or more.
function choices(i,    list) {
    if (!match(text[i], /[a-z]+, [a-z]+((,| or) [a-z]+)+$/)) return ""
    list = substr(text[i], RSTART)
    gsub(/,| or/, "", list)
    return list
}

past_options { if (NF || trailers) trailer[++trailers] = $0; next }
/^(Usage|  or): / { read_usage($0); next }
/^(  -.,|     ) --/ { read_option($0); past_options = long[options] == "--version"; next }
/^ [^ ]/ { heading[options + 1] = substr($0, 2); next }
NF && options { sub(/^ +/, ""); text[options] = text[options] (text[options] ? " " : "") $0; next }
NF { description = description (description ? " " : "") $0 }

END {
    if (!past_options) {
        print "help.awk: the input is not the whole --help of a tool" >"/dev/stderr"
        exit 1
    }
}
