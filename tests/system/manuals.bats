#!/usr/bin/env bats
# The manuals say what the programs do.

load ../support/daemon

# page NAME: the manual as plain text, with no line broken.
page() {
    groff -t -man -Tascii -P-cbou -rLL=2000n "$DS_BUILD/man/$1"
}

@test "the manuals format without a warning, and nothing is left to fill in" {
    local name

    for name in dsctl.1 dynsub.yaml.5 dynsubd.8; do
        [[ -z $(groff -t -man -Tutf8 -ww -z "$DS_BUILD/man/$name" 2>&1) ]]
        page "$name" | grep -v '^ *[$] ' >text # an example may hold a backslash
        grep -q '^SEE ALSO' text
        run -1 grep -E '@[A-Za-z_]+@|[\]' text
    done
}

@test "dsctl(1) has every command, with its options and examples" {
    page dsctl.1 >text
    dsctl --help --json | jq -r '.commands[] |
        "   dsctl " + .name, "$ " + .examples[], (.arguments[] | .option // empty, .help)' >wanted

    (($(wc -l <wanted) > 100))
    while IFS= read -r line; do
        tr -s ' ' <text | grep -qF -- "$(tr -s ' ' <<<"$line")" || { echo "missing: $line" && false; }
    done <wanted
}

@test "dynsubd(8) has every option of dynsubd" {
    local option

    page dynsubd.8 | sed -n '/^OPTIONS/,/^STATES/p' >text
    dynsubd --help | grep -oE -- '--[a-z-]+' | sort -u >options
    (($(wc -l <options) >= 7))
    while read -r option; do
        grep -qF -- "$option" text
    done <options
}

@test "dynsub.yaml(5) has every parameter of the shipped tests, and their short names" {
    local file

    page dynsub.yaml.5 | tr -s ' ' >text
    start_daemon "$CONF/arm.yaml"
    for file in "$CONF"/*.yaml; do
        dsctl load "$file"
        dsctl list --json
    done | grep -v '^loaded' | jq -r '.parameters[] | .help, (select(.short) | .name)' | sort -u >wanted

    (($(wc -l <wanted) > 50))
    while IFS= read -r line; do
        grep -qF -- "$line" text || { echo "missing: $line" && false; }
    done <wanted
    grep -q '^ devices.NAME' text
}

@test "dynsub.yaml(5) has every step that a plan takes" {
    local step

    page dynsub.yaml.5 | sed -n '/^PLANS/,$p' >text
    run -1 dsctl run - "$CONF/arm.yaml" --dry-run <<<'steps: [unheard]'
    [[ $output == *"there are set, "* ]]
    for step in $(tr -d , <<<"${output#*there are }"); do
        grep -qx " *steps: $step" text
    done
    grep -q 'points (.*default 11' text
}

@test "the example in dynsub.yaml(5) runs" {
    page dynsub.yaml.5 | sed -n '/^EXAMPLE/,/^QUANTITIES/s/^ \{11\}//p' >example.yaml

    dsctl simulate example.yaml --duration 5 --from 4 --set model.initial.y=1mm --json |
        holds '.state == "running" and (.signals["inputs.position"].max | . > 0 and . < 0.001)'
}
