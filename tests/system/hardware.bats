#!/usr/bin/env bats
# The real daemon on fake cards: its safety lines, cards that fail or are taken, and hard limits.
# shellcheck disable=SC2154 # bats sets stderr

load ../support/daemon
load ../support/shims
load ../support/cards

# The lines of the joint's bench, and the codes of its outputs at zero.
ENABLE=0 BRAKE=3 HEARTBEAT=4
NI_ZERO=32768 PLAIN_ZERO=2048

# A joint under a steady torque from the NI card, and a fan on the plain one.
start_joint() {
    fit_cards
    poke ni outside 6
    cat >joint.yaml <<YAML
format: 1
devices: {ni: {path: $PWD/ni, calibration: none}, plain: {path: $PWD/plain, calibration: none}}
inputs:
  angle: {device: ni, type: counter, channel: 0, encoder: {a: 8, b: 10}, unit: 1}
  load: {device: plain, channel: 2, range: 10 V, unit: V}
outputs:
  torque: {device: ni, channel: 0, range: 10 V, unit: N m, scale: 1 N m/V, limit: 8 N m, safe: {value: 0}}
  fan: {device: plain, channel: 0, range: 10 V, unit: V, limit: 8 V, safe: {value: 0}}
stops:
  button: {device: ni, channel: 1, closed: high}
  door: {device: ni, channel: 2, closed: high}
enable: {device: ni, channel: $ENABLE, active: high}
brake: {device: ni, channel: $BRAKE, released: high, delay: 30 ms}
heartbeat: {device: ni, channel: $HEARTBEAT, period: 10 ms}
YAML
    cat >test.yaml <<YAML
loop: {rate: 1 kHz, max_late: 1000000, fade_in: 10 ms, fade_out: 10 ms}
daq: {backend: comedi, bench: joint, enable_delay: 5 ms}
inputs: {angle: {unit: 1}, load: {unit: V}}
outputs: {torque: {unit: N m, centre: 4 N m}, fan: {unit: V, centre: 4 V}}
YAML
    start_daemon test.yaml --bench-dir .
    run_joint
}

run_joint() {
    dsctl start
    dsctl wait --settled
    (($(peek ni ao0) == 45874 && $(peek plain ao0) == 2866))
    ((($(peek ni latch) & ~(1 << HEARTBEAT)) == (1 << ENABLE | 1 << BRAKE)))
}

# fault_at_rest PATTERN
fault_at_rest() {
    dsctl wait --state fault
    dsctl wait --settled --json | holds ".fault.reason | test(\"$1\")"
}

# Of the NI card's journal since it was emptied.
braked_before_torque_went() {
    changes | holds "map(select(.card == 0 and .line != $HEARTBEAT) | del(.card, .time)) ==
        [{line: $BRAKE, code: 0}, {ao: 0, code: $NI_ZERO}, {line: $ENABLE, code: 0}]"
}

# The heartbeat's edges in the next 100 ticks or more.
beats() {
    : >journal
    dsctl wait --ticks 100 >/dev/null
    changes | jq "map(select(.line == $HEARTBEAT)) | length"
}

@test "an open stop line sets the brake, removes torque, disables the drive and ends the heartbeat" {
    start_joint
    changes | holds "map(select(.line == $ENABLE or .line == $BRAKE) | .line) == [$ENABLE, $BRAKE]"
    (($(beats) >= 19))

    poke ni outside 2
    fault_at_rest door
    braked_before_torque_went
    (($(peek plain ao0) == PLAIN_ZERO))
    (($(beats) <= 1))

    # The first cause is kept, and nothing starts until every line is closed again.
    poke ni outside 4
    run -1 dsctl reset
    fault_at_rest door
    run -1 dsctl start

    poke ni outside 6
    dsctl wait --ticks 2
    dsctl reset
    run_joint
    (($(beats) >= 19))
}

@test "when the daemon is killed, the brake has its time to grip before the torque goes" {
    start_joint
    : >journal
    kill -KILL "$(daemon_pid)"
    wait "$daemon_job" || true
    daemon_job=
    "${WITH_CARDS[@]}" dynsubd --make-safe

    braked_before_torque_went
    changes | holds "(map(select(.card == 0 and .ao == 0))[0].time -
                      map(select(.line == $BRAKE))[0].time) >= 0.03"
    (($(peek ni latch) == 0 && $(peek plain ao0) == PLAIN_ZERO))
}

@test "when a card is unplugged the other is made safe, and reset reopens it once it is back" {
    start_joint
    : >journal
    poke plain unplugged 1
    fault_at_rest "plain: No such device"
    braked_before_torque_went

    run -1 dsctl reset
    [[ $output == *"cannot open $PWD/plain"* ]]
    dsctl status --json | holds '.state == "fault"'

    poke plain generation 1
    poke plain unplugged 0
    dsctl reset --json | holds '.state == "idle" and (.warnings | any(test("angle counts from zero")))'
    (($(peek plain ao0) == PLAIN_ZERO))
    run_joint
}

@test "when one output fails, the others and the lines are made safe" {
    start_joint
    poke ni ao_error 5
    fault_at_rest "writing torque to .*Input/output error"
    (((($(peek ni latch) & ~(1 << HEARTBEAT)) == 0) && $(peek plain ao0) == PLAIN_ZERO))

    poke ni ao_error 0
    dsctl reset
    (($(peek ni ao0) == NI_ZERO))
}

@test "a second daemon on the card is refused, with other subdevices and no lock too" {
    start_joint
    cat >other.yaml <<YAML
format: 1
devices: {card: {path: $PWD/ni, calibration: none, lock: false}}
inputs: {v: {channel: 5, range: 10 V, unit: V}}
YAML
    echo 'daq: {backend: comedi, bench: other}
inputs: {v: {unit: V}}' >second.yaml

    for file in test.yaml second.yaml; do
        run -1 timeout 20 "${WITH_CARDS[@]}" dynsubd --config $file --bench-dir . --socket second
        [[ $output == *"another dynsubd is using $PWD/ni"* ]]
    done
    dsctl status --json | holds '.state == "running"'
    changes | holds "all(.line == $HEARTBEAT or .code != 0)"
}

@test "a bench that does not fit its card is status 78, and a missing card 1" {
    fit_shipped_bench
    sed -i 's/range: 5 V/range: 4 V/' lab.yaml
    run -78 timeout 20 "${WITH_CARDS[@]}" dynsubd --config test.yaml --bench-dir .
    [[ $output == *"there is no range of -4 to 4 V"* ]]

    poke ni unplugged 1
    run -1 timeout 20 "${WITH_CARDS[@]}" dynsubd --config test.yaml --bench-dir .
}

@test "an encoder keeps its zero when another test is loaded" {
    start_joint
    dsctl stop
    poke ni count 250
    dsctl load test.yaml --set loop.rate=500
    dsctl wait --ticks 2
    dsctl get inputs.angle --json | holds '.value == 250'
}

@test "no test loosens the bench's limits, by file, load or set" {
    local change

    fit_shipped_bench
    sed 's/limit: 25 mm/limit: 29 mm/' lab.yaml >loose.yaml
    mkdir benches
    mv lab.yaml benches
    run -78 timeout 20 "${WITH_CARDS[@]}" dynsubd --config test.yaml --bench-dir benches \
        --set outputs.drive.limit=26mm
    start_daemon test.yaml --bench-dir benches

    while IFS='|' read -r change reason; do
        echo "$change"
        run -1 dsctl set "$change" --force
        [[ $output == *"$reason"* ]]
        run -1 dsctl load test.yaml --set "$change" --force
        [[ $output == *"$reason"* ]]
    done <<CHANGES
outputs.drive.limit=26mm|only tighten the bench's range
outputs.drive.slew=3m/s|only tighten the bench's slew
outputs.drive.centre=26mm|outside the output's range
outputs.drive.safe.value=1mm|the bench's safe action
outputs.drive.safe.slew=1m/s|the bench's safe action
outputs.drive.safe.slew=1um/s|would keep the drive on
outputs.drive.safe.action=hold|the bench's safe action
outputs.drive.unit=V|the bench has it in m
daq.bench=$PWD/loose.yaml|only by its bare name
daq.bench=../loose|only by its bare name
daq.bench=null|a card needs a bench
CHANGES
    run -1 dsctl set outputs.drive.limit=null outputs.drive.min=-26mm
    run -1 dsctl set outputs.drive.scale=1mm/V
    run -1 dsctl set stops.button.closed=low

    # Keys that are left out are the bench's, and a zero moves no limit.
    sed -i '/^  drive:/s/{.*}/{unit: m, source: excitation.push, following: off}/
            s/^excitation:/&\n  push: {type: step, unit: m, amplitude: 1 m}/' test.yaml
    dsctl load test.yaml --set inputs.position.zero=-1mm
    dsctl start
    dsctl wait --settled
    dsctl wait --ticks 20
    changes | holds 'map(select(.ao == 0).code) | (max | near(32767.5 * (1 + 25 / 30); 1)) and
                     ([.[1:], .[:-1]] | transpose | map(.[0] - .[1]) | max | near(32767.5 / 15; 1))'
    dsctl estop
}
