#!/bin/bash
# abi.sh BUILD OUTPUT: describes the ABI of the library in BUILD, which has debug information.
set -euo pipefail
build=$1 output=$2
header=libtrace/include/tracebook.h
mkdir -p "$output"

abidw --header-file "$header" --drop-private-types --exported-interfaces-only --drop-undefined-syms \
    --no-architecture --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed \
    --type-id-style hash --out-file "$output/libtracebook.xml" "$build/lib/libtracebook.so"

# Flags and limits are compiled into callers, but no function's type mentions them.
{
    printf '#include <stdio.h>\n#include <tracebook.h>\nint main(void) {\n'
    gcc -E -P "$header" | grep -o '\bTB_\w*' | LC_ALL=C sort -u |
        sed 's/.*/printf("& %lld\\n", (long long)&);/'
    echo '}'
} | gcc -I"${header%/*}" -x c - -o "$build/constants"
"$build/constants" >"$output/constants.txt"
