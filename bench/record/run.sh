#!/bin/bash
# What tbrecord costs a program, against uftrace and perf. Usage: run.sh BUILD-DIRECTORY
# Times are the best of ROUNDS interleaved runs, and cover the recorder and the program together.
set -euo pipefail

build=$(realpath "$1")
rounds=${ROUNDS:-5}
PATH=$build/bin:$PATH
mkdir -p "$build/bench/record"
cd "$build/bench/record"
trap 'rm -rf out' EXIT

declare -A cpu wall bytes

measure() { # KEY COMMAND...: keeps the least CPU and wall milliseconds, and the size of ./out
    local key=$1 TIMEFORMAT='%3R %3U %3S' elapsed user system
    shift
    rm -rf out
    { time "$@" >log 2>&1; } 2>timing || { cat log >&2; exit 1; }
    read -r elapsed user system < <(tr -d '.,' <timing)
    local used=$((10#$user + 10#$system))
    ((used < ${cpu[$key]:-999999999})) && cpu[$key]=$used
    ((10#$elapsed < ${wall[$key]:-999999999})) && wall[$key]=$((10#$elapsed))
    [ ! -e out ] || bytes[$key]=$(find out -type f -exec cat {} + | wc -c)
}

row() { # LABEL OURS THEIRS [TARGET]: three awk expressions
    awk "BEGIN { ours = $2; theirs = $3; target = ${4:-0}; ratio = theirs > 0 ? ours / theirs : 0
        verdict = !target ? \"\" : ours <= target * theirs ? \"met\" : \"MISSED\"
        printf \"  %-34s %10.2f %10.2f %7.2f  %s\n\", \"$1\", ours, theirs, ratio, verdict }"
}

heading() {
    printf '\n%-36s %10s %10s %7s\n' "$1" tbrecord "$2" ratio
}

calls() { # PROGRAM SIZE
    local program=("../$1-traced" "$2")
    cpu=() wall=()
    for ((round = 0; round < rounds; round++)); do
        measure plain "${program[@]}"
        measure theirs uftrace record --no-libcall --no-event -d out "${program[@]}"
        measure finalized tbrecord --calls -o out "${program[@]}"
        measure ours tbrecord --calls --no-finalize -o out "${program[@]}"
    done
    local events
    events=$(tbcheck --json out | jq .events)
    heading "--calls: $1, $((events / 1000000))M events" uftrace
    row "added CPU ns/event (target 1/3)" "(${cpu[ours]} - ${cpu[plain]}) * 1e6 / $events" \
        "(${cpu[theirs]} - ${cpu[plain]}) * 1e6 / $events" 1/3
    row "the same, with finalizing" "(${cpu[finalized]} - ${cpu[plain]}) * 1e6 / $events" \
        "(${cpu[theirs]} - ${cpu[plain]}) * 1e6 / $events" 1/3
    row "added wall ns/event (target 1/3)" "(${wall[ours]} - ${wall[plain]}) * 1e6 / $events" \
        "(${wall[theirs]} - ${wall[plain]}) * 1e6 / $events" 1/3
    row "bytes/event" "${bytes[ours]} / $events" "${bytes[theirs]} / $events"
}

# perf.data holds no names, so sizes and costs are compared before finalizing, and also shown after.
sampling() { # PROGRAM SIZE FREQUENCY [ROUNDS]
    local program=("../$1-sampled" "$2") perf=(perf record -N -g -e cpu-clock -F "$3" -o out)
    local ours theirs
    cpu=() wall=()
    for ((round = 0; round < ${4:-$rounds}; round++)); do
        measure plain "${program[@]}"
        measure theirs "${perf[@]}" "${program[@]}"
        measure ours tbrecord -F "$3" --no-finalize -o out "${program[@]}"
    done
    ours=$(tbcheck --json out | jq .events)
    tbfinalize --quiet out 2>log
    bytes[finalized]=$(cat out/* | wc -c)
    measure compressed "${perf[@]}" -z "${program[@]}"
    theirs=$(perf script -i out -G -F tid | wc -l)
    heading "sampling: $1, $3 Hz, $ours samples" perf
    row "CPU ms, ${cpu[plain]} alone (target 1)" "${cpu[ours]}" "${cpu[theirs]}" 1
    row "wall ms, ${wall[plain]} alone (target 1)" "${wall[ours]}" "${wall[theirs]}" 1
    row "bytes/sample, to -z (target 1/2)" "${bytes[ours]} / $ours" \
        "${bytes[compressed]} / $theirs" 1/2
    row "the same, with names and lines" "${bytes[finalized]} / $ours" \
        "${bytes[compressed]} / $theirs"
}

if [ "${ONLY:-calls}" = calls ]; then
    calls script 20
    calls images 20
    calls documents 20
    calls routes 20
fi
if [ "${ONLY:-sampling}" = sampling ]; then
    # Runs of a second or two, in which fixed costs show, and of over ten seconds.
    sampling script 900 999
    sampling script 5000 999 1
    sampling images 200 999
    sampling images 1900 999 1
    sampling documents 5000 999
    sampling routes 3000 999
    sampling script 900 4000
    sampling images 200 4000
fi
