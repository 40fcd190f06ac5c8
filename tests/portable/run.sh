#!/bin/bash
# run.sh HOST_BUILD EMULATED_BUILD...
# Each build has bin/, and tests/exchange. An emulated one also has tests/portable and tests/trials.
set -uo pipefail
host=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
failed=0

fail() {
    echo "FAILED: $*"
    failed=1
}

# run_test BUILD NAME: prints one word for the tally.
run_test() {
    # qemu-user ignores the limit by which this test makes its stack overflow.
    if [[ $2 == faults/crashes_and_exits ]]; then export QEMU_STACK_SIZE=1M; fi
    timeout 900 "$1/tests/portable" "$2" >&2
    case $? in
    0) echo passed ;;
    77) echo skipped && echo "skipped: $2" >&2 ;;
    *) echo failed && echo "FAILED: $2" >&2 ;;
    esac
}
export -f run_test

chosen() {
    if [[ ${ONLY-} ]]; then grep -e "$ONLY"; else grep -vf <(grep '^^' tests/portable/left_out.txt); fi
}

library_tests() {
    "$1/tests/portable" | chosen |
        xargs -P "$(nproc)" -n 1 bash -c 'run_test "$0" "$1"' "$1" | sort | uniq -c >"$work/tally"
    echo "$1: $(xargs <"$work/tally")"
    if grep -q failed "$work/tally" || ! grep -q passed "$work/tally"; then fail "tests in $1"; fi
}

for build in "${@:2}"; do library_tests "$build"; done

for writer; do
    written=$(mktemp -d -p "$work")
    "$writer/tests/exchange" write "$written" || fail "writing in $writer"
    for reader; do
        scratch=$(mktemp -d -p "$work")
        "$reader/tests/exchange" read "$written" "$scratch" &&
            "$writer/bin/tbcheck" "$scratch"/repaired-* >/dev/null ||
            fail "$reader reading and repairing the files of $writer"
    done
done
((failed)) || echo "All $# machines read each other's files and journals alike."
exit $failed
