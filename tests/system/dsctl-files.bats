#!/usr/bin/env bats
# The commands that work on files: check, simulate and plot.
# shellcheck disable=SC2154 # bats sets stderr

load ../support/daemon

# y = 0.01 cos(2 pi t)
swing() {
    echo 'model: {type: oscillator, M: 1 kg, C: 0, K: 39.47841760435743, initial: {y: 10 mm}}'
}

@test "check passes a sound file, and itemises its delays" {
    run -0 dsctl check "$CONF/arm-hybrid.yaml" --set added_delay=2ms
    [[ $output == *"no errors"*"2000 Hz"*"delay of "*"added 2 ms"* ]]
    swing | dsctl check - --json | holds '.errors == [] and .rate == 1000'
}

@test "check prints every error, of the file and of --set" {
    printf 'loop: {rate: 5 Hz}\nmodle: {}\n' >bad.yaml

    run -1 --separate-stderr dsctl check bad.yaml --set loop.fade_in=soon
    [[ -z $output && ${#stderr_lines[@]} == 3 ]]
    grep -q '^bad.yaml:1: loop.rate = 5 Hz: .*100 to 50000' <<<"$stderr"
    grep -q '^bad.yaml:2: .*did you mean model' <<<"$stderr"
    grep -q '^dsctl: loop.fade_in = soon' <<<"$stderr"
    run -1 dsctl check bad.yaml --json
    holds '[.errors[] | [.file, .line]] == [["bad.yaml", 1], ["bad.yaml", 2]]' <<<"$output"
}

@test "a structure that cannot be made does not make its other keys unknown" {
    local cause

    for cause in model.type=spring model.M=-1; do
        run -1 dsctl check "$CONF/pendulum.yaml" --set "$cause" --set model.K=3 \
            --set model.initial.y=1mm --set loop.rat=500 --json
        holds "[.errors[].name] | sort == [\"loop.rat\", \"${cause%=*}\"]" <<<"$output"
    done
}

@test "check takes a bench file" {
    local bench=$CONF/benches/ni-pci-6221.yaml

    run -0 dsctl check "$bench"
    [[ $output == *"no errors; a bench with "* ]]
    dsctl check - --json <"$bench" | holds '.kind == "bench" and .rate == null and
        any(.signals[]; . == {name: "inputs.force", unit: "N"})'
    diff <(dsctl check "$bench" --json | jq keys) <(swing | dsctl check - --json | jq keys)

    printf '%s\n' 'format: 1' 'devices: {card: /dev/comedi0}' \
        'inputs: {x: {unit: m, scale: 1, range: 10, channel: -1}}' >bad.yaml
    run -1 dsctl check bad.yaml --json
    holds '[.errors[] | [.line, .name]] == [[3, "inputs.x.channel"]]' <<<"$output"
    run -2 dsctl check "$bench" --set loop.rate=500
    run -2 dsctl check "$bench" "$CONF/arm.yaml"
}

@test "check tries a plan on a test, or on the daemon's" {
    printf 'steps:\n  - wait: 1 s\n  - set: {kappa1: 0.6}\n' >plan.yaml

    dsctl check plan.yaml "$CONF/arm-hybrid.yaml" --json | holds '.kind == "plan" and
        .file == "plan.yaml" and (.warnings[0] | test("step 2, line 3: .*unstable"))'
    run -1 dsctl check plan.yaml "$CONF/arm-hybrid.yaml" --set guard=refuse
    run -1 dsctl check plan.yaml "$CONF/pendulum.yaml"
    [[ $output == "plan.yaml:3: "*"no feedback"* && ${#lines[@]} == 1 ]]
    run -3 dsctl check plan.yaml
    [[ $output == *"dsctl check PLAN TEST"* ]]

    start_daemon "$CONF/arm-hybrid.yaml"
    run -0 dsctl check plan.yaml
    [[ $output == "plan.yaml: no errors; a plan"* ]]
}

@test "a gain for a test without feedback is one error" {
    start_daemon "$CONF/pendulum.yaml"

    run -1 dsctl set kappa1 0.4
    [[ $output == *"kappa1: this test has no feedback"* && ${#lines[@]} == 1 ]]
}

@test "--bench-dir is where a bench's name is looked for" {
    mkdir benches
    echo 'nonsense: 1' >benches/lab.yaml

    run -1 dsctl check "$CONF/arm.yaml" --set daq.bench=lab --bench-dir benches
    [[ $output == *benches/lab.yaml:1:* ]]
}

@test "without a file, the bench is the one that the daemon has in force" {
    mkdir benches
    cp "$CONF/benches/ni-pci-6221.yaml" benches/lab.yaml
    start_daemon "$CONF/arm-hybrid.yaml" --set daq.bench=lab --bench-dir benches
    echo 'nonsense: 1' >benches/lab.yaml

    dsctl check
    dsctl simulate --duration 0.1
    run -1 dsctl check --set outputs.drive.limit=30mm
    [[ $output == *"only tighten the bench's range, -0.025 to 0.025 m"* ]]
    run -1 dsctl check --bench-dir benches
    [[ $output == *benches/lab.yaml:1:* ]]
}

@test "a position that is commanded in volts needs a sensor and a safe slew too" {
    cat >volts.yaml <<'YAML'
inputs: {f: N, x: m}
model: {type: oscillator, M: 5 kg, C: 20 N s/m, K: 2000 N/m}
transfer: {links: {a: {port: y, force: inputs.f, position: inputs.x}}}
outputs: {v: {unit: V, source: 200 V/m * transfer.a.command, limit: 10 V, safe: {value: 0 V}}}
rig:
  actuator: {command: v, gain: 5 mm/V, bandwidth: 30 Hz, initial: 15 mm}
  sensors: {f: actuator.force, x: actuator.position}
YAML
    run -1 dsctl check volts.yaml
    [[ $output == *'outputs.v.sensor: missing'* && $output == *'outputs.v.safe'*'give a slew'* ]]

    start_daemon volts.yaml --set 'outputs.v.sensor=200 V/m * inputs.x' --set outputs.v.safe.slew=20V/s
    dsctl log start --name volts
    dsctl start
    dsctl log stop
    "$PYTHON" -m run_folder runs/volts 'np.isclose(s["outputs.v"].max(), 3)' \
        'np.diff(s["outputs.v"]).min() > -0.020001' 's["outputs.v"][-1] == 0'
}

@test "simulate gives the statistics from --from to the end" {
    swing >swing.yaml

    dsctl simulate swing.yaml --duration 1 s --from 750ms --json | holds '
        .state == "running" and .ticks == 1000 and .fault == null and .path == null and
        (.signals["model.y"] | (.min | near(0; 1e-9)) and (.max, .final | near(0.01; 1e-9)) and
            (.rms | near(0.01 / (2 | sqrt); 1e-9)) and .unit == "m")'
    dsctl simulate swing.yaml --duration 0.5 | grep -Eq '^model\.y +-0\.01 +0\.01 +0\.007[0-9]* +-0\.01  m$'
    run -2 dsctl simulate swing.yaml --duration 1 --from 2
}

@test "a trip is a result of simulate, even before --from" {
    { swing && echo 'trips: {fast: {signal: model.v, max_abs: 31.4 mm/s}}'; } >swing.yaml

    # The speed reaches half its peak after a twelfth of the period.
    dsctl simulate swing.yaml --duration 1 --from 0.5 --json |
        holds '.state == "fault" and .fault.tick == 84 and .signals["model.y"].max == null'
    run -0 dsctl simulate swing.yaml --duration 1
    [[ $output == *"ended by a fault: "*fast* ]]
}

@test "--fade starts as the daemon does" {
    local options=(--duration 1 --set excitation.kick.type=step --set excitation.kick.width=null)

    dsctl simulate "$CONF/arm-hybrid.yaml" "${options[@]}" --json |
        holds '.signals["excitation.kick"].min == 20'
    dsctl simulate "$CONF/arm-hybrid.yaml" "${options[@]}" --fade --json |
        holds '.signals["excitation.kick"] | .min == 0 and .final == 20'
}

@test "without a file, the daemon's present values are taken and left alone" {
    start_daemon "$CONF/arm.yaml"
    dsctl set kappa1 0.4

    dsctl simulate --duration 5 --set model.initial.x1=0.5 --json >live.json
    dsctl simulate "$CONF/arm.yaml" --duration 5 --set model.initial.x1=0.5 --set kappa1=0.4 --json |
        cmp - live.json
    holds '.signals["feedback.out"].rms > 0' <live.json
    [[ $(dsctl get model.initial.x1) == 0 ]]
    run -1 dsctl check --set kapa1=0
    [[ $output == *"did you mean kappa1?"* ]]
}

@test "simulate records a run, never over another, and plot draws it" {
    swing >swing.yaml
    dsctl simulate swing.yaml --duration 2 --out runs/swing
    cp runs/swing/samples.npy kept.npy
    run -1 dsctl simulate swing.yaml --duration 1 --out runs/swing
    cmp kept.npy runs/swing/samples.npy

    run -0 dsctl plot runs/swing
    [[ $output == *"swing.png" && $(head -c 4 swing.png | tail -c 3) == PNG ]]
    dsctl plot runs/swing --signals model.v --signals model.y --from 500 ms --to 1s \
        --title 'My swing' --out part.svg --json |
        holds '.signals == ["model.v", "model.y"] and .from == 0.5 and .to == 1 and .rows == 501'
    grep -q 'My swing' part.svg
    dsctl plot runs/swing --title '' --out bare.svg
    run -1 dsctl plot runs/none
}
