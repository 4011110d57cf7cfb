#!/bin/sh
# Usage: dump.sh FOLDER
# Describes the source tree's ABI in FOLDER: its functions and public types, and its constants.
set -eu

root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT

# libabigail reads types from debugging information, which differs between compilers.
CC=gcc cmake -S "$root" -B "$build" -DCMAKE_BUILD_TYPE=Debug -DSUBVEC_BUILD_TESTS=OFF \
    -DSUBVEC_BUILD_PROGRAM=OFF >/dev/null
cmake --build "$build" --target subvec -j 2 >/dev/null
abidw --headers-dir "$root/include" --drop-private-types --exported-interfaces-only \
    --drop-undefined-syms --no-architecture --no-elf-needed --no-corpus-path --no-comp-dir-path \
    --no-show-locs --short-locs --type-id-style hash --out-file "$1/libsubvec.abi" \
    "$build/lib/libsubvec.so"

# No function mentions the enumerations, so libabigail cannot see them.
sed -n 's/^#define \(SV_NO_WORD\) \(.*\)/\1 = \2/p' "$root/include/subvec.h" >"$1/constants.txt"
tr -s ' \n' ' ' <"$root/include/subvec.h" | grep -o 'SV_[A-Z_]* = [0-9]*' >>"$1/constants.txt"
