#!/usr/bin/env bats
# Names that were promised stay, and new ones follow the rules of docs/glossary.md.

load ../support/daemon

PROMISED=$DS_SOURCE/tests/promise/names.tsv
OFFERED=$BATS_FILE_TMPDIR/offered

setup_file() {
    "$DS_SOURCE/tests/promise/list.sh" "$DS_BUILD" >"$OFFERED"
}

# none PROGRAM: this awk program prints nothing of the names on offer.
none() {
    run -0 awk -F '\t' "$1" "$OFFERED"
    [[ -z $output ]]
}

@test "no promised command, option, method or key has gone, or changed its kind or unit" {
    (($(wc -l <"$PROMISED") > 1000))
    run -0 env LC_ALL=C comm -23 "$PROMISED" "$OFFERED"
    [[ -z $output ]]
}

@test "the daemon knows each promised method and parameter" {
    start_daemon "$CONF/arm.yaml"

    # A request with an unknown parameter is not carried out, and the answer names the known ones.
    "$PYTHON" - "$PROMISED" <<'PY'
import re, sys
from rpc import Client

daemon = Client()
rows = [line.rstrip("\n").split("\t") for line in open(sys.argv[1])]
for method in [row[1] for row in rows if row[0] == "method"]:
    known = re.search("it takes ([a-z_, ]+)", str(daemon.refusal(method, unheard=1)))[1]
    promised = {row[2] for row in rows if row[:2] == ["parameter", method]}
    assert promised <= set(known.split(", ")), (method, known)
PY
}

# shellcheck disable=SC2016 # the fields are awk's
@test "options are words with dashes, and the protocol's names words with underscores" {
    none '$1 == "option" && $3 !~ /^--[a-z]+(-[a-z]+)*$/'
    none '$1 == "method" && $2 !~ /^[a-z]+([._][a-z]+)*$/'
    none '$1 == "parameter" && $3 !~ /^[a-z]+(_[a-z]+)*$/'
}

# shellcheck disable=SC2016
@test "an option or a method's parameter takes one kind of value everywhere" {
    # In 'list --signals PATTERN' the pattern is an operand, and may be left out.
    none '$1 == "option" && $2 != "list" || $1 == "parameter" {
        if ($3 in kind && kind[$3] != $4) print; kind[$3] = $4 }'
    none '$1 == "option" && $3 ~ /^--(at|duration|from|to)$/ && $4 != "time"'
}

# shellcheck disable=SC2016
@test "a picture is drawn by --plot, and can do without its footer" {
    none '$3 == "--plot" { plots[$2] } $3 == "--no-footer" { footers[$2] }
        END { for (command in plots) if (!(command in footers)) print command }'
    dsctl --help --json | holds '[.commands[] |
        select(any(.arguments[]; .option == "--out" and (.help | contains(".png")))) | .name] == ["plot"]'
}
