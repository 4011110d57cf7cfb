#!/bin/sh
# Usage: examples/quickstart.sh [CORPUS]
# Builds the program in $SUBVEC_BUILD (or build/), trains a model, and prints some neighbours.
# With no CORPUS, the text is two English dictionaries.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
build=${SUBVEC_BUILD:-$root/build}
model=$build/quickstart.sv
if [ $# -gt 1 ] || { [ $# = 1 ] && [ ! -e "$1" ]; }; then
    echo "usage: $0 [CORPUS], where CORPUS is a file or folder of text" >&2
    exit 2
fi

. "$root/cmake/packages.sh"
if [ $# = 0 ]; then
    need_packages $build_packages $corpus_packages
else
    need_packages $build_packages
fi

echo "Building $build/subvec" >&2
[ -x "$build/subvec" ] || cmake -S "$root" -B "$build" -DSUBVEC_BUILD_TESTS=OFF >/dev/null
cmake --build "$build" --target subvec_program -j "$(getconf _NPROCESSORS_ONLN)" >/dev/null

corpus=${1:-$build/dictionaries.txt}
if [ $# = 0 ] && [ ! -f "$corpus" ]; then
    echo "Writing $corpus" >&2
    python3 "$root/tests/bench/make_corpus.py" >"$corpus.part"
    mv "$corpus.part" "$corpus"
fi
"$build/subvec" skipgram -input "$corpus" -output "$model"

# Three long words from below the most frequent ones, and the last again with a letter doubled.
pick_words() {
    "$build/subvec" dump "$model" dict | LC_ALL=C awk '
        NR == 1 { skip = $1 < 2000 ? $1 / 20 : 100; next }
        !first { first = $1 }
        NR > skip && length($1) > 5 && found < 3 { print last = $1; found++ }
        END {
            if (!found) print last = first
            if (!sub(/[a-z]$/, "&&", last)) last = last "x"
            print last
        }'
}

if [ $# = 0 ]; then
    words="king guitar astronomy enviroment"
else
    words=$(pick_words)
fi
set -f
for word in $words; do
    printf '\nNearest to %s:\n' "$word"
    printf '%s\n' "$word" | "$build/subvec" nn "$model" 5 | sed '/^$/d; s/^/  /'
done
printf '\nThe last word is misspelt. Try your own with: %s nn %s\n' "$build/subvec" "$model"
