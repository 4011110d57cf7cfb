#!/bin/sh
# Makes the present ABI the baseline. Run it after adding to subvec.h, and commit the result.
exec "$(dirname "$0")/dump.sh" "$(dirname "$0")"
