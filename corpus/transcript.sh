#!/bin/sh
# Prints what the tools say of one specimen: their output, their errors and their status.
exec 3>&1
for tool in 'tbcheck --verbose' tbdump; do
    echo "\$ $tool $1"
    errors=$($tool "$1" 2>&1 >&3)
    status=$?
    [ -z "$errors" ] || printf '%s\n' "$errors"
    echo "[status $status]"
done
