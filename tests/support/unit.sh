#!/usr/bin/env bash
# unit.sh PROGRAM: runs a cmocka program, whose TAP would report a skipped test as a failed one.
set -euo pipefail

"$@" | sed -E 's/^not (ok [0-9]+ # SKIP)/\1/'
