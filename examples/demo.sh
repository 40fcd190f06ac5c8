#!/bin/bash
# Usage: demo.sh BUILD. Traces a JavaScript engine, kills it with its recorder, and rescues the run.
set -eu
build=$(realpath "$1")
export PATH="$build/bin:$PATH"
cd "$build/demo"
rm -rf result

show() {
    printf '\n$ %s\n' "$*"
    eval "$*" || printf '[exit status %s]\n' "$?"
}

echo '$ tbrecord --calls -o result -- ./script &'
set -m # a process group of its own, so that one kill takes the program and its recorder
tbrecord --quiet --calls -o result -- ./script &
group=$!
disown
trap 'kill -KILL -- -$group 2>/dev/null' EXIT
until [ "$(cat result/*.tb 2>/dev/null | wc -c)" -gt 2000000 ]; do
    kill -0 $group
    sleep 0.05
done
echo '$ kill -KILL %1'
kill -KILL -- -$group
trap - EXIT
while tbcheck result | grep -q ' live'; do sleep 0.05; done

show tbcheck result
show tbrepair --truncate-bad-tail result
show tbfinalize result
show tbcheck result
show tbdump --section strings result '# calls go by address, so their names are locations:'
show tbdump --section locations result '| head -n 6'
show tbdump --tail 4 result '| head -n 12'
show tbreport result
tbcheck result >/dev/null
