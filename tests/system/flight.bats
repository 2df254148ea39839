#!/usr/bin/env bats
# The flight recorder. Its window is shortened to 600 ticks before a fault and 400 after.

load ../support/daemon

start_hybrid() {
    start_daemon "$CONF/arm-hybrid.yaml" --set loop.fade_in=20ms --set loop.fade_out=20ms \
        --set guard=off --set log.before_fault=300ms --set log.after_fault=200ms "$@"
}

# Runs Python from standard input, with a client, and saved(): the newest fault's run once closed.
converse() {
    "$PYTHON" -c '
import sys
import numpy as np
import run_folder
from rpc import Client

daemon = Client()

def saved():
    daemon.call("wait", settled=True)
    while (flight := daemon.call("status")["log"]["flight"])["active"]:
        daemon.call("wait", ticks=50)
    return run_folder.load(flight["path"])

exec(sys.stdin.read())'
}

@test "by default it keeps 10 s and 2 s more, in under 32 MB on every shipped file" {
    for file in "$CONF"/*.yaml; do
        start_daemon "$file"
        [[ $(dsctl get log.before_fault) == 10 && $(dsctl get log.after_fault) == 2 ]]
        dsctl log start
        dsctl estop
        dsctl wait --settled
        # shellcheck disable=SC2154 # start_daemon sets it
        locked=$(awk '/^VmLck/ { print $2 }' "/proc/$(pgrep --parent "$daemon_job")/status")
        [[ -n $DS_SANITIZED ]] || ((locked < 32000))
        stop_daemon
    done
}

@test "a trip is saved with logging off, with its events and the settings of its first row" {
    start_hybrid
    converse <<'PY'
assert daemon.call("status")["log"]["flight"]["path"] is None
daemon.call("start")
sets = [(daemon.call("set", values={"kappa1": 0.1})["tick"], 0.1)]
daemon.call("wait", ticks=700)
sets.append((daemon.call("set", values={"kappa1": 0.2})["tick"], 0.2))
daemon.call("kick", amplitude="500 N")
fault = daemon.call("wait", state="fault")["fault"]
s, run, events = saved()

first = fault["tick"] - 600
assert (s["tick"] == np.arange(first, fault["tick"] + 401)).all()
assert run["complete"] and run["flight"] == fault
assert list(s.dtype.names[3:]) == [signal["name"] for signal in daemon.call("list")["signals"]]
assert s["tick"][s["flags"] & 32 != 0][0] == fault["tick"]

in_force = [value for tick, value in sets if tick < first][-1]
assert run["parameters"]["feedback.kappa1"] == in_force
assert float(run["configuration"]["feedback"]["kappa1"]) == in_force
assert [e["tick"] for e in events if e["event"] == "set"] == [t for t, _ in sets if t >= first]
assert [e["reason"] for e in events if e["event"] == "fault"] == [fault["reason"]]
assert all(first <= e["tick"] <= s["tick"][-1] for e in events)
PY
    folders=(runs/*)
    [[ ${#folders[@]} == 1 && $(dsctl status) == *"$PWD/${folders[0]}"* ]]
    dsctl plot "${folders[0]}" --out fault.svg
    grep -q fault fault.svg
}

@test "it has every signal at full rate, while a decimated run of one goes on" {
    start_hybrid --set log.signals=model.y --set log.decimation=10
    converse <<'PY'
daemon.call("log.start", name="open")
daemon.call("start")
daemon.call("wait", settled=True)
daemon.call("kick")
watcher = Client()
watcher.call("stream", signals=["inputs.force"], count=100)
rows = watcher.receive()["params"]["rows"]
daemon.call("estop")
s, run, events = saved()

assert run["decimation"] == 1 and (np.diff(s["tick"]) == 1).all()
force = dict(zip(s["tick"], s["inputs.force"]))
assert all(force[row[0]] == row[3] for row in rows if row[0] >= s["tick"][0])
assert daemon.call("log.stop")["dropped"] == 0
s, run, events = run_folder.load("runs/open")
assert (np.diff(s["tick"]) == 10).all() and "fault" in [e["event"] for e in events]
PY
}

# bats test_tags=races
@test "faults in quick succession each have their window, and resets do not end it" {
    start_hybrid
    converse <<'PY'
import glob

daemon.call("wait", tick=700)
ticks = []
for _ in range(4):
    ticks.append(daemon.call("estop")["tick"])
    daemon.call("reset")
saved()
ticks.append(daemon.call("estop")["tick"])
saved()

runs = [run_folder.load(folder) for folder in glob.glob("runs/fault-*")]
assert len(runs) == daemon.call("status")["log"]["flight"]["count"] >= 2
for tick in ticks:
    assert any(np.isin(np.arange(tick - 600, tick + 401), s["tick"]).all() and
               any(e["event"] == "fault" and e["tick"] == tick for e in events)
               for s, run, events in runs)
PY
}

@test "a fault's run is listed with its own cause, though it reaches back over another" {
    start_hybrid --set log.before_fault=10s --set log.after_fault=0s
    dsctl estop
    dsctl reset
    dsctl wait --ticks 2
    dsctl set rig.card_lost true
    dsctl wait --state fault
    dsctl wait --settled
    dsctl runs --json | holds '[.runs[].fault | test("card")] | sort == [false, true]'
}

@test "after the fault of a test, a load or a lapsed lease waits for the rest of the window" {
    start_hybrid
    converse <<'PY'
text = daemon.call("save")["text"]
for leased in False, True:
    user = Client()
    if leased:
        user.call("lease", label="hunt", timeout=60, restore=text)
    user.call("start")
    user.call("wait", settled=True)
    tick = user.call("estop")["tick"]
    user.call("reset")
    if not leased:
        user.call("load", text=text)
    user.close()
    while daemon.call("status")["lease"]:
        daemon.call("mark", text="a tick passes")
    assert saved()[0]["tick"][-1] == tick + 400
PY
}

# bats test_tags=races
@test "a load after a fault at rest, or a shutdown, closes its run at once and whole" {
    start_hybrid --set log.after_fault=60s
    dsctl wait --tick 700
    tick=$(dsctl estop --json | jq .tick)
    dsctl wait --settled
    loaded=$(dsctl load "$CONF/arm.yaml" --json | jq .tick)
    dsctl reset
    first=$(dsctl status --json | jq -r .log.flight.path)
    again=$(dsctl estop --json | jq .tick)
    stop_daemon

    "$PYTHON" -m run_folder "$first" "s['tick'] == $tick - 600 + np.arange(len(s))" \
        "$tick <= s['tick'][-1] < $loaded" 'run["complete"] and run["rate"] == 2000'
    folders=(runs/*)
    "$PYTHON" -m run_folder "${folders[1]}" 'run["complete"] and run["rate"] == 1000' \
        "$again in s['tick']" '"model.x2" in s.dtype.names' \
        '"shutdown" in [e["event"] for e in events]'
}

@test "when room is short, the fault of a test is saved but an estop at rest is not" {
    start_hybrid --set log.reserve_mb=2000000000
    converse <<'PY'
while daemon.call("status")["log"]["free"] is None:
    daemon.call("wait", ticks=10)
daemon.call("estop")
status = daemon.call("status")
assert status["log"]["flight"]["path"] is None
assert any("not saved" in warning and "MB are free" in warning for warning in status["warnings"])

daemon.call("reset")
daemon.call("start")
daemon.call("wait", settled=True)
tick = daemon.call("estop")["tick"]
assert saved()[1]["flight"]["tick"] == tick
assert daemon.call("status")["log"]["flight"]["error"] is None
PY
    grep -q 'not saved' daemon.log
}
