#!/bin/sh
# Installs two Pythons from conda-forge, with NumPy 1 and NumPy 2, unless they are there already.
set -eu
cd "$(dirname "$0")/../.."

# Usage: provide FOLDER PACKAGE...
provide() {
    folder=$PWD/$1
    shift
    [ -x "$folder/bin/python" ] || micromamba create -q -y -p "$folder" -c conda-forge "$@"
}

# fastText's module fails under NumPy 2.
provide build-tools-numpy1 python=3.10 'numpy<2' fasttext
# .ci/run takes ruff and mypy from here too, and mypy reads NumPy's types from its own environment.
provide build-tools 'numpy>=2' pandas scikit-learn pip setuptools wheel python-build auditwheel \
    patchelf ruff mypy
