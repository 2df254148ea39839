#!/usr/bin/env bats
# dsctl init.

load ../support/daemon

@test "every kind works as written, and so does what it says to try" {
    local kind line

    for kind in $(dsctl init --json | jq -r '.kinds[].name'); do
        dsctl init | grep "^  $kind "
        mkdir "$kind"
        pushd "$kind"
        dsctl init "$kind" --out mine/first.yaml --json >written.json
        holds '.files[0] == "mine/first.yaml" and (.next | length > 0)' <written.json
        [[ $(head -c 1 mine/first.yaml) == '#' ]]
        run -1 grep 'conf/\|arm[a-z-]*\.yaml' mine/first.yaml
        [[ $kind == bench || $kind == plan ]] || dsctl check mine/first.yaml
        while read -ra line; do
            "${line[@]}" --json | holds '.state != "fault"'
        done < <(jq -r '.next[] | sub("duration [0-9]+"; "duration 3")' written.json)
        popd
    done
    [[ -s hybrid/mine/first.yaml && -s plugin/mine/duffing.c ]]
    diff <(grep -v '^#' hybrid/mine/first.yaml) <(grep -v '^#' "$CONF/arm-hybrid.yaml")
}

@test "it overwrites nothing unasked" {
    echo mine >duffing.c
    run -1 dsctl init plugin
    [[ $output == *duffing.c*--force* && $(<duffing.c) == mine && ! -e plugin.yaml ]]

    dsctl init plugin --force
    cmp duffing.c "$DS_SOURCE/examples/duffing.c"
    run -1 dsctl init plugin
    dsctl init plugin --out 'a b.yaml' --json | holds '.files == ["a b.yaml"]'
    run -1 dsctl init plugin --out duffing.c --force
    run -2 dsctl init hybird
    [[ $output == *hybrid* ]]
}
