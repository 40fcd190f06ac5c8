#!/bin/bash
# Usage: run.sh BUILD_DIRECTORY [KEYS]
# Times tbconvert beside uftrace's own exports, each on its own recording of one program.
# A figure is the least CPU time (user and system) of three runs, for each event of the recording.
set -euo pipefail
built=$(realpath "$1")
keys=${2:-80000}
PATH=$built/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

tbrecord --calls -o result -- "$built/bench/convert-workload" "$keys" >/dev/null 2>&1
uftrace record --no-libcall --no-event -d recording "$built/bench/convert-workload" "$keys" >/dev/null
events=$(tbcheck --json result | jq .events)

measure() { # label, then a command that writes out*
    for _ in 1 2 3; do
        rm -rf out*
        /usr/bin/time -f '%U %S %e %M' bash -c "$2" 2>&1 | tail -1
    done >times
    awk -v label="$1" -v events="$events" -v bytes="$(du -cb out* | tail -1 | cut -f1)" '
        NF != 4 { print label ": " $0; exit 1 }
        NR == 1 || $1 + $2 < cpu { cpu = $1 + $2; wall = $3; memory = $4 }
        END { printf "%-34s %8.1f %8.2f %8.2f %8.1f\n", label, cpu * 1e9 / events, wall, bytes / events, memory / 1024 }' times
}

echo "$events events"
printf '%-34s %8s %8s %8s %8s\n' '' ns/event 'wall s' B/event 'peak MiB'
measure 'tbconvert: Chrome JSON' 'tbconvert result -o out.json'
measure '  uftrace dump --chrome' 'uftrace dump -d recording --chrome >out'
measure 'tbconvert: Perfetto' 'tbconvert result -o out.pftrace'
measure 'tbconvert: pprof' 'tbconvert result -o out.pb.gz'
measure '  uftrace dump --flame-graph' 'uftrace dump -d recording --flame-graph >out'
measure 'tbconvert: OTF2' 'tbconvert result -o out.otf2'
tbconvert result -o kept.otf2
measure '  otf2-print --silent, reading it' 'otf2-print --silent kept.otf2 >out'
measure 'tbconvert: slice of all events' 'tbconvert result --from 1ns -o out'
measure 'tbconvert: merge of clean files' 'tbconvert result -o out'
measure 'tbconvert: spans over 10 us, JSON' 'tbconvert result --min-duration 10us -o out.json'
measure '  uftrace dump --chrome -t 10us' 'uftrace dump -d recording --chrome -t 10us >out'
measure 'tbconvert: 1 ms window, JSON' 'tbconvert result --from 100ms --to 101ms -o out.json'
measure '  uftrace dump --chrome -r' 'uftrace dump -d recording --chrome -r 100ms~101ms >out'
