#!/bin/bash
# Check, report and slice on very large results, in limited memory. It needs about 9 GB of disk.
# EVENTS sets the size of the largest; ONLY picks one of: events files sparse mpi.
source "$(dirname "$0")/../report/common.sh"
events=${EVENTS:-10000000000}
enter_scratch

# The tools' default budget of 256 MiB, and 64 MiB of address space for their code and libraries.
limited=(bash -c 'ulimit -v 327680 -n 256 && exec "$@"' limited)

make_result() { # NAME FILES EVENTS [kill]: NAME.truth gets the counts of events and calls
    { scale-generate "$@" >"$1.truth" || [ "${4:-}" = kill ]; } 2>errors || { cat errors >&2; exit 1; }
}

has_all() { # NAME
    local count calls
    read -r count calls <"$1.truth"
    jq -e ".events == $count and .lost_events == 0" "$1-check.out" >/dev/null &&
        jq -e ".summary.events == $count and ([.functions[].calls] | add) == $calls" \
            "$1-report.out" >/dev/null
}

slice_agrees() { # NAME WINDOW...
    local rows='[.functions[] | del(.cut)] | select(length > 0)'
    cmp <(tbreport --json "${@:2}" "$1" | jq -e "$rows") <(tbreport --json slice | jq "$rows" || echo)
}

run_tools() { # NAME WINDOW...
    measure "$1-check" "${limited[@]}" tbcheck --json "$1"
    measure "$1-report" "${limited[@]}" tbreport --json "$1"
    rm -rf slice
    measure "$1-slice" "${limited[@]}" tbconvert "$@" -o slice
}

show_tools() { # NAME WINDOW...
    echo "$(cut -d ' ' -f 1 "$1.truth") events; files: $(ls "$1" | wc -l); bytes: $(du -sb "$1" | cut -f 1)"
    for tool in check report slice; do show "$1-$tool" $tool; done
    require "check and report count all that was written" has_all "$1"
    require "the slice has the profile of its window" slice_agrees "$@"
}

# Events are 27.5 ns apart on average. This sets `window` to so many nanoseconds from the middle.
middle() { # EVENTS NANOSECONDS
    window=(--from $(($1 * 55 / 4))ns --to $(($1 * 55 / 4 + $2))ns)
}

time_windows() { # STATE
    for ((round = 0; round < 20; round++)); do
        for size in 1 100; do
            middle $((events / size)) 1000000
            measure "$1-window-$size" "${limited[@]}" tbreport --json "${window[@]}" "part$size"
            rm -rf slice
            measure "$1-cut-$size" "${limited[@]}" tbconvert "${window[@]}" "part$size" -o slice
        done
    done
    echo "A window of 1 ms, $1: $(jq .summary.events "$1-window-1.out") events"
    for job in window:report cut:slice; do
        local large=$1-${job%:*}-1 small=$1-${job%:*}-100
        show "$large" "${job#*:}"
        show "$small" "the same on a hundredth the size"
        target "times the time" "${wall[$large]} / ${wall[$small]}" "<= 2"
        target "times the CPU time" "${cpu[$large]} / ${cpu[$small]}" "<= 2"
    done
}

many_events() {
    for size in 100 10 1; do make_result "part$size" 1 $((events / size)) kill; done
    time_windows killed
    for size in 100 10 1; do tbrepair "part$size" >errors || [ $? = 1 ]; done
    time_windows closed
    for ((round = 0; round < ${ROUNDS:-2}; round++)); do
        for size in 10 1; do
            middle $((events / size)) $((events / size / 4))
            run_tools "part$size" "${window[@]}"
            ((round)) || show_tools "part$size" "${window[@]}"
        done
    done
    target "GiB in one file" "$(stat -c %s part1/*.tb) / 2 ^ 30" "> 4"
    echo "Ten times the events, and a slice ten times as long"
    for tool in check report slice; do
        target "$tool: times the time" "${wall[part1-$tool]} / ${wall[part10-$tool]}" "<= 11"
        target "$tool: times the CPU time" "${cpu[part1-$tool]} / ${cpu[part10-$tool]}" "<= 11"
        target "$tool: more MiB" "${peak[part1-$tool]} - ${peak[part10-$tool]}" "<= 2"
    done
    rm -r part*/
}

many_files() {
    make_result ranks 10000 20000
    middle 20000 10000
    run_tools ranks "${window[@]}"
    show_tools ranks "${window[@]}"
    rm -r ranks
}

# A crash can leave a file longer than what reached the disk. Repair appends the events of the
# journal, the index and the footer after those zeros.
far_offsets() {
    make_result sparse 1 10000000 kill
    truncate -s 210G sparse/*.tb
    measure sparse-repair bash -c '"$@"; [ $? = 1 ]' repair "${limited[@]}" tbrepair sparse
    window=(--from 270ms)
    run_tools sparse "${window[@]}"
    show_tools sparse "${window[@]}"
    show sparse-repair repair
    target "event frames past 200 GB" "$(tbdump --json --frames sparse |
        jq -s 'map(select(.section == "events" and (.offset | tonumber) > 200e9)) | length')" "> 0"
    rm -r sparse
}

on_ranks() {
    local mpirun=(mpirun --oversubscribe)
    ((EUID)) || mpirun+=(--allow-run-as-root)
    make_result shared 16 $((events / 64))
    echo "tbmpi: $(cut -d ' ' -f 1 shared.truth) events in 16 files"
    for job in check "report --jobs 1"; do
        tb$job --json shared >alone.out
        measure four "${mpirun[@]}" -n 4 tbmpi $job --json shared
        require "$job on four ranks prints what one machine does" cmp alone.out four.out
        for ((round = 0; round < ${ROUNDS:-2}; round++)); do
            for n in 1 2; do measure "${job%% *}-$n" "${mpirun[@]}" -n $n tbmpi $job shared; done
        done
        show "${job%% *}-1" "one rank"
        show "${job%% *}-2" "two ranks"
        target "times faster" "${wall[${job%% *}-1]} / ${wall[${job%% *}-2]}" ">= 1.7"
    done
    rm -r shared
}

[ "${ONLY:-events}" != events ] || many_events
[ "${ONLY:-files}" != files ] || many_files
[ "${ONLY:-sparse}" != sparse ] || far_offsets
[ "${ONLY:-mpi}" != mpi ] || on_ranks
exit $missed
