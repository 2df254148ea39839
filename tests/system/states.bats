#!/usr/bin/env bats
# The daemon's states, what it refuses in each, and how it begins and ends.

load ../support/daemon
load ../support/shims

start_hybrid() {
    start_daemon "$CONF/arm-hybrid.yaml" --set loop.fade_in=20ms --set loop.fade_out=20ms "$@"
}

status_holds() {
    dsctl status --json | holds "$1"
}

# refused TEXT COMMAND...: dsctl fails with this in its message, and no parameter has changed.
refused() {
    local text=$1 before
    shift

    before=$(dsctl save)
    run -1 dsctl "$@"
    [[ $output == *"$text"* ]]
    [[ $(dsctl save) == "$before" ]]
}

@test "a new daemon is idle, and moves nothing" {
    start_hybrid --set outputs.drive.centre=5mm
    dsctl log start --name idle
    dsctl wait --ticks 100
    dsctl log stop
    status_holds '.state == "idle" and .phase == "rest" and .test_tick == null and .fault == null'
    "$PYTHON" -m run_folder runs/idle 's["outputs.drive"] == 0' 's["flags"] | 1 == 1' \
        's["inputs.force"].std() > 0'
}

@test "start and stop go through the states in order, and refuse what does not fit" {
    start_hybrid
    refused 'not running' kick
    dsctl stop
    dsctl log start --name states

    dsctl start
    status_holds '.state == "running" and .phase == "steady" and .test_tick < .tick'
    refused 'already running' start
    dsctl set loop.fade_out 1000s
    dsctl stop --no-wait
    status_holds '.state == "stopping" and .phase == "fade_out"'
    refused 'still stopping' start
    refused 'on their way to rest' load "$CONF/arm.yaml"

    dsctl estop
    dsctl reset
    dsctl set loop.fade_out 20ms
    dsctl start
    dsctl stop
    dsctl log stop
    jq -s 'map(.state // empty)' runs/states/events.jsonl |
        holds '.[:3] == ["running", "stopping", "fault"]
            and .[-4:] == ["idle", "running", "stopping", "idle"]'
}

@test "estop is a fault from any state, which only reset ends" {
    start_hybrid
    for before in status start; do
        dsctl $before
        tick=$(dsctl estop --json | jq .tick)
        status_holds ".state == \"fault\" and .fault.tick == $tick"
        refused 'reset first' start
        run -1 dsctl stop
        status_holds '.state == "fault"'
        dsctl reset
        status_holds '.state == "idle" and .fault == null'
    done
}

@test "reset names the tick at which the outputs have come to rest" {
    start_hybrid --set outputs.drive.centre=5mm
    dsctl start
    tick=$(dsctl estop --json | jq .tick)

    # 5 mm at 20 mm/s take 500 ticks.
    [[ $(dsctl reset) =~ ^idle\ at\ tick\ ([0-9]+)$ ]]
    ((BASH_REMATCH[1] >= tick + 490))
}

@test "a fault keeps its first cause, through an estop, a rebuild and a load" {
    start_hybrid
    dsctl start
    dsctl kick 500N
    first=$(dsctl wait --state fault --json | jq -c .fault)
    holds '.reason | startswith("trips.swing")' <<<"$first"

    dsctl estop
    dsctl wait --settled
    dsctl set loop.rate 1kHz
    dsctl load "$CONF/arm.yaml"
    status_holds ".state == \"fault\" and .fault == $first"
    refused trips.swing start
    dsctl reset
    dsctl start
}

@test "load, and a set that is not live, are taken only at rest" {
    start_hybrid
    dsctl start
    refused 'stop it first' set loop.rate 1kHz
    refused 'stop it first' set kappa1 0.1 loop.rate 1kHz
    refused 'stop it first' load "$CONF/arm.yaml"
    status_holds '.state == "running" and .rate == 2000'

    dsctl stop
    refused 'restart it' set loop.priority 10
    tick=$(dsctl set loop.rate 500Hz --json | jq .tick)
    status_holds '.state == "idle" and .rate == 500'
    dsctl load "$CONF/arm.yaml" --set kappa1=0.25 --json | holds ".tick > $tick"
    status_holds '.rate == 1000 and (.file | endswith("arm.yaml"))'
    [[ $(dsctl get kappa1) == 0.25 ]]
}

@test "an output that a PID holds is not at rest until it is released" {
    start_daemon "$DS_SOURCE/tests/system/everything.yaml"
    dsctl start
    dsctl stop
    status_holds '.state == "idle" and .holding'
    refused 'stop --release' load "$CONF/arm.yaml"
    dsctl stop --release
    dsctl load "$CONF/arm.yaml"
}

@test "a refused set or load changes nothing" {
    start_hybrid
    refused 'kappa1' set kappa2 0.1 kapa1 0.1
    refused 'delay' set kappa1 0.1 delay 3kg
    refused 'model.M' set kappa1 0.1 model.M -1
    refused 'kappa1' set kappa1 nan
    refused 'from -1 to 1 s' set transfer.links.joint.compensator.a1 4

    sed 's/chi: 0.05/chi: -1/; s/mu: 1 /mew: 1 /' "$CONF/arm.yaml" >bad.yaml
    refused 'bad.yaml:13' load bad.yaml
    [[ $output == *bad.yaml:14* ]]
    refused 'bench' load "$CONF/arm-hybrid.yaml" --set daq.backend=comedi --set daq.bench=./lab.yaml
    refused 'log.buffer' load "$CONF/arm.yaml" --set log.buffer=1e6s

    dsctl start
    status_holds '.state == "running" and (.file | endswith("arm-hybrid.yaml"))'
}

@test "several names in one set take effect on one tick, or not at all" {
    start_hybrid --set rig.sensors.force.noise=0 --set rig.sensors.acceleration.noise=0
    dsctl log start --name both
    refused bias set rig.sensors.force.bias 50N rig.sensors.acceleration.bias 1kg
    dsctl wait --ticks 10
    tick=$(dsctl set rig.sensors.force.bias 50N rig.sensors.acceleration.bias 1m/s2 --json | jq .tick)
    dsctl log stop
    "$PYTHON" -m run_folder runs/both "(s['inputs.force'] > 25) == (s['tick'] >= $tick)" \
        "(s['inputs.acceleration'] > 0.5) == (s['tick'] >= $tick)" "s['tick'][-1] >= $tick" \
        "[(e['tick'], len(e['changes'])) for e in events] == [($tick, 2)]"
}

@test "what save writes, load takes back unchanged, for every shipped file" {
    values() { dsctl list --json | jq -S '.parameters | map({(.name): .value}) | add'; }

    start_hybrid
    for file in "$CONF"/*.yaml "$DS_SOURCE/tests/system/everything.yaml"; do
        dsctl load "$file"
        dsctl set loop.fade_out 0.12345678901234568
        values >before
        dsctl save saved.yaml --force

        dsctl load "$CONF/arm.yaml" --set kappa1=0.1
        dsctl load saved.yaml
        values | diff before -
        dsctl save | diff saved.yaml -
        holds '.["loop.fade_out"] == 0.12345678901234568' <before
    done
}

@test "a bench that was given by its path comes back through save and load" {
    make_card
    start_daemon "$CONF/arm-hybrid.yaml" --set "daq.bench=$PWD/lab.yaml"
    dsctl save saved.yaml
    bench=$(dsctl save --json | jq .bench)
    dsctl load "$CONF/arm.yaml"
    mv lab.yaml other.yaml
    dsctl load saved.yaml
    dsctl save --json | holds ".bench == $bench and .bench != null"
    run -1 dsctl load saved.yaml --set "daq.bench=$PWD/other.yaml"
    [[ $output == *'bare name'* ]]
}

@test "status counts each tick's seconds at the rate that it had" {
    start_daemon "$CONF/arm.yaml" --set loop.rate=100
    dsctl wait --tick 10
    tick=$(dsctl set loop.rate 10kHz --json | jq .tick)
    # The new loop may take a few ticks before it answers, which count 0.01 s too much here.
    status_holds "(.time - (.tick - $tick) / 1e4) as \$before | \$before >= 0.1 and \$before <= $tick / 100 + 1e-9"
}

@test "SIGTERM takes the outputs through their safe slew, and closes the run" {
    start_hybrid --set outputs.drive.centre=4mm --set outputs.drive.safe.slew=10mm/s
    dsctl log start --name ended
    dsctl start
    stop_daemon

    [[ ! -e socket ]]
    "$PYTHON" - <<'PY'
import numpy as np
import run_folder

s, run, events = run_folder.load("runs/ended")
tick = next(e["tick"] for e in events if e["event"] == "shutdown")
s = s[s["tick"] >= tick - 1]
drive, enabled = s["outputs.drive"], s["flags"] & run["flags"]["enabled"]["mask"] != 0
expected = np.maximum(drive[0] - 0.010 * (s["time"] - s["time"][0]), 0)

assert run["complete"] and drive[0] > 0.001 and drive[-1] == 0
assert abs(drive - expected).max() < 1e-12
assert enabled[drive > 0].all() and not enabled[-1]
PY
}

@test "a second daemon is refused, and the first goes on" {
    start_hybrid
    dsctl start
    run -1 timeout 20 dynsubd --config "$CONF/arm.yaml"
    [[ $output == *'another daemon is running'* ]]
    run -1 dynsubd --make-safe
    status_holds '.state == "running" and .rate == 2000'
}

@test "a stale socket is cleared, and a file in its place is not" {
    start_hybrid
    # shellcheck disable=SC2154 # start_daemon sets it
    kill -KILL "$(pgrep --parent "$daemon_job")"
    wait "$daemon_job" || true
    [[ -S socket ]]
    run -3 dsctl status

    start_hybrid
    status_holds '.state == "idle"'
    [[ $(stat -c %a socket) == 660 ]]
    stop_daemon

    echo precious >socket
    run -1 timeout 20 dynsubd --config "$CONF/arm.yaml"
    [[ $output == *'is no socket'* && $(<socket) == precious ]]
}

@test "a bad configuration gives 78, and a bad command line 2" {
    launch() { timeout 20 dynsubd "$@"; }

    sed 's/chi: 0.05/chi: -1/; s/mu: 1 /mew: 1 /' "$CONF/arm.yaml" >bad.yaml
    run -78 launch --config bad.yaml
    [[ $output == *bad.yaml:13*bad.yaml:14* ]]
    run -78 launch --config missing.yaml
    run -78 launch --config "$CONF/arm.yaml" --set loop.rate=99
    run -78 launch --config "$CONF/arm.yaml" --set loop.cpu=1023
    [[ $output == *loop.cpu* ]]

    run -2 launch
    run -2 launch --config
    run -2 launch --config "$CONF/arm.yaml" --fast
    run -2 launch --config "$CONF/arm.yaml" extra
    run -2 launch --config "$CONF/arm.yaml" --set kappa1
    run -2 launch --config "$CONF/arm.yaml" --make-safe
    run -2 launch -xy
    [[ $output == *'unknown option -x'* && ! -e socket ]]
}

@test "on a card a position output needs its sensor, or must say that it has none" {
    local card=("$CONF/arm-hybrid.yaml" --bench-dir "$CONF/benches" --set daq.backend=comedi
        --set daq.bench=ni-pci-6221)

    dsctl check "${card[@]}"
    run -1 dsctl check "${card[@]}" --set transfer.links.joint.position=null
    [[ $output == *"outputs.drive.sensor: missing"*slammed* ]]
    dsctl check "${card[@]}" --set transfer.links.joint.position=null --set outputs.drive.sensor=none
}
