#!/usr/bin/env bash
# Unpacks Debian's arm64 packages into a folder, for linking against. It installs nothing, and apt keeps its lists there.
set -euo pipefail
root=$(realpath -m "$1")
shift
mkdir -p "$root/lists/partial" "$root/packages"
apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State::Lists=$root/lists"
     -o "Dir::Cache=$root/lists" -o Dir::State::Status=/dev/null -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
cd "$root/packages"
"${apt[@]}" download "$@"
for package in *.deb; do
    dpkg-deb -x "$package" "$root"
done
