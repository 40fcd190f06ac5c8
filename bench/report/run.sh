#!/bin/bash
# tbreport against uftrace report and perf report. Each peer records a JavaScript engine once, and
# its recording is imported, so that both tools report on the very same run.
source "$(dirname "$0")/common.sh"
rounds=${ROUNDS:-5}
enter_scratch

compile() { # NAME FLAGS...
    local program=$build/bench/report-$1 source=$top/bench/workloads/script.c
    mkdir -p "$build/bench"
    [ "$program" -nt "$source" ] ||
        cc -O2 -g "${@:2}" -I/usr/share/duktape "$source" /usr/share/duktape/duktape.c -lm -o "$program"
}

# uftrace prints times to three decimals of their unit, and cuts off the rest.
same_calls() {
    tbreport --json calls | jq -r '.functions[] | "\(.total_ns) \(.self_ns) \(.calls) \(.function)"' |
        awk 'function near(exact, printed, unit,    step) {
                 step = unit == "s" ? 1e6 : unit == "ms" ? 1e3 : 1
                 return (exact - printed * step * 1e3) ^ 2 <= step ^ 2 + 1e-3
             }
             NR == FNR { total[$4] = $1; self[$4] = $2; calls[$4] = $3; left++; next }
             $5 ~ /^[0-9]+$/ {
                 left--
                 if (calls[$6] != $5 || !near(total[$6], $1, $2) || !near(self[$6], $3, $4)) {
                     print "differs:", $0, total[$6], self[$6], calls[$6]
                     wrong = 1
                 }
             }
             END { exit wrong || left }' - theirs.out
}

against_uftrace() {
    compile traced -finstrument-functions
    uftrace record --no-libcall --no-event -d uftrace.data report-traced 4
    uftrace dump --chrome -d uftrace.data >calls.json
    tbconvert calls.json -o calls 2>errors && rm calls.json
    for ((round = 0; round < rounds; round++)); do
        measure theirs uftrace report --no-pager -d uftrace.data
        measure ours tbreport --functions calls
        measure single tbreport --functions --jobs 1 calls
    done
    echo "Calls: $(tbreport --json calls | jq .summary.events) events"
    require "every function has the same calls, self and total time" same_calls
    show theirs "uftrace report"
    show ours "tbreport --functions"
    show single "the same on one thread"
    target "times faster" "${wall[theirs]} / ${wall[ours]}" ">= 10"
    target "times less CPU time" "${cpu[theirs]} / ${cpu[ours]}" ">= 10"
}

# The tools differ in how they name a function that has several names, so only the program's own
# are compared, and the number of all samples.
same_samples() {
    perf report --stdio -i perf.data --no-children -g none -F sample,dso,sym 2>errors |
        awk '$1 ~ /^[0-9]+$/ { all += $1; if ($2 == "report-sampled" && $4 ~ /^duk/) { sub(/\..*/, "", $4); n[$4] += $1 } }
             END { for (f in n) print f, n[f]; print "all", all }' | sort >expected
    tbreport --json --no-inline samples | jq -r '.functions[] | "\(.self_samples) \(.function)"' |
        awk '$1 { all += $1; if ($2 ~ /^duk/) { sub(/\..*/, "", $2); n[$2] += $1 } }
             END { for (f in n) print f, n[f]; print "all", all }' | sort | diff expected -
}

against_perf() {
    compile sampled -fno-omit-frame-pointer
    perf record -q -N -g -e cpu-clock:u -F 10000 -o perf.data report-sampled 5000
    tbconvert perf.data -o samples 2>errors
    tbfinalize --quiet samples >errors 2>&1
    for ((round = 0; round < rounds; round++)); do
        measure perf perf report --stdio -i perf.data
        measure flat perf report --stdio -i perf.data --no-children -g none
        measure totals perf report --stdio -i perf.data -g none
        measure profile tbreport --functions samples
        measure profile_alone tbreport --functions --jobs 1 samples
        measure folded tbreport --folded samples
    done
    echo "Samples: $(tbreport --json samples | jq .summary.events)"
    require "every function of the program has the same samples" same_samples
    show perf "perf report --stdio"
    show flat "the same with --no-children -g none"
    show totals "the same with -g none, which has totals too"
    show profile "tbreport --functions"
    show profile_alone "the same on one thread"
    show folded "tbreport --folded"
    target "times faster, both with call paths" "${wall[perf]} / ${wall[folded]}" ">= 5"
    target "times less CPU time" "${cpu[perf]} / ${cpu[folded]}" ">= 5"
    heading "Flat profiles" sample "$(events_in samples)"
    compare profile "tbreport --functions" flat "perf report --no-children -g none"
    compare profile_alone "the same on one thread" flat "the same"
}

[ "${ONLY:-uftrace}" != uftrace ] || against_uftrace
[ "${ONLY:-perf}" != perf ] || against_perf
exit $missed
