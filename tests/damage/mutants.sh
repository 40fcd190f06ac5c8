#!/bin/sh
# Shows that the tests can fail: in a copy of the tree, removes one safeguard after another.
# A word as argument picks the mutants that have it in their names.
set -eu
copy=$(mktemp -d)
trap 'rm -r "$copy"' EXIT
tar -c --exclude=./.git --exclude='./build*' . | tar -x -C "$copy"
cd "$copy"
wanted=${1:-}
survivors=0

run_tests() {
    make -s -j"$(nproc)" build/tests/run build/tests/trials BUILD=build CFLAGS=-O0 TOOL_ARCHIVE= \
        TEST_SOURCES="$(echo tests/support/*.c tests/damage/*.c tests/faults/*_test.c)" >log 2>&1 &&
        build/tests/run --fail-fast --filter "$1" >log 2>&1
}

# mutant NAME FILE SED-COMMAND TESTS
mutant() {
    case $1 in *"$wanted"*) ;; *) return ;; esac
    if [ "$4" != "${proven:-}" ]; then
        run_tests "$4" || { cat log; echo "$4 fails without a mutant"; exit 2; }
        proven=$4
    fi
    cp "libtrace/$2" original
    sed -i "$3" "libtrace/$2"
    ! cmp -s "libtrace/$2" original || { echo "$1: the code has changed; update this script"; exit 2; }
    if run_tests "$4"; then
        echo "SURVIVED  $1"
        survivors=$((survivors + 1))
    else
        failed=$(grep -m 1 '^\[FAIL\]' log) || { cat log; echo "$1 does not build"; exit 2; }
        echo "caught    $1: $failed"
    fi
    cp original "libtrace/$2"
}

sweeps='@(sweep/flip*|sweep/splice*|journal_sweep/*)'
mutant 'the checksum of a payload' read/window.c \
    's/frame_is_intact(found) ?/1 ?/' "$sweeps"
mutant 'the checksum of a frame header' format/frame.c \
    's/cursor_fixed(&whole, 8) != checksum(covered) ||//' "$sweeps"
mutant 'the file id of a frame' read/scanner.c \
    '/header->file_id != source->id) return RULE_OWN_FRAME/d' "$sweeps"
mutant 'the hash of a journal slot' read/journal_copy.c \
    's/!= own.header.commit) {/\&\& 0) {/' "$sweeps"
mutant 'the age of a journal' read/replay.c \
    's/|| is_aged //' "$sweeps"
mutant 'the bounds of a token' format/tokens.c \
    '/beyond |= highest\[k\] > last;/d' 'lies/*'
mutant 'the bounds of a stack node' format/stacks.c \
    's/cursor_u32(column, (uint32_t)tree->nodes.count - 1)/cursor_u32(column, UINT32_MAX)/' 'lies/*'
mutant 'the sync of a writer' write/session.c \
    's/synced = appender_sync(&open->out);/synced = 0;/' 'faults/crashes_of_*'
mutant 'the sync before a repair removes the journal' fsck/resume.c \
    's/return code ? code : appender_sync(&job->out);/return code;/' 'faults/crashes_of_*'
[ "$survivors" = 0 ]
