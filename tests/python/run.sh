#!/bin/sh
# Usage: tests/python/run.sh
# The checks of the Python package that need conda-forge's packages, which micromamba installs:
# each way to install it, and its work beside fastText's own module, pandas and scikit-learn.
# The library must have been built in $SUBVEC_BUILD (or build/).
set -eu

root=$(cd "$(dirname "$0")/../.." && pwd)
old=$root/build-tools-numpy1
new=$root/build-tools

"$root/tests/python/make_environments.sh"

export SUBVEC_BUILD="${SUBVEC_BUILD:-$root/build}"
export SUBVEC_LIBRARY="$SUBVEC_BUILD/lib/libsubvec.so"
export SUBVEC_NUMPY_1_PYTHON="$old/bin/python"
export PYTHONPATH="$root/tests/support:$root/examples/python"
export PYTHONDONTWRITEBYTECODE=1
"$old/bin/python" "$root/tests/python/test_beside_fasttext.py"
"$new/bin/python" "$root/tests/python/test_ecosystem.py"
"$new/bin/python" "$root/tests/hosts/test_python_habits.py"
"$new/bin/python" "$root/tests/python/test_routes.py"
