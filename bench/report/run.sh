#!/bin/bash
# tbreport against uftrace report and perf report. Each peer records a program once, and
# its recording is imported, so that both tools report on the very same run.
source "$(dirname "$0")/common.sh"
rounds=${ROUNDS:-5}
enter_scratch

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

# Names stay mangled: uftrace gives overloads one name, and then counts nested ones twice.
against_uftrace() { # WORKLOAD SIZE
    uftrace record --no-libcall --no-event -d uftrace.data "$build/bench/$1-traced" "$2" >errors
    uftrace dump --demangle=no --chrome -d uftrace.data >calls.json
    tbconvert calls.json -o calls 2>errors && rm calls.json
    for ((round = 0; round < rounds; round++)); do
        measure theirs uftrace report --demangle=no --no-pager -d uftrace.data
        measure ours tbreport --functions calls
        measure single tbreport --functions --jobs 1 calls
    done
    echo "Calls of $1: $(tbreport --json calls | jq .summary.events) events"
    require "every function has the same calls, self and total time" same_calls
    show theirs "uftrace report"
    show ours "tbreport --functions"
    show single "the same on one thread"
    target "times faster" "${wall[theirs]} / ${wall[ours]}" ">= 10"
    target "times less CPU time" "${cpu[theirs]} / ${cpu[ours]}" ">= 10"
}

# The tools differ in how they name a function that has several names, so only the program's C
# functions are compared, and the number of all samples.
same_samples() {
    local own='^(duk|stbi|main$)'
    perf report --stdio -i perf.data --no-children -g none -F sample,dso,sym 2>errors |
        awk -v own="$own" '$1 ~ /^[0-9]+$/ { all += $1; if ($2 ~ /-sampled$/ && $4 ~ own) { sub(/\..*/, "", $4); n[$4] += $1 } }
             END { for (f in n) print f, n[f]; print "all", all }' | sort >expected
    tbreport --json --no-inline samples | jq -r '.functions[] | "\(.self_samples) \(.function)"' |
        awk -v own="$own" '$1 { all += $1; if ($2 ~ own) { sub(/\..*/, "", $2); n[$2] += $1 } }
             END { for (f in n) print f, n[f]; print "all", all }' | sort | diff expected -
}

against_perf() { # WORKLOAD SIZE
    perf record -q -N -g -e cpu-clock:u -F 10000 -o perf.data "$build/bench/$1-sampled" "$2" >errors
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
    echo "Samples of $1: $(tbreport --json samples | jq .summary.events)"
    require "every C function of the program has the same samples" same_samples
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

afresh() { # COMMAND...
    cpu=() wall=() peak=()
    rm -rf uftrace.data perf.data calls samples
    "$@"
}

if [ "${ONLY:-uftrace}" = uftrace ]; then
    afresh against_uftrace script 4
    afresh against_uftrace images 4
    afresh against_uftrace documents 4
    afresh against_uftrace routes 4
fi
if [ "${ONLY:-perf}" = perf ]; then
    afresh against_perf script 5000
    afresh against_perf images 1900
    afresh against_perf documents 40000
    afresh against_perf routes 25000
fi
exit $missed
