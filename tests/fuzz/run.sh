#!/bin/sh
# Usage: tests/fuzz/run.sh [SECONDS [TARGET...]]
# Fuzzes each target under ASan and UBSan. The programs, corpora and findings go to $FUZZ_DIR.
# To keep a finding as a test, copy it into found/, under a name that starts with "TARGET-".
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
work=${FUZZ_DIR:-$root/build/fuzz}
seconds=${1:-600}
if [ $# -gt 1 ]; then shift; else set -- model text records labelled questions options; fi

cmake -S "$root" -B "$work/build" -DCMAKE_C_COMPILER=clang-22 -DSUBVEC_FUZZ=ON \
    -DSUBVEC_SANITIZE=address,undefined -DCMAKE_C_FLAGS=-fsanitize=fuzzer-no-link >/dev/null
for target; do
    cmake --build "$work/build" --target "fuzz_$target" >/dev/null
    mkdir -p "$work/corpus/$target"
    OPENBLAS_NUM_THREADS=1 "$work/build/tests/fuzz/fuzz_$target" -max_total_time="$seconds" \
        -max_len=12000 -timeout=10 -malloc_limit_mb=512 -print_final_stats=1 \
        -artifact_prefix="$work/$target-" "$work/corpus/$target"
done
