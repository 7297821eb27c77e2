#!/usr/bin/env bash
# The last commit reaches a user three ways: as a clone, a tarball and a .deb. Each must give a command that runs an
# installed example and libraries that the example programs build against. All happens in a temporary folder.
set -euo pipefail

checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Only the number of jobs is taken over from the make that runs this. What is tested is the packing, so the compiler is
# told to be quick.
MAKEFLAGS="-s $(grep -oE -- '(-j[0-9]+|--jobserver-auth=[^ ]+)' <<<"${MAKEFLAGS-}" | xargs || true)"
unset BUILD PREFIX LIBDIR DESTDIR LD_LIBRARY_PATH
export MAKEFLAGS CFLAGS=-O0 LDCONFIG=true OPENBLAS_NUM_THREADS=1

build() {
    make "$@" >make.log 2>&1 || { cat make.log; exit 1; }
}

# use PREFIX: as a user would, from an empty folder.
use() (
    cd "$(mktemp -d -p "$work")"
    PKG_CONFIG_PATH=$(dirname "$(find "$1" -name sheave.pc)")
    export PKG_CONFIG_PATH
    rig=$1/share/sheave/datasets/crowfoot
    test "$("$1/bin/sheave" --version)" = "sheave $(pkg-config --modversion sheave)"
    "$1/bin/sheave" run "$rig/model.yaml" "$rig/log.csv" -o result.csv --report result.html 2>summary.txt ||
        { cat summary.txt; exit 1; }
    test "$(wc -l <result.csv)" = "$(wc -l <"$rig/log.csv")"
    cp "$1/share/sheave/docs/examples/monitor.c" .
    cc monitor.c $(pkg-config --cflags --libs sheave)
    ./a.out "$rig/../lifting-bridle/model.yaml" <"$rig/../lifting-bridle/log.csv" >alarms.txt
    grep -q 'overload1 raised' alarms.txt
    cc "$1/share/sheave/docs/examples/calibrate.c" $(pkg-config --cflags --libs sheave-workbench)
    ./a.out "$rig"/../differential-drive/{model.yaml,log.csv} | grep -q '^Verdict: '
)

echo 'From a clone'
git clone -q "file://$checkout" clone
build -C clone demo install dist deb PREFIX="$work/from-clone"
mv clone/build/sheave-*.tar.gz clone/build/sheave_*.deb .
rm -rf clone
use "$work/from-clone"

echo 'From the tarball'
tar -xf sheave-*.tar.gz
build -C sheave-*/ install PREFIX="$work/from-tarball"
mv sheave-*/ moved
use "$work/from-tarball"
build -C moved uninstall PREFIX="$work/from-tarball"
test -z "$(find from-tarball ! -type d)"

# It is unpacked beside the system, not into it; apt says whether it could be installed.
echo 'From the .deb'
apt-get install --simulate -qq ./sheave_*.deb >/dev/null
dpkg-deb --extract sheave_*.deb root
PKG_CONFIG_SYSROOT_DIR=$work/root LD_LIBRARY_PATH=$(dirname "$(find "$work/root" -name libsheave.so)") use "$work/root/usr"

echo 'packages: 3 passed, 0 failed'
