# Shared by the report and scale benchmarks. Their first argument is the build directory.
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
