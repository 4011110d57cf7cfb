#!/bin/sh
# Usage: examples/python/make_wheel.sh FOLDER
# Writes a source distribution there, and a wheel that carries the library, the program and every
# library that they need but the C library. It runs on any Linux whose glibc is as new as this one.
# Beside what the library needs to build, this needs patchelf, and a python3 with build, auditwheel,
# setuptools and wheel.
set -eu

folder=${1:?usage: make_wheel.sh FOLDER}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The wheel is built from the source distribution, which shows that that is complete.
python3 -m build --no-isolation --outdir "$scratch" "$(dirname "$0")"
python3 -m auditwheel repair --wheel-dir "$folder" "$scratch"/*.whl
cp "$scratch"/*.tar.gz "$folder"
