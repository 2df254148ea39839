#!/usr/bin/env bats
# Zeroing a load cell, and the delay that the pendulum test reports and changes.

load ../support/daemon

WEIGHT=2.20725

@test "tare takes the specimen's weight off the load cell, and the run keeps the zero" {
    start_daemon "$CONF/pendulum-lab.yaml" --set inputs.force.zero=0.5 \
        --set rig.sensors.force.hum=0.3
    dsctl log start --name before
    dsctl tare force --duration 200ms --json |
        holds "[.changes[].name] == [\"inputs.force.zero\"] and .changes[0].old == 0.5
               and (.changes[0].value | near($WEIGHT; 0.006))"
    dsctl log start --next --name after
    dsctl wait 200ms
    dsctl log stop

    "$PYTHON" -m run_folder runs/before '[e["event"] for e in events] == ["tare"]'
    "$PYTHON" -m run_folder runs/after 'abs(s["inputs.force"][:200].mean()) < 0.01' \
        "abs(run['parameters']['inputs.force.zero'] - $WEIGHT) < 0.006" \
        'run["parameters"]["inputs.position.zero"] == 0'
}

@test "tare is refused while the test runs, for a saturated or unknown input, and against a jump" {
    start_daemon "$CONF/pendulum-lab.yaml"
    run -1 dsctl tare forse
    [[ $output == *"no input forse; this test has: force, position, angle"* ]]
    run -1 dsctl tare
    [[ $output == *"name the inputs"* ]]

    dsctl set rig.sensors.force.bias 60N
    run -1 dsctl tare inputs.force
    [[ $output == *"end of its range"* ]]

    dsctl set rig.sensors.force.bias "$WEIGHT" rig.sensors.position.bias 3mm
    run -1 dsctl tare force position --duration 50ms
    [[ $output == *"jump by 0.003"*"nothing was zeroed"* ]]
    dsctl set rig.sensors.position.bias 20um
    dsctl tare position --duration 50ms

    dsctl start
    run -1 dsctl tare force
    [[ $output == *"stop it first"* ]]
    [[ $(dsctl get inputs.force.zero) == "$WEIGHT" ]]
}

@test "status itemises the loop's delay, and total_delay sets the added part" {
    start_daemon "$CONF/pendulum.yaml"
    dsctl start
    dsctl set total_delay 93ms
    [[ $(dsctl get added_delay) == 0.075 ]]
    dsctl status --json | holds '.delays == [{"path": "transfer.pivot", "actuator": 0.018,
        "sampling": 0, "filters": 0, "compensation": 0, "added": 0.075, "total": 0.093}]'
    run -0 dsctl status
    [[ $output == *"transfer.pivot 93 ms: actuator 18, sampling 0, filters 0, compensation 0, added 75"* ]]
}

@test "a delay that is raised live past the first switch makes a kick grow" {
    start_daemon "$CONF/pendulum.yaml" --set transfer.delay_rate=0.5 --set loop.fade_in=0
    dsctl start
    dsctl set total_delay 80ms
    dsctl wait --settled
    dsctl kick
    dsctl wait 2s
    dsctl get model.y --json | holds '.value | fabs < 1e-4'

    dsctl set total_delay 125ms
    dsctl kick
    dsctl wait --state fault --json | holds '.fault.reason | startswith("trips.swing")'
}
