#!/bin/sh
# A compiler launcher for builds that serve only tests, where compiling takes longer than running.
# Sources whose paths contain $KEEP_OPTIMISED, if that is set, are compiled as usual.
for source; do :; done
case $source in
*"${KEEP_OPTIMISED:-no source}"*) exec "$@" ;;
*) exec "$@" -O0 ;;
esac
