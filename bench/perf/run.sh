#!/bin/bash
# Usage: run.sh BUILD_DIRECTORY. SAMPLES sets the size.
# Times tbcheck, tbrepair and tbconvert on real recordings. perf has no repair and no import. The
# baseline for a repair is perf inject, which rewrites a recording. An import unwinds and binds every
# frame, as perf report does; perf's flat report, which looks only at leaves, is shown as well.
source "$(dirname "$0")/../report/common.sh"
samples=${SAMPLES:-3000000}
enter_scratch
cp "$build/bench/faults" .

against_perf() { # SAMPLES OPTIONS...
    rm -rf in
    perf record -q -N -e page-faults:u -c 1 "${@:2}" -o in ./faults "$1"
    events=$(events_in in)
    local rewrite='perf inject -i in -o out' rewriter='perf inject'
    # perf inject takes no directory, and passes compressed records on unread.
    [[ "$*" != *--threads* && "$*" != *-z* ]] ||
        rewrite='perf report --stats -i in' rewriter='perf report --stats, only reading'
    race stats 'perf report --stats -i in' rewrite "$rewrite" \
        frames 'perf report --stdio -g none -i in' \
        flat 'perf report --stdio --no-children -g none -i in' \
        check 'tbcheck in' repair 'tbrepair in -o out' import 'tbconvert in -o out'
    heading "perf record ${*:2}: $events samples" sample "$events"
    require "the import has every sample" test "$(events_in out)" -ge "$events"
    compare check tbcheck stats 'perf report --stats'
    compare repair 'tbrepair -o' rewrite "$rewriter"
    compare import import frames 'perf report -g none'
    compare import import flat 'perf report --no-children -g none'
}

against_perf "$samples" -g
against_perf "$samples" -g -z
against_perf "$samples" -g --threads
against_perf $((samples / 40)) --call-graph dwarf -m 32M
