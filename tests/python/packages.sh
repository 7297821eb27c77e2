#!/usr/bin/env bash
# The last commit reaches pip as a git URL, a folder, an sdist and a wheel, with no package index. Each must give a
# package that works outside the checkout, in a fresh environment with Debian's NumPy and pandas.
set -euo pipefail

checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# pip does not pass make's job server on. What is tested is the packing, so the compiler is told to be quick.
unset MAKEFLAGS MAKELEVEL BUILD LD_LIBRARY_PATH PYTHONPATH
export CFLAGS=-O0 OPENBLAS_NUM_THREADS=1 PIP_NO_INDEX=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
"${PYTHON:-python3}" -m venv --system-site-packages venv
PATH=$work/venv/bin:$PATH
cp "$checkout"/datasets/axle/{model.yaml,log.csv} .

# The numbers themselves are held to the command's by the package's own tests.
use() {
    python - <<'END'
import importlib.metadata, pandas, sheave
by_path = sheave.run("model.yaml", "log.csv")
by_frame = sheave.run("model.yaml", pandas.read_csv("log.csv", float_precision="round_trip"))
assert (by_path["chassis.x"] == by_frame["chassis.x"]).all() and by_path.verdict == "sound"
assert abs(by_path["chassis.x"] - pandas.read_csv("log.csv")["chassis.x"]).max() < 0.01
assert "/venv/" in sheave.__file__ and importlib.metadata.version("sheave") == sheave.__version__
END
    sheave-bag --help | grep -q rows
}

echo 'From a git URL'
pip install -q "git+file://$checkout"
use
pip uninstall -q -y sheave

echo 'From a folder, where a library is missing'
git clone -q "file://$checkout" clone
PKG_CONFIG_LIBDIR=$work pip install ./clone >said 2>&1 && exit 1
grep -q "hdf5.*not found\|No package 'hdf5'" said
grep -q 'sudo apt install .*libhdf5-dev' said

echo 'From an sdist, by way of a wheel'
make -s -C clone sdist BUILD="$work" >/dev/null
rm -rf clone
pip wheel -q --no-deps sheave-*.tar.gz
pip install -q sheave-*.whl
use

echo 'From that wheel, where a library is missing'
LC_ALL=C sed -i 's/libcsv\.so/libcsw.so/' venv/lib/*/site-packages/sheave/libraries/libsheave-workbench.so
python -c 'import sheave' 2>said && exit 1
grep -q 'ImportError: libcsw.so.*sudo apt install .*libcsv-dev' said

echo 'Python packages: 4 passed, 0 failed'
