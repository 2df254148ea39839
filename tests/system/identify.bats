#!/usr/bin/env bats
# dsctl identify on a running daemon, and the files that it leaves.

load ../support/daemon

@test "it measures the daemon's rig, applies the settings, and leaves the test as it was" {
    start_daemon "$CONF/pendulum-lab.yaml" --set rig.actuator.delay=7ms \
        --set loop.fade_in=50ms --set loop.fade_out=50ms
    dsctl identify --band 5:20Hz --count 5 --tune 5:7Hz --apply --out found --json >result.json
    holds '(.delay | near(0.022; 0.00025)) and .applied and (.rehearsal | not)' <result.json

    dsctl get transfer.links.pivot.compensator.a1 |
        holds "near($(jq .compensation.a1 result.json); 1e-7) and near(0.0215; 0.001)"
    dsctl get excitation.chirp.amplitude | holds '. == 1'
    dsctl status --json | holds '.state == "idle"'
    dsctl check found/identified.yaml
}

@test "it leaves a running test alone" {
    start_daemon "$CONF/pendulum-lab.yaml"
    dsctl start
    run -1 dsctl identify
    [[ $output == *"stop it first"* ]]
    dsctl status --json | holds '.state == "running"'
}

@test "a rehearsal draws and tabulates, and is never applied" {
    run -0 dsctl identify "$CONF/pendulum-lab.yaml" --out found --plot bode.svg
    [[ $output == *"delay       1"[78]"."*" ms"* ]]
    grep -q "rehearsal found" bode.svg
    [[ $(head -c 4 found/response.png) == *PNG ]]
    "$PYTHON" - <<'PY'
import cmath, csv
rows = [row for row in csv.DictReader(open("found/response.csv")) if row["gain"]]
assert len(rows) > 10
for row in rows:
    ratio = float(row["frequency"]) / 15
    expected = 1 / abs(1 - ratio**2 + 1.414j * ratio)
    assert abs(float(row["gain"]) - expected) < 0.002 + 4 * float(row["uncertainty"]), row
    response = complex(float(row["real"]), float(row["imaginary"]))
    assert abs(cmath.rect(float(row["gain"]), float(row["phase"])) - response) < 1e-6, row
PY

    run -2 dsctl identify "$CONF/pendulum-lab.yaml" --apply
    [[ $output == *"this is a rehearsal"* ]]
}
