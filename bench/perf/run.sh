#!/bin/bash
# tbcheck against perf report --stats, and the cost of repair and import, on real recordings.
# Usage: run.sh FAULTS_PROGRAM, with the tools on PATH. SAMPLES sets the size.
set -eu
TIMEFORMAT='%3U %3S'
samples=${SAMPLES:-3000000}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cp "$1" "$work/faults"
cd "$work"

# Prints the least processor seconds of three runs, and the most MiB.
measure() {
    for _ in 1 2 3; do
        rm -rf out
        { time /usr/bin/time -f %M -o memory "$@" >/dev/null 2>&1; } 2>seconds
        echo "$(<seconds) $(tail -1 memory)"
    done | awk '{ t = $1 + $2; if (NR == 1 || t < least) least = t; if ($3 > most) most = $3 }
                END { print least, most / 1024 }'
}

compare() {
    count=$1
    shift
    rm -rf in
    perf record -q -N -e page-faults:u -c 1 "$@" -o in ./faults "$count"
    events=$(tbcheck --json in | jq .events)
    echo "$(measure perf report --stats -i in) $(measure tbcheck in) $(measure tbrepair in -o out)" \
        "$(measure tbconvert in -o out)" >figures
    awk -v form="$*" -v n="$events" '{
        met = $1 / $3 >= 2 && $4 <= 256 && $6 <= 256 && $8 <= 256
        printf "%-24s %8d %7.0f %7.0f %6.1fx %7.0f %7.0f %5.0f  %s\n", form, n, $1 * 1e9 / n,
            $3 * 1e9 / n, $1 / $3, $5 * 1e9 / n, $7 * 1e9 / n, $8, met ? "met" : "MISSED"
    }' figures
}

echo "perf.data: processor ns a sample. Target: tbcheck at least 2x perf report --stats, in 256 MiB."
printf '%-24s %8s %7s %7s %7s %7s %7s %5s\n' form samples perf tbcheck ratio repair import MiB
compare "$samples" -g
compare "$samples" -g -z
compare "$samples" -g --threads
compare $((samples / 40)) --call-graph dwarf -m 32M
