#!/usr/bin/env bats
# Failures of the rig, staged on the simulated one under the real daemon.

load ../support/daemon

# A sine of 5 mm about 8 mm, whose safe action takes 0.1 mm a tick. The rig reads its lines back.
start_shaker() {
    cat >shaker.yaml <<'END'
loop: {fade_in: 20 ms, fade_out: 20 ms}
inputs: {x: m, enable: 1, brake_off: 1, beat: 1}
excitation: {s: {type: sine, unit: m, amplitude: 5 mm, frequency: 5 Hz}}
outputs:
  drive: {unit: m, source: excitation.s, sensor: inputs.x, centre: 8 mm, limit: 20 mm,
          safe: {value: 0, slew: 100 mm/s}}
trips: {far: {signal: inputs.x, max: 19 mm}}
rig:
  actuator: {command: drive, delay: 4 ms}
  sensors:
    x: {signal: actuator.position, noise: 5 um, range: 25 mm}
    enable: lines.enable
    brake_off: lines.brake_off
    beat: lines.heartbeat
END
    start_daemon shaker.yaml "$@"
    dsctl log start --name run
    dsctl start
}

# stage REASON NAME VALUE...: the change leads to that fault, which a later estop does not replace.
# Sets `set` and `fault` to their rows in the run.
stage() {
    local reason=$1 first
    shift

    set=$(dsctl set --json "$@" | jq .tick)
    first=$(dsctl wait --state fault --json | jq -c .fault)
    holds ".reason | contains(\"$reason\")" <<<"$first"
    dsctl estop || true
    dsctl wait --ticks 200
    dsctl status --json | holds ".fault == $first and .phase == \"rest\""
    dsctl log stop
    set="($set - int(s['tick'][0]))"
    fault="($(jq .tick <<<"$first") - int(s['tick'][0]))"
}

run_holds() {
    "$PYTHON" -m run_folder runs/run "$@"
}

# fault_follows TICKS: it comes that long after the change, and the safe slew begins on its tick.
fault_follows() {
    run_holds "$fault - $set $1" \
        "abs(s['outputs.drive'][$fault - 1] - s['outputs.drive'][$fault] - 1e-4) < 1e-12" \
        "s['outputs.drive'][-1] == 0" "s['flags'][-1] & 64 == 0"
}

recovers() {
    dsctl set "$@"
    dsctl reset
    dsctl start
    dsctl status --json | holds '.state == "running"'
}

@test "a signal that passes its limit" {
    start_shaker
    stage 'trips.far: inputs.x' trips.far.max 1mm
    fault_follows '== 0'
    recovers trips.far.max 19mm
}

@test "a sensor that reads NaN" {
    start_shaker
    stage 'not finite: inputs.x is NaN' rig.sensors.x.failure nan
    fault_follows '== 0'
    recovers rig.sensors.x.failure none
}

@test "a sensor that saturates" {
    start_shaker
    stage 'saturated: inputs.x' rig.sensors.x.bias 30mm
    fault_follows '== 0'
    recovers rig.sensors.x.bias 0
}

@test "a sensor that sticks" {
    start_shaker --set inputs.x.stuck_after=5ms
    stage 'stuck: inputs.x' rig.sensors.x.failure stuck
    fault_follows '== 4'
    recovers rig.sensors.x.failure none
}

@test "an actuator that jams" {
    start_shaker
    stage 'not following: the actuator of outputs.drive' rig.actuator.jammed true
    fault_follows '< 100'
    recovers rig.actuator.jammed false
}

@test "a card that is lost" {
    start_shaker
    stage 'reading the simulated card: No such device' rig.card_lost true
    fault_follows '== 0'
    recovers rig.card_lost false
}

@test "a stop line sets the brake, drops the enable line, ends the heartbeat, and outlasts reset" {
    start_shaker --set rig.brake_delay=30ms --set rig.heartbeat_period=10ms
    stage 'stop line: the stop button is open' rig.stop_button true
    run_holds "$fault == $set" "s['inputs.brake_off'][$fault] == 1" \
        "s['inputs.brake_off'][$fault + 1:] == 0" \
        "s['inputs.enable'][$fault:$fault + 31] == 1" "s['inputs.enable'][$fault + 32:] == 0" \
        "s['inputs.beat'][$fault - 20:$fault].sum() == 10" "s['inputs.beat'][$fault + 32:] == 0" \
        "s['outputs.drive'][-1] == 0"

    run -1 dsctl reset
    [[ $output == *'a stop line is still open'* ]]
    dsctl status --json | holds '.fault.reason | startswith("stop line")'
    recovers rig.stop_button false
}
