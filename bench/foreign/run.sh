#!/bin/bash
# Usage: run.sh BUILD_DIRECTORY [EVENTS]
# Times tbcheck, tbrepair and tbconvert on Chrome JSON and OTF2. No peer repairs or imports these.
# The baselines are jq parsing the JSON and writing nothing, and libotf2 copying the archive.
source "$(dirname "$0")/../report/common.sh"
size=${2:-1000000}
enter_scratch

race_tools() { # TITLE INPUT, then the peers as for race
    race "${@:3}" check "tbcheck $2" repair "tbrepair $2 -o out" import "tbconvert $2 -o out"
    events=$(events_in "$2")
    heading "$1: $events events, $(du -sh "$2" | cut -f1)" event "$events"
    require "the import has every event" test "$(events_in out)" = "$events"
}

awk -v events="$size" -f "$top/bench/foreign/write_json.awk" >trace.json
race_tools 'Chrome JSON' trace.json jq 'jq empty trace.json'
compare check tbcheck jq 'jq empty'
compare repair 'tbrepair -o' jq 'jq empty'
compare import import jq 'jq empty'

write_otf2 otf2 16 $((size * 20 / 16 / 12))
race_tools 'OTF2 on 16 ranks' otf2 print 'otf2-print --silent otf2/traces.otf2' \
    copy 'copy_otf2 otf2/traces.otf2 out'
compare check tbcheck print 'otf2-print --silent'
compare repair 'tbrepair -o' copy 'libotf2 copying it'
compare import import copy 'libotf2 copying it'
