#!/bin/sh
# A compiler launcher for tests of the ways to build and install, which would otherwise spend
# minutes compiling one library again and again. It takes each object of the library from the build
# under test, $SUBVEC_BUILD. Everything else is compiled as usual.
for word; do
    case ${previous:-} in
    -o) object=$word ;;
    -MF) : >"$word" ;;
    esac
    previous=$word
done
built=$SUBVEC_BUILD/lib/CMakeFiles/${object##*CMakeFiles/}
[ -f "$built" ] || exec "$@"
exec cp "$built" "$object"
