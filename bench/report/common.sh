# Shared by the benchmarks of the tools. Their first argument is the build directory.
set -euo pipefail
export LC_ALL=C
top=$PWD
build=$(realpath "$1")
PATH=$build/bin:$build/bench:$PATH
missed=0

# Works in a new directory under $BENCH_DIRECTORY, which is removed at the end.
enter_scratch() {
    scratch=$(mktemp -d "${BENCH_DIRECTORY:-$build}/bench-XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch"
}

# measure KEY COMMAND...: runs it with its output in ./KEY.out. Over all runs with one key, keeps
# the least wall and CPU seconds and the largest peak of memory, in MiB.
declare -A wall cpu peak
measure() {
    local key=$1 TIMEFORMAT='%3R %3U %3S'
    shift
    { time /usr/bin/time -f %M -o memory "$@" >"$key.out" 2>errors; } 2>timing ||
        { cat errors >&2; exit 1; }
    read -r "wall[$key]" "cpu[$key]" "peak[$key]" < <(
        paste timing memory | awk -v wall="${wall[$key]:-1e9}" -v cpu="${cpu[$key]:-1e9}" \
            -v peak="${peak[$key]:-0}" 'function least(a, b) { return a < b ? a : b }
            { print least(wall, $1), least(cpu, $2 + $3), -least(-peak, -$4 / 1024) }')
}

show() { # KEY TITLE
    printf '  %-44s %9.3f s %9.3f s CPU %7.1f MiB\n' "$2" "${wall[$1]}" "${cpu[$1]}" "${peak[$1]}"
}

target() { # TITLE VALUE COMPARISON: in awk's syntax
    awk "BEGIN { value = $2; met = value $3
                 printf \"  %-44s %9.2f   target %s: %s\n\", \"$1\", value, \"$3\", met ? \"met\" : \"MISSED\"
                 exit !met }" || missed=1
}

require() { # TITLE COMMAND...: a wrong answer ends the benchmark
    "${@:2}" || { echo "WRONG: $1" >&2; exit 1; }
    echo "  $1"
}

# race KEY COMMAND [KEY COMMAND]...: measures shell commands by turns, so that a busy moment does
# not favour one. They may create ./out*; the last one's is left. BEFORE is run before each.
race() {
    local racers=("$@") round i
    for ((i = 0; i < $#; i += 2)); do
        unset "wall[${racers[i]}]" "cpu[${racers[i]}]" "peak[${racers[i]}]"
    done
    for ((round = 0; round < ${ROUNDS:-3}; round++)); do
        for ((i = 0; i < $#; i += 2)); do
            rm -rf out*
            eval "${BEFORE:-}"
            measure "${racers[i]}" sh -c "exec ${racers[i + 1]}"
        done
    done
}

heading() { # TITLE UNIT COUNT: compare gives CPU time in nanoseconds for each of so many
    count=$3
    printf '\n%s\n  %-30s %9s %5s   %-36s %9s %6s\n' "$1" '' "ns/$2" MiB against "ns/$2" ratio
}

compare() { # KEY TITLE PEER_KEY PEER_TITLE: the targets are 2x in CPU time, and 256 MiB
    awk -v ours="${cpu[$1]}" -v peak="${peak[$1]}" -v title="$2" -v theirs="${cpu[$3]}" -v peer="$4" \
        -v count="$count" 'BEGIN {
            ratio = theirs / (ours < 0.001 ? 0.001 : ours)
            printf "  %-30s %9.1f %5.0f   %-36s %9.1f %6.2f  %s\n", title, ours * 1e9 / count, peak,
                peer, theirs * 1e9 / count, ratio, (ratio >= 2 && peak <= 256 ? "met" : "MISSED")
        }'
}

events_in() { # PATH
    tbcheck --json "$1" | jq .events
}
