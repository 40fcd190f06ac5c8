#!/bin/bash
# releases.sh PACKAGE_DIRECTORY ARCHIVE: tries each way in which Tracebook reaches a user.
set -euo pipefail
packages=$(realpath "$1") archive=$(realpath "$2") top=$PWD
work=$(mktemp -d /tmp/tracebook-XXXXXX)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
cp tests/ship/main_job.sh "$work"
cd "$work"
unset MAKEFLAGS MAKELEVEL BUILD CFLAGS LDFLAGS DESTDIR PREFIX

fail() {
    echo "$*" >&2
    exit 1
}

from_a_clone() {
    git clone --quiet --depth 1 "file://$top" clone
    make -s -C clone -j"$(nproc)" install PREFIX="$work/prefix"
    rm -rf clone
    ./main_job.sh "$work/prefix"
}

# dpkg installs for real, but into overlays that only this mount namespace sees.
from_the_packages() {
    if ((EUID != 0)) || ! unshare --mount true; then
        echo "SKIPPED: installing the packages needs root and a mount namespace."
        return
    fi
    mkdir layers
    cp "$packages"/{tracebook,libtracebook1,libtracebook-dev}_*.deb .
    unshare --mount bash -euc '
        mount -t tmpfs layers layers
        for tree in usr var etc; do
            mkdir layers/$tree{,.work}
            mount -t overlay -o "lowerdir=/$tree,upperdir=layers/$tree,workdir=layers/$tree.work" \
                overlay /$tree
        done
        mount -t tmpfs checkout "$0"
        dpkg --install ./*.deb >/dev/null
        ./main_job.sh /usr
        dpkg --purge tracebook libtracebook-dev libtracebook1 >/dev/null
        test ! -e /usr/lib/tracebook' "$top"
}

# pkg-config finds nothing, and the compiler and the linker list all that they read.
core_from_the_archive() {
    tar -xf "$archive"
    mkdir nothing
    if ! PKG_CONFIG_LIBDIR=$work/nothing PKG_CONFIG_PATH='' make -s -C tracebook-* -j"$(nproc)" -O \
        install PREFIX="$work/core" CFLAGS=-H LDFLAGS=-Wl,--trace >build.log 2>&1; then
        fail "$(grep -v '^[./]' build.log | tail -n 20)"
    fi
    local used
    # dpkg knows some files of /usr/lib by their names in /lib.
    used=$(sed -n 's|^\.* \?\(/usr/[^ ]*\)$|\1|p' build.log | sort -u | xargs realpath -s |
        sed 'p; s|^/usr||' | { xargs dpkg --search 2>/dev/null || true; } | cut -d: -f1 | sort -u)
    grep -qx libzstd-dev <<<"$used" || fail "the build's log lists no files"
    if grep -vxE '(libc6|linux-libc|libgcc|libxxhash|libzstd|zlib1g)(-.*)?' <<<"$used"; then
        fail "the core needs the packages above"
    fi
    cc core/share/doc/tracebook/examples/spans.c -Icore/include core/lib/libtracebook.a \
        -lxxhash -lzstd -lz -o spans
    ./spans
    for tool in tbcheck tbrepair tbdump; do core/bin/$tool result >/dev/null; done
    echo "The core builds from the archive with only xxHash, zstd and zlib:" core/bin/*
}

core_from_the_archive
from_a_clone
from_the_packages
