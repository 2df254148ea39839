#!/usr/bin/env bats
# dsctl replay.

load ../support/daemon
load ../support/shims

identical() {
    local folder

    for folder; do
        dsctl replay "$folder" --json | holds ".identical and .rows == $(jq .rows "$folder/run.json")" ||
            return
    done
}

# refused TEXT RUN
refused() {
    run -1 dsctl replay "$2" --json
    holds "(.identical | not) and .difference == null and (.reason | test(\"$1\"))" <<<"$output"
}

# edit FILE FILTER
edit() {
    jq -c "$2" "$1" >edited && mv edited "$1"
}

@test "a simulation of every shipped file replays, up to a trip too" {
    for file in "$CONF"/*.yaml "$BATS_TEST_DIRNAME/everything.yaml"; do
        dsctl simulate "$file" --duration 300ms --out "runs/${file##*/}"
    done
    dsctl simulate "$CONF/arm-hybrid.yaml" --duration 1s --set model.initial.v=3 --out runs/trip \
        --json | holds '.state == "fault"'
    identical runs/*
}

@test "a daemon's runs replay from whatever moment they began, through every kind of order" {
    start_daemon "$CONF/arm-hybrid.yaml" --set loop.fade_in=40ms --set loop.fade_out=40ms \
        --set guard=off --set log.auto=true --set rig.sensors.force.bias=0.3N \
        --set rig.sensors.force.noise=0.01N --set log.before_fault=0s --set log.after_fault=0s
    "$PYTHON" - <<'PY'
from rpc import Client

daemon = Client()


def test(between):
    for method, params in [
            ("start", {}), ("wait", {"settled": True}), ("kick", {"amplitude": "3.3 N"}),
            ("set", {"values": {"kappa1": 0.3, "added_delay": "1.7 ms"}}), ("wait", {"ticks": 50}),
            ("set", {"values": {"kappa1": None, "tau": 0.11}}), ("stop", {}),
            ("wait", {"state": "idle"}), ("tare", {"inputs": ["force"], "duration": 0.01}),
            ("start", {}), ("wait", {"ticks": 30}), ("estop", {}), ("reset", {})]:
        daemon.call(method, **params)
        between()


test(lambda: None)
daemon.call("wait", settled=True)
test(lambda: daemon.call("log.start", next=True))
daemon.call("log.start", name="whole", next=True)
test(lambda: None)

# Orders that share a tick keep their order.
daemon.call("start")
at = daemon.call("wait", settled=True)["tick"] + 400
for value in 0.2, 0.1:
    daemon.send_request("set", values={"kappa1": value}, at=at)
assert all("result" in daemon.receive() for _ in range(2))
daemon.call("kick")
daemon.call("wait", ticks=200)
PY
    stop_daemon
    folders=(runs/*)
    ((${#folders[@]} == 17))
    identical "${folders[@]}"
    grep -q '"shutdown"' runs/whole/events.jsonl

    edit runs/whole/events.jsonl 'select(.event != "kick")'
    dsctl replay runs/whole --json | holds '.difference.signal == "excitation.kick"'
}

@test "one changed bit is found on its tick" {
    dsctl simulate "$CONF/arm-hybrid.yaml" --duration 100ms --set model.initial.y=1mm --out run
    flip() {
        rm -rf changed
        cp -r run changed
        "$PYTHON" -c 'import sys, numpy as np
s = np.load("changed/samples.npy", mmap_mode="r+")
s[sys.argv[1]].view("u8")[123] ^= np.uint64(sys.argv[2])' "$@"
        run -1 dsctl replay changed --json
    }
    flip outputs.drive 1
    holds '.identical == false and .rows == 123 and .difference.tick == 123 and
        .difference.signal == "outputs.drive"' <<<"$output"
    flip inputs.force $((1 << 40))
    holds '.difference.tick == 123 and .difference.signal != "inputs.force"' <<<"$output"
}

@test "it says why a run cannot be replayed, and opens no path that a run names" {
    simulate() {
        dsctl simulate "$CONF/arm-hybrid.yaml" --duration 20ms --set model.initial.y=1mm --out "$@"
    }
    simulate thin --set log.decimation=2
    refused 'one row in 2' thin
    refused 'one row in 20' "$DS_SOURCE/tests/samples/format-1"
    simulate few --set 'log.signals=model.*'
    refused 'lacks inputs' few
    simulate inputs --set 'log.signals=inputs.*'
    refused 'nothing to compare' inputs
    simulate some --set 'log.signals=model.y,inputs.*'
    dsctl replay some --json | holds '.identical and .signals == 1 and (.warnings | length) == 1'

    for copy in bare broken other named; do cp -r some $copy; done
    rm bare/engine.bin
    refused 'no engine.bin' bare
    printf damage | dd of=broken/engine.bin bs=1 seek=2000 conv=notrunc status=none
    refused damaged broken
    edit other/run.json '.version = "0.0.1"'
    refused '0.0.1 recorded it' other

    # Opening a pipe that nobody writes to would hang.
    mkfifo pipe
    edit named/run.json ".configuration.daq.bench = \"$PWD/pipe\""
    refused 'configuration is not one' named
}

@test "a run on a card replays without it, through the faults that came from outside" {
    needs_rights
    make_card
    preload card
    start_daemon card.yaml --bench-dir . --set loop.fade_in=20ms --set loop.max_late=1000 \
        --set guard=off --set log.before_fault=0s --set log.after_fault=0s
    dsctl log start --name overrun
    dsctl start
    dsctl kick
    kill -STOP "$(daemon_pid)"
    until [[ $(ps -L -o state= "$(daemon_pid)" | sort -u) == T ]]; do :; done
    sleep 0.55
    kill -CONT "$(daemon_pid)"
    dsctl wait --state fault
    dsctl reset

    dsctl log start --next --name unplugged
    dsctl start
    dsctl kick
    printf '\1' | dd of=card conv=notrunc status=none
    dsctl wait --state fault
    dsctl wait --ticks 20
    dsctl log start --next --name reopened
    printf '\0' | dd of=card conv=notrunc status=none
    dsctl reset
    stop_daemon
    rm card lab.yaml

    grep -q '"cause":"overrun"' runs/overrun/events.jsonl
    grep -q '"cause":"card"' runs/unplugged/events.jsonl
    identical runs/overrun runs/unplugged
    refused 'opened again' runs/reopened

    # Long delay lines are copied only while that can do no harm.
    make_card
    start_daemon card.yaml --bench-dir . --set loop.fade_in=20ms --set guard=off \
        --set transfer.max_delay=200s
    dsctl log start --name before --json | holds 'all(.warnings[]; test("replayed") | not)'
    dsctl start
    dsctl log start --next --name during --json | holds 'any(.warnings[]; test("replayed"))'
    stop_daemon
    identical runs/before
    refused 'no engine.bin' runs/during
}
