#!/bin/bash
# Usage: run.sh BUILD_DIRECTORY
# How tbfinalize grows with events and with distinct addresses, binding libc with its debug file.
# It is held against the faster of two symbolizers. They are handed the distinct addresses, sorted,
# so they read no trace and amend none.
source "$(dirname "$0")/../report/common.sh"
enter_scratch

same_lines() { # the innermost line of each address that is bound
    local base
    base=$(tbdump --json --section modules out | jq -r '"\(.start) - \(.file_offset)"')
    tbdump --json --section symbols out >symbols
    jq -r .address symbols | llvm-symbolizer --adjust-vma=$((base)) -e "$libc" |
        awk -v RS= -F'\n' '{ n = split($2, place, ":"); print place[n - 1] }' >lines
    tbdump --json --section locations out | jq -s --slurpfile symbols symbols \
        '(map(.line)) as $lines | $symbols[] | $lines[.location - 1]' | cmp - lines
}

while read -r kind events addresses; do
    rm -rf result
    libc=$(finalize_workload result "$kind" "$events" "$addresses" addresses)
    BEFORE='cp -r result out' race binutils "addr2line -f -i -C -e $libc <addresses" \
        llvm "llvm-symbolizer -e $libc <addresses" ours 'tbfinalize out'
    heading "$events $kind at $addresses addresses" address "$addresses"
    [ "$addresses" -gt 10000 ] || require "the lines agree" same_lines
    if awk "BEGIN { exit ${cpu[llvm]} >= ${cpu[binutils]} }"; then
        compare ours tbfinalize llvm llvm-symbolizer
    else
        compare ours tbfinalize binutils addr2line
    fi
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
