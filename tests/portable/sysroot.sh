#!/bin/sh
# sysroot.sh ARCHITECTURE DIRECTORY PACKAGE...
# Unpacks another architecture's Debian packages into DIRECTORY. Needs no root, and leaves the
# system's package lists alone.
set -eu
architecture=$1 root=$(realpath -m "$2")
shift 2

rm -rf "$root"
mkdir -p "$root/apt/lists/partial"
cd "$root/apt"
: >status
cat >apt.conf <<END
APT::Architecture "$architecture";
#clear APT::Architectures;
APT::Architectures { "$architecture"; };
APT::Sandbox::User "$(id -un)";
#clear APT::Update;
Acquire::Languages "none";
Dir::Cache "$PWD";
Dir::State::Lists "$PWD/lists";
Dir::State::status "$PWD/status";
END
apt-get -qq -c apt.conf update
apt-get -qq -c apt.conf download "$@"
for package in *.deb; do dpkg-deb --extract "$package" "$root"; done
cd "$root"
rm -r apt
