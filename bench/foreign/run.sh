#!/bin/bash
# Times tbcheck, tbrepair and tbconvert on Chrome JSON and OTF2, beside jq and otf2-print.
# usage: run.sh BUILD [EVENTS]. Each figure is the best of three runs, in user + system seconds.
set -euo pipefail
PATH=$(realpath "$1")/bin:$(realpath "$1")/bench:$PATH
events=${2:-1000000}
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Prints a row; the first of each table is the peer that the later ones are held against.
measure() {
    local label=$1 best
    shift
    best=$(for _ in 1 2 3; do
        rm -rf out
        /usr/bin/time -o usage -f '%U %S %M' "$@" >/dev/null 2>errors || { cat errors >&2; exit 1; }
        awk '{ print $1 + $2, $3 }' usage
    done | sort -g | sed -n 1p)
    peer=${peer:-${best% *}}
    awk -v label="$label" -v peer="$peer" '{
        printf "  %-22s %7.2f s %6.0f MiB %7.1fx\n", label, $1, $2 / 1024, peer / ($1 < 0.01 ? 0.01 : $1)
    }' <<<"$best"
}

measure_tools() {
    measure tbcheck tbcheck "$1"
    measure 'tbrepair -o' tbrepair "$1" -o out
    measure tbconvert tbconvert "$1" -o out
    unset peer
}

awk -v events="$events" -f "$here/write_json.awk" >trace.json
echo "Chrome JSON: $events events, $(du -h trace.json | cut -f1)"
measure 'jq empty' jq empty trace.json
measure_tools trace.json

write_otf2 otf2 16 $((events * 20 / 16 / 12))
echo "OTF2: $((events * 20)) events on 16 ranks, $(du -sh otf2 | cut -f1)"
measure 'otf2-print --silent' otf2-print --silent otf2/traces.otf2
measure_tools otf2
