#!/bin/sh
# deb.sh VERSION DIRECTORY: builds the Debian packages in DIRECTORY, from a copy of the sources.
set -eu
version=$1 directory=$2
source=$directory/tracebook-$version

rm -rf "$directory"
mkdir -p "$source"
cp -R Makefile LICENSE make libtrace tools packaging docs spec examples "$source"
find . -maxdepth 1 -name '*.md' -exec cp -t "$source" {} +
date=$(git log -1 --format=%cD 2>/dev/null || date -R -r Makefile)

cd "$source"
cp -R packaging/debian debian
cp LICENSE debian/copyright
cat >debian/changelog <<END
tracebook ($version) unstable; urgency=medium

  * See CHANGELOG.md.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $date
END
# The package has Debian's flags, whatever the calling make was given.
unset MAKEFLAGS MAKELEVEL BUILD CFLAGS LDFLAGS DESTDIR
DEB_BUILD_OPTIONS="nocheck ${DEB_BUILD_OPTIONS-}" dpkg-buildpackage --build=binary --no-sign
