#!/usr/bin/env bats
# runs, config, diff and report on the daemon's own recordings. tests/physics/reports.py has the numbers.

load ../support/daemon

SAMPLE=$DS_SOURCE/tests/samples/format-1

copy_sample() {
    cp -r "$SAMPLE" "$1"
    chmod -R u+w "$1"
}

# amend RUN FILTER: changes its run.json.
amend() {
    jq "$2" "$1/run.json" >amended
    mv amended "$1/run.json"
}

@test "the reference follows two starts, kicks and changes, and config gives each time's settings" {
    start_daemon "$CONF/arm-hybrid.yaml" --set log.directory=kept --set guard=off \
        --set loop.fade_in=50ms --set loop.fade_out=50ms --set feedback.ramp=50ms \
        --set rig.specimen.c=250 --set rig.specimen.k3=0 --set model.C=300
    dsctl log start --name twice --decimation 2
    dsctl tare force --duration 50ms --json >tared
    for gain in 0.1 -0.2; do
        dsctl start
        dsctl wait --settled
        dsctl kick 50N
        dsctl set kappa1 "$gain" model.K $((6000 + ${#gain} * 500)) --json >"set$gain"

        # On a busy machine the first kick has died away before the change.
        dsctl wait 100ms
        dsctl kick 50N
        dsctl wait 600ms
        dsctl stop
        dsctl wait --settled
    done
    dsctl save >saved.yaml

    dsctl runs --json | holds '.runs | map([.run, .state]) == [["twice", "recording"]]'
    until dsctl runs --json | holds '.runs[0].duration > 1' >/dev/null; do dsctl wait 100ms; done
    dsctl report twice --no-page --json | holds '.state == "recording"'
    dsctl log stop

    dsctl report twice --no-page --json |
        holds '.reference_error < 0.01 and .reference.reason == null and .judged > 1.4'

    # The same bound tells a reference that missed the changes.
    cp -r kept/twice blind
    grep -v kappa1 kept/twice/events.jsonl >blind/events.jsonl
    dsctl report blind --no-page --json | holds '.reference_error > 0.03'

    dsctl config twice --at-end --out last.yaml
    diff <(dsctl simulate last.yaml --duration 0.1 --json) \
        <(dsctl simulate saved.yaml --duration 0.1 --json)
    grep -qF "zero: $(jq '.changes[0].value' tared | cut -c1-7)" last.yaml

    local first at
    first=$(dsctl config twice --json | jq .tick)
    at=$(($(jq .tick set0.1) - first))
    dsctl config twice --at "$((at * 500 - 500))us" | grep -x '  kappa1: 0'
    dsctl config twice --at "$((at * 500))us" >then.yaml
    dsctl load then.yaml
    [[ $(dsctl get kappa1) == 0.1 && $(dsctl get model.K) == 7500 ]]
}

@test "config refuses a time beyond the run, and a file that exists" {
    run -1 dsctl config "$SAMPLE" --at 1h
    [[ $output == *'from 0 to 3.62 s'*--at-end* ]]

    echo mine >mine.yaml
    run -1 dsctl config "$SAMPLE" --out mine.yaml
    [[ $output == *--force* && $(<mine.yaml) == mine ]]
    dsctl config "$SAMPLE" --out mine.yaml --force
    dsctl check mine.yaml
}

@test "a card's run needs no bench file, and no path that it names is opened" {
    local bench
    bench=$(<"$CONF/benches/ni-pci-6221.yaml")

    mkfifo trap.yaml
    copy_sample card
    BENCH=$bench amend card '.backend = "comedi" | .bench = env.BENCH | .file = env.PWD + "/trap.yaml" |
        .configuration.daq = {backend: "comedi", bench: .file}'

    timeout 60 dsctl report card --no-page --json | holds '.reference_error > 0'
    timeout 60 dsctl config card --out test.yaml --save-bench bench.yaml
    [[ $(<bench.yaml) == "$bench" ]]
    dsctl check test.yaml --set daq.bench=./bench.yaml

    cp -r card rewired
    amend rewired '.bench |= "# a comment\n" + gsub("10 mV/N"; "20 mV/N")'
    dsctl diff card rewired --json |
        holds '.bench == [{name: "inputs.force.sensitivity", a: "10 mV/N", b: "20 mV/N", unit: ""}]'

    amend card '.bench = null'
    run -1 timeout 60 dsctl config card
}

@test "diff names what differs, and nothing else" {
    copy_sample other
    dsctl diff "$SAMPLE" other --json | holds '.identical and all(.signals[]; .difference == 0)'

    amend other '.version = "9.9" | .parameters["model.K"] = 6250.0000001'
    sed -i 's/"amplitude":90.0/"amplitude":80.0/' other/events.jsonl
    dsctl diff "$SAMPLE" other --json | holds '(.identical | not) and .same_samples and
        .versions == [{name: "version", a: "0.1.0", b: "9.9", unit: ""}] and
        .settings == [{name: "model.K", a: 6250, b: 6250.0000001, unit: "N/m"}] and
        (.events | map([.name, .a, .b])) ==
            [["kick 90 N for 60 ms", 1.016, null], ["kick 80 N for 60 ms", null, 1.016]]'
    dsctl diff "$SAMPLE" other | grep 'model.K  *6250 N/m  *6250.0000001 N/m'
}

@test "runs lists a folder without a daemon, and every command takes what it shows" {
    run -3 dsctl runs
    mkdir -p runs/sweep
    copy_sample runs/whole
    copy_sample runs/sweep/cut
    copy_sample runs/broken
    amend runs/sweep/cut '.complete = false | .start = "2020-01-01T00:00:00.000Z"'
    truncate -s 100 runs/broken/samples.npy

    dsctl runs --json | holds '.runs | map([.run, .state]) ==
        [["runs/broken", "damaged"], ["runs/sweep/cut", "cut_off"], ["runs/whole", "complete"]]'
    dsctl runs runs/ | grep '^runs/sweep/cut  *2020-01-01 00:00:00  3.62 s .* cut off, fault: trips.swing'

    dsctl plot whole --out whole.svg
    dsctl export sweep/cut --json | holds '.path == "cut.csv" and (.warnings | length) == 1'
    run -1 dsctl spectrum nowhere
    [[ $output == *"'dsctl runs' lists them"* ]]
}
