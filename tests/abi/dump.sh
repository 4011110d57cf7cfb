#!/bin/sh
# Usage: dump.sh FOLDER
# Describes the source tree's ABI in FOLDER: its functions and public types, and its constants.
set -eu

root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT

# libabigail reads types from a library's debugging information. The header fixes all of them, so a
# library with an empty body for each function serves as well as the real one, and is quick to build.
awk 'BEGIN { print "#include <subvec.h>" }
     /^SV_API/ { declaring = 1 }
     declaring { declaring = !sub(/;$/, " {}"); print }' "$root/include/subvec.h" >"$build/stubs.c"
gcc -std=c23 -g -w -shared -fPIC -I "$root/include" "$build/stubs.c" -o "$build/libsubvec.so" \
    -Wl,--version-script="$root/cmake/subvec.map",-soname,libsubvec.so.1
abidw --headers-dir "$root/include" --drop-private-types --exported-interfaces-only \
    --drop-undefined-syms --no-architecture --no-elf-needed --no-corpus-path --no-comp-dir-path \
    --no-show-locs --short-locs --type-id-style hash --out-file "$1/libsubvec.abi" \
    "$build/libsubvec.so"

# No function mentions the enumerations, so libabigail cannot see them.
sed -n 's/^#define \(SV_NO_WORD\) \(.*\)/\1 = \2/p' "$root/include/subvec.h" >"$1/constants.txt"
tr -s ' \n' ' ' <"$root/include/subvec.h" | grep -o 'SV_[A-Z_]* = [0-9]*' >>"$1/constants.txt"
