#!/bin/bash
# install.sh install|uninstall
# The one list of installed files. make/install.mk gives the settings in the environment.
# Nothing is written to the build directory, so `sudo make install` leaves it to its owner.
# shellcheck disable=SC2034 # fill_in reads variables by name
set -euo pipefail
shopt -s nullglob
action=$1
umask 022

# place MODE PATH COMMAND...: PATH gets what COMMAND prints. A program that is using the old file
# keeps it.
place() {
    local mode=$1 path=$DESTDIR$2
    shift 2
    if [[ $action == uninstall ]]; then
        rm -f "$path"
    else
        "$@" >"$scratch"
        install -D -T -m "$mode" "$scratch" "$path"
    fi
}

link() {
    if [[ $action == uninstall ]]; then rm -f "$DESTDIR$2"; else ln -sfn "$1" "$DESTDIR$2"; fi
}

fill_in() {
    local text name
    text=$(<"packaging/$1.in")
    for name in PREFIX LIBDIR INCLUDEDIR LIB_TO_INCLUDE VERSION SONAME LIBRARY_LIBS RPATH; do
        local value=${!name}
        [[ $1 == *.pc && ${name} =~ PREFIX|DIR ]] && value=${value// /\\ }
        text=${text//@$name@/"$value"}
    done
    printf '%s\n' "$text"
}

manual() {
    local script arguments=()
    for script; do arguments+=(-f "packaging/manuals/$script.awk"); done
    awk -v version="$VERSION" -v tools="${tools[*]}" "${arguments[@]}"
}

from_help() {
    LC_ALL=C ARGP_HELP_FMT=rmargin=4000,no-dup-args-note "$BUILD/bin/$1" --help | manual help "${@:2}"
}

library() {
    local file name
    for file in libtrace/include/*; do place 644 "$INCLUDEDIR/${file##*/}" cat "$file"; done
    for file in libtracebook.a "libtracebook.so.$VERSION"; do
        place 644 "$LIBDIR/$file" cat "$BUILD/lib/$file"
    done
    link "libtracebook.so.$VERSION" "$LIBDIR/$SONAME"
    link "$SONAME" "$LIBDIR/libtracebook.so"
    for file in pkgconfig/tracebook.pc cmake/Tracebook/TracebookConfig{,Version}.cmake; do
        place 644 "$LIBDIR/$file" fill_in "${file##*/}"
    done
    place 644 "$share/man/man3/tracebook.3" manual roff man3 <libtrace/include/tracebook.h
    grep -oP '^(?!typedef)\w[^(]*\b\Ktb_\w+(?=\()' libtrace/include/tracebook.h |
        while read -r name; do link tracebook.3 "$share/man/man3/$name.3"; done
}

programs() {
    local tool file
    for tool in "${tools[@]}"; do
        place 755 "$PREFIX/bin/$tool" cat "$BUILD/bin/$tool"
        place 644 "$share/man/man1/$tool.1" from_help "$tool" roff man1
        place 644 "$share/bash-completion/completions/$tool" from_help "$tool" bash
        place 644 "$ZSH_DIR/_$tool" from_help "$tool" zsh
    done
    # tbrecord looks for these relative to itself, whatever LIBDIR is.
    for file in "${preloads[@]}"; do place 644 "$PREFIX/lib/tracebook/${file##*/}" cat "$file"; done
    place 644 "$share/tracebook/magic" cat packaging/tracebook.magic
    for file in LICENSE *.md {docs,spec,examples}/*.*; do
        place 644 "$share/doc/tracebook/$file" cat "$file"
    done
}

if [[ $PREFIX/ != /* || $LIBDIR != /* || $INCLUDEDIR != /* ]]; then
    echo "PREFIX, LIBDIR and INCLUDEDIR must start with /, as in PREFIX=\$HOME/.local" >&2
    exit 2
fi
share=$PREFIX/share
LIB_TO_INCLUDE=$(realpath -ms --relative-to="$LIBDIR" "$INCLUDEDIR")
# A program that is linked through pkg-config must start wherever the library is.
if [[ $LIBDIR =~ ^(/usr)?/lib ]]; then RPATH=; else RPATH="-Wl,-rpath,\${libdir} "; fi
read -ra tools <<<"$TOOLS"
read -ra preloads <<<"$PRELOADS"
scratch=$(mktemp)
trap 'rm -f "$scratch"' EXIT

library
if ((${#tools[@]})); then programs; fi

if [[ $action == uninstall ]]; then
    for own in "$LIBDIR/cmake/Tracebook" {"$PREFIX/lib","$share","$share/doc"}/tracebook; do
        if [[ -d $DESTDIR$own ]]; then find "$DESTDIR$own" -type d -empty -delete; fi
    done
fi
if [[ -z $DESTDIR && $LIBDIR == /usr/* ]] && ((EUID == 0)); then PATH=$PATH:/sbin ldconfig; fi
echo "Tracebook $VERSION is ${action}ed under $DESTDIR$PREFIX."
