#!/usr/bin/env bats
# The guard: what it says, what it refuses, and what is served while it is busy.
# The arm's boundary is kappa1 = 0.43816 at 2.0100 rad/s, from its characteristic equation.

load ../support/daemon

QUICK=(--set loop.fade_in=20ms --set loop.fade_out=20ms)

script() {
    "$PYTHON" -c 'import cmath, math, os, sys
from rpc import Client, request
daemon = Client()
exec(compile(sys.stdin.read(), "test", "exec"))'
}

# start_stalled FILE [OPTION]...: no check ends until the file `stall` is removed.
start_stalled() {
    touch stall
    DAEMON_PREFIX=(env "LD_PRELOAD=$DS_BUILD/tests/shims/stall.so" DS_STALL=stall
        "ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0")
    start_daemon "$@"
}

# refused TEXT COMMAND...: the guard refuses with this in its message, and nothing has changed.
refused() {
    local text=$1 before
    shift

    before=$(dsctl save)
    run -1 dsctl "$@"
    [[ $output == *"the guard refuses: "*"$text"*--force* ]]
    [[ $(dsctl save) == "$before" ]]
}

@test "an unstable gain is applied with a warning, which the run keeps" {
    start_daemon "$CONF/arm-hybrid.yaml" "${QUICK[@]}"
    dsctl log start --name run
    dsctl start --json | holds '.warnings == [] and .guard.verdict == "stable"'
    dsctl set --json kappa1 0.44 | holds '.warnings == [.guard.message] and (.guard |
        (.message | test("^unstable above kappa1 = 0.438: grows at 8(.0[0-9])? Hz with kappa1 = 0.44$"))
        and .mode == "warn" and .verdict == "unstable" and .growth > 0 and .refused == false
        and (.boundaries | length == 1) and (.boundaries[0] | .name == "feedback.kappa1"
            and .unstable == "above" and .kind == "hopf" and (.value | near(0.43816; 0.001))
            and (.frequency | near(2.01 * 25 / 6.28319; 0.02))))'
    dsctl get --json kappa1 | holds '.value == 0.44'
    dsctl stop
    dsctl start 2>said
    grep 'unstable above kappa1 = 0.438' said
    dsctl log stop
    jq -s 'map(select(.event == "set" or .event == "start") | .guard.verdict)' runs/run/events.jsonl |
        holds '. == ["stable", "unstable", "unstable"]'
}

@test "a subcritical boundary is named only when it is near" {
    start_daemon "$CONF/arm.yaml"
    dsctl set --json kappa1 0.4 | holds '.guard.verdict == "stable"
        and .guard.boundaries[0].type == "subcritical" and .warnings ==
        ["stable, but the boundary at kappa1 = 0.438 is subcritical: a large kick can escape"]'
    dsctl set --json model.mu -1 | holds '.guard.verdict == "stable" and .warnings == []'
    for gain in 0.1 0; do
        dsctl set --json model.mu 1 kappa1 $gain | holds '.guard.verdict == "stable" and .warnings == []'
    done
}

@test "a neutral instability is put in words" {
    start_daemon "$CONF/pendulum.yaml"
    dsctl set --json rig.specimen.m 1.5 | holds '.guard.verdict == "unstable" and .guard.growth == null
        and (.warnings[0] | test("high frequency is 1.5, .*neutral"))'
}

@test "a ramp through an unstable window is said to be, with the ends that theory gives" {
    start_daemon "$CONF/pendulum.yaml" "${QUICK[@]}" --set total_delay=50ms
    script <<'PY'
# M s^2 + C s + K + m s^2 exp(-s delay) = 0 on the imaginary axis.
M, C, K, m = 1, 5.2345, 1288.96, 0.225
b, a = K * M - C * C / 2, M * M - m * m
omegas = [math.sqrt((b + sign * math.sqrt(b * b - a * K * K)) / a) for sign in (1, -1)]
delays = [-cmath.phase(K - M * w * w + 1j * C * w) % (2 * math.pi) / w for w in omegas]

ask = dict(values={"total_delay": "200 ms"}, dry_run=True)
assert daemon.call("set", **ask)["guard"]["verdict"] == "stable"

# Even before the loop has taken the start.
daemon.send(request(1, "start") + request(2, "set", **ask))
guard = {x["id"]: x["result"] for x in (daemon.receive(), daemon.receive())}[2]["guard"]
assert guard["verdict"] == "passes_unstable" and "ramp is unstable from" in guard["message"]
assert [x["unstable"] for x in guard["boundaries"]] == ["above", "below"]
for boundary, delay, omega in zip(guard["boundaries"], delays, omegas):
    assert boundary["name"] == "transfer.total_delay"
    assert math.isclose(boundary["value"], delay, rel_tol=0.005), (boundary, delay)
    assert math.isclose(boundary["frequency"], omega / 2 / math.pi, rel_tol=0.005)
PY
    dsctl set guard refuse
    refused 'ramp is unstable' set total_delay 200ms
    dsctl set total_delay 80ms
}

# On the arm, kappa1 = 0.3 is stable at tau = 0.1 but not at 0.5, where 0.1 is.
@test "a gain and a delay are followed each at its own pace, and through earlier ramps" {
    start_daemon "$CONF/arm.yaml" --set tau=0.5 --set kappa1=0.1
    dsctl start
    dsctl set --dry-run --json kappa1 0.3 tau 0.1 | holds '.guard.verdict == "passes_unstable"'
    dsctl set --dry-run --json kappa1 0.3 tau 0.1 feedback.ramp 100s | holds '.guard.verdict == "stable"'

    dsctl set --json tau 0.1 feedback.delay_rate 1e-5 | holds '.warnings == []'
    dsctl set --dry-run --json kappa1 0.3 | holds '.guard.verdict == "passes_unstable"
        and (.guard.boundaries | map(.name) == ["feedback.kappa1", "feedback.tau"])'
    dsctl stop
    dsctl set --dry-run --json kappa1 0.3 | holds '.guard.verdict == "stable"'
}

@test "while a PID holds, a stop still ends the feedback's ramps" {
    start_daemon "$CONF/link-control.yaml" "${QUICK[@]}" --set feedback.ramp=1000s
    dsctl start
    dsctl set kappa2 -100
    dsctl set kappa2 -4
    dsctl set --dry-run --json post.hold.kp 151 | holds '.guard.verdict == "passes_unstable"'
    dsctl stop --no-wait
    dsctl wait --state idle
    dsctl status --json | holds .holding
    dsctl start --no-wait
    dsctl set --dry-run --json post.hold.kp 151 | holds '.guard.verdict == "stable"'
}

@test "a structure's value jumps ahead of the gain that would have made it safe" {
    start_daemon "$CONF/arm.yaml" --set kappa1=0.3
    dsctl start
    dsctl set --dry-run --json model.chi 0.01 kappa1 0.01 | holds '.guard.verdict == "passes_unstable"
        and (.guard.message | test("ramp is unstable until kappa1"))'
}

@test "taking a compensator away is a ramp of its weights" {
    start_daemon "$CONF/pendulum.yaml" "${QUICK[@]}" --set total_delay=50ms
    dsctl set transfer.links.pivot.compensator.a1 -4ms total_delay 60ms
    dsctl start
    dsctl set --json transfer.links.pivot.compensator.type none | holds '.guard.verdict == "stable"'

    dsctl stop
    dsctl load "$CONF/arm-hybrid.yaml" "${QUICK[@]}" --set kappa1=0.3
    dsctl start
    dsctl set --json transfer.links.joint.compensator.type none | holds '.guard.verdict == "unstable"
        and .guard.boundaries[0].name == "transfer.links.joint.compensator.a1"'
}

@test "refuse stops an unstable set, load and start, unless they are forced" {
    start_daemon "$CONF/arm.yaml" --set guard=refuse
    refused 'unstable above kappa1 = 0.438' set kappa1 0.5
    refused 'unstable above' set kappa1 0.5 guard off
    refused 'unstable above' load "$CONF/arm.yaml" --set kappa1=0.5
    script <<<'guard = daemon.refusal("set", values={"kappa1": 0.5}).data["guard"]
assert guard["refused"] and guard["verdict"] == "unstable"'

    dsctl set --json --force kappa1 0.5 | holds '.guard.forced and (.guard.refused | not)'
    refused 'unstable above' start
    dsctl status --json | holds '.state == "idle"'
    dsctl start --force
    dsctl stop
    dsctl load --json --force "$CONF/arm.yaml" --set kappa1=0.6 |
        holds '.guard.forced and (.warnings[0] | test("guard is now warn"))'

    # The journal has the guard's figures only where it was overruled.
    dsctl set kappa1 0.125
    until grep 'set by .*"value": 0.125' daemon.log >line; do dsctl wait --ticks 10; done
    [[ $(<line) != *'"guard"'* ]]
    grep 'set by .*"value": 0.5,.*"forced": true' daemon.log
}

@test "refuse blocks neither the way back to stability nor what cannot affect it" {
    start_daemon "$CONF/pendulum.yaml" "${QUICK[@]}" --set total_delay=300ms --set guard=refuse
    dsctl start --force --json | holds '.guard.verdict == "unstable"'
    dsctl set --json log.decimation 2 trips.swing.max_abs 15mm excitation.kick.amplitude 1N |
        holds '.guard.verdict == "unchecked" and .warnings == []'
    dsctl set --json total_delay 50ms |
        holds '.guard.verdict == "passes_unstable" and .guard.forced == false'
    dsctl stop
    dsctl set --force total_delay 120ms
    dsctl tare force --duration 10ms
}

@test "a dry run only asks, even with the guard off" {
    start_daemon "$CONF/arm.yaml" --set guard=off
    before=$(dsctl save)
    run -0 dsctl set --dry-run kappa1 0.5
    [[ $output == *"unstable above kappa1 = 0.438"*"nothing has changed" ]]
    [[ $(dsctl save) == "$before" ]]
    dsctl set --json kappa1 0.5 | holds '.guard.verdict == "unchecked" and .warnings == []'
    dsctl set guard refuse
    dsctl set --dry-run --json kappa1 0.6 | holds '.guard.refused and .tick == null'
}

@test "the boundary is the same however far beyond it the value lies" {
    start_daemon "$CONF/arm.yaml"
    for value in 1.5 1e4 1e7 1e10; do
        run -0 dsctl set --dry-run kappa1 "$value"
        [[ $output == *"unstable above kappa1 = 0.438"* ]]
    done
}

@test "without a model of the hardware it cannot tell" {
    cat >blind.yaml <<'YAML'
inputs: {a: m/s2}
feedback: {sensor1: inputs.a, unit: N, delay: 10 ms}
outputs: {force: {unit: N, source: feedback.out, limit: 1 N, safe: {value: 0 N}}}
rig: {sensors: {a: {noise: 0.1}}}
YAML
    start_daemon blind.yaml
    dsctl set --json kappa1 0.1 | holds '.guard.verdict == "unknown"
        and (.warnings[0] | test("^cannot tell.*no model of the hardware.*inputs.a"))'
    dsctl set guard refuse
    refused 'cannot tell' set kappa1 0.2
    refused 'cannot tell' start
}

# A mass of 1 kg on 100 N/m and 2 N s/m, whose position is fed back after 50 ms. The first zero of
# 100 - w^2 + 2 i w - kappa exp(-0.05 i w) is at kappa = -42.349.
@test "a measured response stands for a missing model, within its band" {
    "$PYTHON" >measured.yaml <<'PY'
import numpy as np
hertz = np.geomspace(0.5, 20, 300)
h = 1 / (100 - (2 * np.pi * hertz)**2 + 4j * np.pi * hertz)
print(f"""inputs: {{x: m}}
feedback: {{sensor1: inputs.x, unit: N, delay: 50 ms}}
outputs: {{force: {{unit: N, source: feedback.out, limit: 1 N, safe: {{value: 0 N}}}}}}
rig:
  sensors: {{x: {{noise: 0}}}}
  responses:
    x: {{output: force, input: x, frequencies: {hertz.round(6).tolist()},
        real: {h.real.round(8).tolist()}, imaginary: {h.imag.round(8).tolist()}}}""")
PY
    start_daemon measured.yaml
    dsctl set --json kappa1 -10 | holds '.guard.verdict == "stable"
        and (.guard.message | test("^stable; .*measured from 0.5 to 20 Hz, if the rig is stable"))'
    dsctl set --json kappa1 -60 | holds '.guard | .verdict == "unstable"
        and (.boundaries[0].value | near(-42.349; 0.05)) and (.message | test("0.5 to 20 Hz"))'
    dsctl stability --json | holds '.stable == false and .measured.to == 20'
    dsctl set --json kappa1 90 | holds '.guard | .verdict == "unknown"
        and (.message | test("^cannot tell.*ends at 0.5 Hz"))'
}

@test "an adaptive compensator is judged at the weights that it has reached" {
    local link=transfer.links.pivot.compensator weights

    start_daemon "$CONF/pendulum-lab.yaml" "${QUICK[@]}" --set "$link.type=adaptive" \
        --set "$link.a0=1" --set "$link.a1=0" --set "$link.a2=0" \
        --set excitation.chirp.from=5Hz --set excitation.chirp.amplitude=0.5N
    dsctl start
    script <<'PY'
while daemon.call("get", name="transfer.pivot.a1")["value"] < 0.012:
    daemon.call("wait", tick=daemon.call("status")["tick"] + 100)
PY
    # Without a lead the first switch is at 77 ms of added delay.
    weights=$(dsctl stability --json --over added_delay --range 0:120ms)
    holds '.crossings[0].value > 0.085' <<<"$weights"
    dsctl stability --json --over added_delay --range 0:120ms --set "$link.a1=0" \
        --set "$link.a2=0" | holds '.crossings[0].value < 0.085'
    dsctl set --json --dry-run added_delay 120ms | holds '.guard.boundaries[0].value > 0.085'
}

@test "a ramp of the delay meets the boundaries that a sweep finds" {
    start_daemon "$CONF/link-control.yaml" "${QUICK[@]}"
    dsctl start
    dsctl stability --json --over delay --range 50:300ms >sweep.json
    dsctl set --json --dry-run delay 300ms | holds "$(<sweep.json) as \$sweep | .guard.boundaries
        | (.[0].value | near(\$sweep.crossings[0].value; 1e-6))
        and (.[1].value | near(\$sweep.crossings[1].value; 1e-6))"
}

@test "on a card the rig section is the model, and an input that is only recorded needs none" {
    [[ -z $DS_SANITIZED ]] || skip "the sanitizers lock no memory"
    chrt --fifo 80 true || skip "this host gives no right to SCHED_FIFO"
    prlimit --memlock=unlimited true || ((EUID == 0)) || skip "nor to lock memory"
    head -c 12 /dev/zero >card
    sed "s|/dev/comedi0,|$PWD/card, calibration: none,|" "$CONF/benches/ni-pci-6221.yaml" >lab.yaml
    sed -e 's|^daq:.*|daq: {backend: comedi, bench: lab}|' \
        -e 's|^  acceleration: {unit.*|&\n  angle: {unit: rad}|' "$CONF/arm-hybrid.yaml" >card.yaml
    sed '/^rig:/,$d' card.yaml >bare.yaml
    # shellcheck disable=SC2034 # start_daemon reads it
    DAEMON_PREFIX=(env "LD_PRELOAD=$DS_BUILD/tests/shims/card.so")
    start_daemon card.yaml --bench-dir .
    dsctl set --json kappa1 0.5 | holds '.guard.boundaries[0].value | near(0.43816; 0.001)'
    dsctl load --json bare.yaml | holds '.guard.message | test("^cannot tell.*no model")'
}

@test "status, stop and estop overtake a check, and cancel a start" {
    start_stalled "$CONF/arm.yaml"
    script <<'PY'
other = Client()
for method in "stop", "estop":
    daemon.send(request(1, "start") + request(2, "start") + request(3, "status"))
    assert daemon.receive()["id"] == 3
    assert other.call("get", name="kappa1")["value"] == 0
    other.call(method)
    for _ in range(2):
        assert f"start was cancelled: {method}" in daemon.receive()["error"]["message"]

# A reset that was sent before an estop must not clear it.
daemon.send(request(1, "set", values={"kappa1": 0.1}) + request(2, "reset") + request(3, "estop"))
answers = {x["id"]: x for x in (daemon.receive(), daemon.receive())}
assert "cancelled" in answers[2]["error"]["message"] and answers[3]["result"]["state"] == "fault"
os.remove("stall")
assert daemon.receive()["result"]["state"] == "fault"
assert daemon.call("status")["test_tick"] is None
PY
}

@test "changes keep their order, and none is lost" {
    start_stalled "$CONF/arm.yaml"
    script <<'PY'
other = Client()
daemon.send(request(1, "set", values={"kappa1": 0.1}) + request(2, "get", name="kappa1")
            + request(3, "start") + request(4, "wait", settled=True) + request(5, "status"))
assert daemon.receive()["id"] == 5
other.send(request(1, "set", values={"kappa2": 0.05}) + request(2, "status"))
assert other.receive()["id"] == 2
os.remove("stall")

answers = {x["id"]: x["result"] for x in (daemon.receive() for _ in range(4))}
assert answers[2]["value"] == 0.1 and answers[4]["state"] == "running"
assert answers[1]["tick"] <= answers[3]["tick"] <= other.receive()["result"]["tick"]
assert [daemon.call("get", name=name)["value"] for name in ("kappa1", "kappa2")] == [0.1, 0.05]
PY
}

@test "a check that takes too long cannot tell, and the next one can" {
    start_stalled "$CONF/arm.yaml" --set guard=refuse
    refused 'takes too long' set kappa1 0.1
    rm stall
    dsctl set --json kappa1 0.1 | holds '.guard.verdict == "stable"'
}
