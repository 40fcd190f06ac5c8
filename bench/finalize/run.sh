#!/bin/sh
# How tbfinalize grows with events and with distinct addresses, binding libc with its debug file.
# Usage: run.sh WORKLOAD_PROGRAM, with the tools on PATH.
set -eu
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

seconds_and_mib() {
    /usr/bin/time -f '%U %S %M' -o "$work/times" "$@" >"$work/said" 2>/dev/null
    awk '{ printf "%7.2f %5.0f", $1 + $2, $3 / 1024; exit $3 > 256 * 1024 }' "$work/times"
}

echo "tbfinalize: processor seconds and peak MiB (at most 256), beside one reading by tbcheck."
printf '%-8s %10s %9s %13s %13s %9s\n' kind events addresses tbcheck tbfinalize bound
while read -r kind events addresses; do
    rm -rf "$work/result"
    "$1" "$work/result" "$kind" "$events" "$addresses"
    check=$(seconds_and_mib tbcheck "$work/result")
    finalize=$(seconds_and_mib tbfinalize "$work/result")
    printf '%-8s %10d %9d %s %s %9s\n' "$kind" "$events" "$addresses" "$check" "$finalize" \
        "$(cut -d' ' -f4 "$work/said")"
done <<END
calls 1000000 10000
calls 10000000 10000
calls 100000000 10000
calls 10000000 1000
calls 10000000 100000
calls 10000000 1000000
samples 100000 10000
samples 10000000 10000
END
