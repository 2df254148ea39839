#!/usr/bin/env bats
# Runs that the daemon records, opened with NumPy.

load ../support/daemon

start_hybrid() {
    start_daemon "$CONF/arm-hybrid.yaml" --set loop.fade_in=20ms --set loop.fade_out=20ms "$@"
}

# run_holds NAME CLAIM...
run_holds() {
    "$PYTHON" -m run_folder "runs/$1" "${@:2}"
}

@test "a run holds every tick from log start to log stop, as the stream saw it" {
    start_hybrid
    dsctl start
    dsctl set kappa1 0.25
    first=$(dsctl log start --name whole --json | jq .tick)
    dsctl kick
    dsctl stream model.y --count 200 >stream.csv
    dsctl log stop --json >stopped
    end=$(jq .tick stopped)

    holds ".rows == $end - $first and .dropped == 0 and .path == \"$(realpath runs/whole)\"" <stopped
    run_holds whole "s['tick'] == np.arange($first, $end)" 's["time"] == s["tick"] / 2000' \
        'run["complete"] and run["rows"] == len(s) and run["backend"] == "sim"' \
        'run["parameters"]["feedback.kappa1"] == 0.25' \
        '{"name": "inputs.force", "unit": "N"} in run["signals"]'
    "$PYTHON" - <<'PY'
import numpy as np

s = np.load("runs/whole/samples.npy")
streamed = np.loadtxt("stream.csv", delimiter=",", skiprows=1)
recorded = s["model.y"][np.isin(s["tick"], streamed[:, 0])]
assert len(recorded) == 200 and recorded.std() > 0 and (recorded == streamed[:, 3]).all()
PY
}

@test "each event has its tick and its asker" {
    start_hybrid
    dsctl log start --name events
    "$PYTHON" - <<'PY'
import os, pwd
import run_folder
from rpc import Client

daemon = Client()
text = 'a "mark",\n=1+1 \u00b5m'
asked = []
for method, params in [("start", {}), ("set", {"values": {"kappa1": 0.2}}),
                       ("kick", {"amplitude": "5 N"}), ("mark", {"text": text}), ("stop", {}),
                       ("estop", {}), ("reset", {})]:
    asked.append((method, daemon.call(method, **params)["tick"]))
    daemon.call("wait", settled=True)
    daemon.call("wait", ticks=130)
daemon.refusal("kick")
daemon.call("log.stop")

s, run, events = run_folder.load("runs/events")
me = f"{pwd.getpwuid(os.getuid()).pw_name} (pid {os.getpid()})"
assert [(e["event"], e["tick"]) for e in events if e["by"] == me] == asked
assert {e["event"] for e in events if e["by"] is None} == {"state", "fault", "begin"}

event = {e["event"]: e for e in events}
assert event["mark"]["text"] == text and event["kick"]["amplitude"] == 5
assert event["set"]["changes"] == [{"name": "feedback.kappa1", "old": 0, "value": 0.2, "unit": ""}]

# The kick is a half sine, which is zero on its own tick and at its peak 30 ms later.
assert s["tick"][s["excitation.kick"].argmax()] == event["kick"]["tick"] + 60
faulty = s["tick"][s["flags"] & run["flags"]["fault"]["mask"] != 0]
assert (faulty[0], faulty[-1] + 1) == (event["estop"]["tick"], event["reset"]["tick"])
PY
}

@test "--next loses no tick between runs, and each has its own signals and decimation" {
    start_hybrid --set rig.sensors.force.bias=100N --set rig.sensors.force.hum=50N \
        --set rig.sensors.force.hum_frequency=200Hz
    dsctl log start --name all
    run -1 dsctl log start
    [[ $output == *--next* ]]
    dsctl wait --ticks 100
    tick=$(dsctl log start --next --name few --signals 'inputs.f*,model.y' --decimation 10 --json |
        jq .tick)
    dsctl wait --ticks 600
    dsctl log stop

    run_holds all "s['tick'][-1] == $tick - 1" 'run["complete"]' 's["inputs.force"].std() > 30'

    # Every tenth tick has the same phase of the hum, which unfiltered would pass for an offset.
    run_holds few "s['tick'] == $tick + 10 * np.arange(len(s))" 'run["decimation"] == 10' \
        's.dtype.names == ("tick", "time", "flags", "inputs.force", "model.y")' \
        'len(s) >= 60' 'abs(s["inputs.force"][14:-14] - 100) < 0.2'
}

@test "a refused log start leaves the open run going, and overwrites nothing" {
    start_hybrid
    run -1 dsctl log stop
    dsctl log start --name first
    for options in --name=first --name=../out --name=.hidden --signals=modle.y --decimation=10001; do
        run -1 dsctl log start --next "$options"
    done
    run -1 dsctl load "$CONF/arm.yaml"
    [[ $output == *'log stop'* ]]
    run -1 dsctl set loop.rate 1kHz

    end=$(dsctl log stop --json | jq .tick)
    run_holds first 'np.diff(s["tick"]) == 1' "s['tick'][-1] == $end - 1" 'run["complete"]'
    [[ $(ls -A runs) == first && ! -e out ]]
}

@test "runs without a name get one each, by the time" {
    start_hybrid --set log.directory=elsewhere --set log.signals=model.y
    for _ in 1 2 3; do dsctl log start --next; done
    dsctl log stop

    folders=(elsewhere/*)
    ((${#folders[@]} == 3))
    for folder in "${folders[@]}"; do
        [[ $folder =~ /[0-9]{8}T[0-9]{6}Z(-[23])?$ ]]
        "$PYTHON" -m run_folder "$folder" 's.dtype.names[3:] == ("model.y",)' 'run["complete"]'
    done
}

@test "log.auto records each test from start to rest, whichever way it ends" {
    start_hybrid --set log.auto=true
    for ending in stop estop; do
        tick=$(dsctl start --json | jq .tick)
        dsctl $ending
        dsctl wait --settled
        dsctl status --json >status.json
        holds '.log.active | not' <status.json
        "$PYTHON" -m run_folder "$(jq -r .log.path status.json)" "s['tick'][0] == $tick" \
            'run["complete"] and events[0]["event"] == "start"' 's["flags"][-1] & 64 == 0' \
            "any(e['event'] == '$ending' for e in events)"
    done

    # A run that was asked for is the user's to end.
    dsctl reset
    dsctl log start --name mine
    dsctl start
    dsctl stop
    dsctl status --json | holds '.log.active and (.log.path | endswith("/mine"))'
    folders=(runs/[!f]*)
    ((${#folders[@]} == 3))
}

@test "a folder that cannot be made is reported, and the test goes on" {
    touch file
    start_hybrid --set log.directory=file/runs --set log.auto=true
    run -1 dsctl log start
    [[ $output == *file/runs* ]]
    dsctl start
    dsctl status --json | holds '.state == "running" and (.log.error | test("file/runs"))'
}

@test "a run opens while it is being written, and after SIGKILL" {
    start_hybrid
    first=$(dsctl log start --name killed --json | jq .tick)
    dsctl start
    until run_holds killed 'len(s) >= 500 and len(events) >= 2' 2>/dev/null; do
        dsctl wait --ticks 500
    done
    # shellcheck disable=SC2154 # start_daemon sets it
    kill -KILL "$(pgrep --parent "$daemon_job")"
    wait "$daemon_job" || true
    daemon_job=

    run_holds killed 'len(s) >= 500 and not run["complete"]' 'events[0]["event"] == "start"' \
        "s['tick'] == $first + np.arange(len(s))" 'abs(s["inputs.force"]) < 10'
    dsctl plot runs/killed --out killed.svg
}
