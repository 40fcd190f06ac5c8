#!/bin/sh
# main_job.sh PREFIX: what a user does with an installation, using nothing of the source tree.
# Root does it as nobody. CFLAGS is needed where the library was built with a sanitizer.
set -eu
prefix=$1
if [ "$(id -u)" = 0 ]; then
    exec setpriv --reuid=65534 --regid=65534 --clear-groups sh -c "$(cat "$0")" main_job "$prefix"
fi
work=$(mktemp -d /tmp/tracebook-XXXXXX)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset LD_LIBRARY_PATH TMPDIR
export HOME="$work" PATH="$prefix/bin:/usr/bin:/bin" PKG_CONFIG_PATH="$prefix/lib/pkgconfig"

# gives STATUS TEXT COMMAND...
gives() {
    wanted=$1 text=$2 status=0
    shift 2
    "$@" >out 2>&1 || status=$?
    [ $status = "$wanted" ] && grep -q -e "$text" out && return
    echo "$*: wanted status $wanted and '$text', but got $status and:" >&2
    cat out >&2
    exit 1
}

[ "$(command -v tbcheck)" = "$prefix/bin/tbcheck" ]
cp "$prefix/share/doc/tracebook/examples/spans.c" .
eval "cc ${CFLAGS-} spans.c $(pkg-config --cflags --libs tracebook) -o spans"
gives 0 "libtracebook.so.1 => .*${prefix#/usr}/lib" ldd spans
./spans
gives 0 '"events": *3000' tbcheck --json result

cat >doomed.c <<'END'
#include <signal.h>
void step(void) {}
void perish(void) { kill(0, SIGKILL); } /* the recorder too */
int main(void) {
    for (int i = 0; i < 1234; i++) step();
    perish();
}
END
cc -g -finstrument-functions doomed.c -o doomed
setsid --wait tbrecord --calls -o killed -- ./doomed || true
until tbcheck --json killed >out || true; ! grep -q '"live"' out; do sleep 0.1; done
gives 4 interrupted tbcheck killed
gives 1 repaired tbrepair killed
gives 0 . tbfinalize killed
rm doomed
gives 0 clean tbcheck killed
gives 0 '1,\?234 .*step' tbreport --functions killed
gives 0 'main;step' tbreport --folded killed
echo "The main job works from $prefix, as user $(id -u)."
