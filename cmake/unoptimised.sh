#!/bin/sh
# A compiler launcher for tests that build the library again, where its speed does not matter.
# Sources whose paths contain $KEEP_OPTIMISED, if that is set, are compiled as usual.
for source; do :; done
case $source in
*"${KEEP_OPTIMISED:-no source}"*) exec "$@" ;;
*) exec "$@" -O0 ;;
esac
