# From the output of otf2-print: "NAME CALLS SELF TOTAL" for each region, with recursion counted
# once. Fails if the enters and leaves of a location do not pair.
$1 == "ENTER" || $1 == "LEAVE" {
    name = $0
    sub(/^[^"]*"/, "", name)
    sub(/" <[0-9]+>$/, "", name)
    where = $2
    if (depth[where]) self[open[where, depth[where]]] += $3 - last[where]
    last[where] = $3
}
$1 == "ENTER" {
    open[where, ++depth[where]] = name
    calls[name]++
    if (!active[where, name]++) since[where, name] = $3
}
$1 == "LEAVE" {
    if (open[where, depth[where]--] != name) unpaired = 1
    if (!--active[where, name]) total[name] += $3 - since[where, name]
}
/"cut_start" <[0-9]+>; STRING; "gap"/ { calls[name]-- }
END {
    for (where in depth) if (depth[where]) unpaired = 1
    for (name in calls) printf "%s %d %.0f %.0f\n", name, calls[name], self[name], total[name]
    exit unpaired
}
