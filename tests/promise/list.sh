#!/usr/bin/env bash
# list.sh BUILD: prints every name that this build offers, in the form and order of names.tsv.
set -euo pipefail
export LC_ALL=C

# The table is private to the daemon, so this reads its source.
methods() {
    sed -n '/^static const struct method methods/,/^};/p' "$(dirname "$0")/../../daemon/methods.c" |
        grep -oE '\{"[^"]+"|\("[^"]+", [A-Z]+' |
        awk -F '"' -v OFS='\t' '
            $1 == "{" { method = $2; print "method", method }
            $1 == "(" { print "parameter", method, $2, tolower(substr($3, 3)) }'
}

{
    "$1/tests/promise/tables"
    "$1/daemon/dynsubd" --help | grep -oE -- '--[a-z-]+' | sed 's/^/daemon option\t/'
    methods
} | sort -u
