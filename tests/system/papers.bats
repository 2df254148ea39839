#!/usr/bin/env bats
# The commands on the pages of the docs really run and draw.

load ../support/daemon

# run_page NAME [EDIT]: runs every sh block of docs/NAME.md, after a sed script that makes it cheap.
run_page() {
    [[ -z $DS_SANITIZED ]] || skip "shorter tests reach the same code under the sanitizers"
    ln -s "$CONF" conf
    mkdir runs
    awk '/^```/ { inside = $0 == "```sh"; next } inside' "$DS_SOURCE/docs/$1.md" |
        sed -E "${2:-}" >page.sh
    bash -e page.sh

    # A name may be made in a loop, so the pictures are counted.
    (($(find . -name '*.png' -size +5k | wc -l) >= $(grep -c '\.png' page.sh)))
    [[ -n $(find . -name '*.png') && -z $(find . -name '*.png' -size -5k) ]]
}

@test "the arm's page" {
    run_page arm
}

@test "the pendulum's page" {
    run_page pendulum
}

@test "the link's page" {
    run_page link
}

@test "the page on procedures, with its long sweep only checked" {
    run_page procedures 's/--out loop/--dry-run/; s/--out switches/& # kicks.png hunt.png/'
}

@test "the page on reports" {
    run_page reports
}

@test "the page on stability" {
    run_page stability
}

@test "the page on charts and basins, on coarse grids" {
    run_page charts 's/^dsctl chart /&--grid 16 /; s/0.25:0.45 --and-steps 8/0.4:0.45 --and-steps 1/
        s/^dsctl basin [^ ]+/& --set loop.rate=500 --set rig.specimen.c=100/'
}

@test "the page on branches, at small amplitudes" {
    run_page branch 's/--max-amplitude [0-9.]+/--max-amplitude 0.3/'
}
