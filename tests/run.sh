#!/bin/sh
# Usage: tests/run.sh [CMAKE_FLAG...]
# Installs what is missing, builds in $SUBVEC_BUILD (or build/), and runs every test.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
build=${SUBVEC_BUILD:-$root/build}
jobs=$(getconf _NPROCESSORS_ONLN)

. "$root/cmake/packages.sh"
need_packages $build_packages $test_packages

cmake -S "$root" -B "$build" -DSUBVEC_BUILD_TESTS=ON "$@"
# The list of libraries may have grown since they were fetched.
if [ -n "$(find "$root/tests/hosts/fetch_arm64.sh" -newer "$build/arm64" 2>/dev/null)" ]; then
    rm -rf "$build/arm64"
fi
if [ "$(uname -m)" = x86_64 ] && command -v apt-get >/dev/null && [ ! -d "$build/arm64" ]; then
    # Debian's sources have arm64, but Ubuntu's usual ones do not. CI must not go without.
    "$root/tests/hosts/fetch_arm64.sh" "$build/arm64" || [ -z "${CI:-}" ]
fi
cmake --build "$build" -j "$jobs"

status=0
ctest --test-dir "$build" -j "$jobs" --output-on-failure --no-tests=error || status=$?

# ctest counts programs. These are the tests inside them, as CMocka and unittest report them.
awk '/^\[=+\] .*[0-9]+ test\(s\) run/ { c += $(NF - 2) }
     /^Ran [0-9]+ tests? in/ { python += $2 }
     /\.\.\. skipped|^\[ +SKIPPED +\] [a-z]/ && !seen[$0]++ { skipped++; print }
     END { printf "Ran %d tests: %d in C and %d in Python; %d skipped\n",
                  c + python, c, python, skipped }' "$build/Testing/Temporary/LastTest.log"
exit $status
