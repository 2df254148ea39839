#!/usr/bin/env bats
# Linear structures in the daemon, and their bad input. Their physics is in tests/sweeps.

load ../support/daemon

# tall ROWS: a yielding building whose highest modes lie beyond a loop of 1 kHz.
tall() {
    local storeys
    storeys=$(yes 4e9 | head -n "$1" | paste -sd,)

    cat >tall.yaml <<YAML
format: 1
loop: {rate: 1 kHz, fade_in: 10 ms, fade_out: 10 ms}
daq: {backend: sim}
model:
  type: linear
  mass: 1000 kg
  stiffness: {storeys: [$storeys]}
  damping: {ratio: 2 %}
  signals: [1, $1]
  elements:
    base: {type: bilinear, between: [ground, 1], stiffness: 1e8, yield_force: 1 kN}
excitation:
  ground: {type: sine, port: ground, amplitude: 3 m/s2, frequency: 6 Hz}
feedback: {port: x1, sensor1: model.a1, delay: 5 ms, kappa1: 1}
YAML
}

# refused TEXT NAME=VALUE...
refused() {
    local text=$1 value values=()

    shift
    for value; do
        values+=(--set "model.$value")
    done
    run -1 dsctl check "$CONF/building.yaml" "${values[@]}"
    [[ $output == *"$text"* ]]
}

@test "bad matrices are refused with their cause" {
    refused "not symmetric: row 1, column 2" 'stiffness=[[2,-1],[-3,1]]'
    refused "stiffness matrix is indefinite: a mode" 'stiffness=[[1e6,2e6],[2e6,1e6]]'
    refused "mass matrix is indefinite: row 2" 'mass=[1,-1,1]'
    refused "mass matrix is indefinite: a motion" 'mass=[[1,2,0],[2,1,0],[0,0,1]]'
    refused "damping matrix is indefinite" 'damping=[[1,9,0],[9,1,0],[0,0,1]]'
    refused "rows: mass 2, stiffness 3" 'mass=[1,1]'
    refused "write damping: {ratio" damping=0.05
    refused "row 2 has neither mass nor stiffness" 'mass=[1,0]' 'stiffness=[1,0]'
    refused "with the specimen subtracted: the stiffness matrix is" subtract.stiffness=1.5e6
    refused "only 3 that swing" damping.modes=1,4
    refused "the rows 1 to 3" ports=4
    refused "has 2 values" 'influence=[1,0]'
    refused "x2 = 0.01: this row has no mass" 'mass=[1,0,1]' initial.x2=0.01
}

@test "a structure too large for the guard says so, is truncated, and replays through a live change" {
    tall 80
    dsctl check tall.yaml --json | holds '.warnings[0] | test("34 of its 80 modes")'
    start_daemon tall.yaml --set model.cutoff=600Hz
    dsctl status --json | holds 'any(.warnings[]; test("17 of its 80 modes"))'
    dsctl start
    dsctl set kappa1 2 --json | holds '.guard.verdict == "unknown" and (.warnings[0] | test("model.modes"))'
    live=$(dsctl log start --json | jq -r .path)
    dsctl wait --ticks 100
    dsctl set model.elements.base.yield_force 500N
    dsctl wait --ticks 200
    dsctl log stop
    run -1 dsctl set model.damping.ratio 0.03
    dsctl replay "$live" --json | holds .identical

    "$PYTHON" - "$live" <<'PYTHON'
import sys
import numpy as np
force = abs(np.load(f"{sys.argv[1]}/samples.npy")["model.base_force"])
assert abs(force[:100].max() - 1000) < 1e-6 and abs(force[-150:].max() - 500) < 1e-6
PYTHON
}

@test "simulate, load and set tell of truncation, and the guard passes a large model alone" {
    tall 80
    sed -i 's/^feedback:.*/guard: refuse/' tall.yaml
    dsctl simulate tall.yaml --duration 1ms --json | holds '.warnings[0] | test("34 of its 80")'
    start_daemon "$CONF/building.yaml"
    dsctl load tall.yaml --set model.cutoff=600Hz --json | holds '.warnings[0] | test("17 of its")'
    dsctl set model.cutoff 620Hz --json | holds '.warnings[0] | test("11 of its 80")'
    dsctl set model.elements.base.yield_force 500N --json | holds '.warnings == []'
    dsctl start --json | holds '.warnings == [] and .guard.verdict == "unchecked"'
}

@test "KR-alpha replays from the middle of a test" {
    start_daemon "$CONF/building.yaml" --set model.integrator=kr_alpha \
        --set model.spectral_radius=0.5 --set model.initial.x1=1mm
    dsctl start
    dsctl wait --ticks 50
    live=$(dsctl log start --json | jq -r .path)
    dsctl wait --ticks 50
    dsctl log stop
    dsctl replay "$live" --json | holds .identical
}

@test "a motion that overflows is a fault, also in modal form" {
    tall 40
    dsctl simulate tall.yaml --duration 2s --set kappa1=1e9 --json |
        holds '.state == "fault" and (.fault.reason | test("finite"))'
}
