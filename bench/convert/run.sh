#!/bin/bash
# Usage: run.sh BUILD_DIRECTORY [KEYS]
# Times tbconvert beside uftrace's own exports, each on its own recording of one program. uftrace
# gives Perfetto its traces as Chrome JSON. It writes no OTF2 and no slice, so the baseline for
# those is libotf2 copying the same events.
source "$(dirname "$0")/../report/common.sh"
keys=${2:-80000}
enter_scratch

tbrecord --calls -o result -- convert-workload "$keys" >/dev/null 2>&1
uftrace record --no-libcall --no-event -d recording "$build/bench/convert-workload" "$keys" >/dev/null
tbconvert result -o kept.otf2
events=$(events_in result)
dump='uftrace dump -d recording'

race json 'tbconvert result -o out.json' chrome "$dump --chrome >out" \
    perfetto 'tbconvert result -o out.pftrace' \
    pprof 'tbconvert result -o out.pb.gz' flames "$dump --flame-graph >out" \
    otf2 'tbconvert result -o out.otf2' copy 'copy_otf2 kept.otf2 out' \
    merge 'tbconvert result -o out' \
    long 'tbconvert result --min-duration 10us -o out.json' their_long "$dump --chrome -t 10us >out" \
    report 'tbreport --functions --min-duration 10us result' \
    their_report 'uftrace report --no-pager -d recording -t 10us' \
    window 'tbconvert result --from 100ms --to 101ms -o out.json' \
    their_window "$dump --chrome -r 100ms~101ms >out" \
    slice 'tbconvert result --from 1ns -o out'

heading "$events events" event "$events"
require "the OTF2 export has every event" test "$(<copy.out)" = "$events"
require "so has the slice" test "$(events_in out)" -ge "$events"
compare json 'Chrome JSON' chrome 'uftrace dump --chrome'
compare perfetto Perfetto chrome 'uftrace dump --chrome'
compare pprof pprof flames 'uftrace dump --flame-graph'
compare otf2 OTF2 copy 'libotf2 copying them'
compare slice 'a slice of all events' copy 'libotf2 copying them'
compare merge 'a merge of clean files' copy 'libotf2 copying them'
compare long 'spans over 10 us, JSON' their_long 'uftrace dump --chrome -t 10us'
compare report 'spans over 10 us, tbreport' their_report 'uftrace report -t 10us'
compare window 'a 1 ms window, JSON' their_window 'uftrace dump --chrome -r'
