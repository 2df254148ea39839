#!/usr/bin/env bats
# Procedures on the daemon: timing, and how each way of ending leaves the rig.

load ../support/daemon

hybrid() {
    start_daemon "$CONF/arm-hybrid.yaml" --set loop.fade_in=20ms --set loop.fade_out=20ms
}

finished_steps() {
    grep -c '"kind"' out/points.jsonl
}

# Returns once the plan has changed the gain and noted that, and its run is open. It then waits.
begin_long_plan() {
    echo 'steps: [record: long, wait: 10 ms, set: {kappa1: 0.3}, wait: 90 s]' >long.yaml
    dsctl run long.yaml --out out --detach --json >detached.json
    until [[ $(dsctl get kappa1) == 0.3 && $(finished_steps) == 3 ]]; do
        dsctl wait 20ms >/dev/null
    done
    dsctl wait --settled
}

is_as_found() {
    dsctl status --json | holds '.state == "idle" and .lease == null and (.log.active | not)'
    [[ $(dsctl get kappa1) == 0 ]]
    holds .complete <runs/out-long/run.json
}

@test "a plan gives on the daemon what its rehearsal gave, unless it says that it was late" {
    # Late orders may bunch up, and a second kick would then be refused for the first.
    echo 'steps: [record: r, set: {kappa1: 0.2}, kick, wait: 150 ms, set: {kappa2: 0.1},
                  wait: 51 ms, mark: here, wait: 100 ms]' >plan.yaml
    hybrid
    dsctl save >test.yaml
    dsctl run plan.yaml test.yaml --out rehearsal
    dsctl run plan.yaml --out real --json >result.json
    holds '.finished == 8 and (.runs[0] | endswith("runs/real-r"))' <result.json

    "$PYTHON" - <<'CODE'
import json
import numpy as np

def read(run):
    events = [json.loads(line) for line in open(run + "/events.jsonl")]
    begin = next(event["tick"] for event in events if event["event"] == "begin")
    samples = np.load(run + "/samples.npy")
    return ([e["tick"] - begin for e in events if e["event"] in ("kick", "mark")],
            samples[samples["tick"] >= begin]["model.y"])

ticks, rehearsed = read("rehearsal/r")
real_ticks, real = read("runs/real-r")
late = any("late" in warning for warning in json.load(open("result.json"))["warnings"])
assert ticks[1] - ticks[0] == 402
assert late or (ticks == real_ticks and np.array_equal(*(y[:ticks[1] + 200] for y in (real, rehearsed))))
CODE
}

@test "a detached procedure is found through the daemon, keeps others out, and can be cancelled" {
    hybrid
    begin_long_plan
    run -1 dsctl set kappa2 0.1
    [[ $output == *"leased to 'run $PWD/out'"* ]]
    run -1 dsctl run long.yaml --out second
    [[ ! -e second ]]

    dsctl cancel --json | holds '.cancelled'
    is_as_found
    run -1 dsctl attach out
    [[ $output == *"step 4, line 1: interrupted"* ]]
    run -1 dsctl attach
}

@test "when a procedure is killed, the daemon stops the test and puts the settings back" {
    hybrid
    begin_long_plan
    kill -KILL "$(jq .pid detached.json)"
    # The recorder closes the run on its own thread, perhaps after the lease has gone.
    until dsctl status --json | holds '.lease == null and (.log.active | not)' >/dev/null; do
        dsctl wait 20ms >/dev/null || true
    done

    is_as_found
    run -1 dsctl attach out
    [[ $output == *"was killed"* ]]
    (($(finished_steps) == 3))
}

@test "anyone's stop ends a procedure" {
    hybrid
    begin_long_plan
    dsctl stop
    run -1 dsctl attach out
    [[ $output == *"stopped from elsewhere"* ]]
    is_as_found
}

@test "a fault ends a procedure and stays, and after a reset the plan resumes" {
    hybrid
    begin_long_plan
    dsctl estop
    run -1 dsctl attach out
    [[ $output == *"fault: estop"*"--resume"*"is in $PWD/out" ]]
    run -1 dsctl run long.yaml out/test.yaml --resume out
    [[ $output == *"a rehearsal must not go on"* ]]
    sed -i 's/90 s/50 ms/' long.yaml
    run -1 dsctl run long.yaml --resume out
    [[ $output == *"reset first"* ]]

    dsctl reset
    dsctl run long.yaml --resume out --json | holds '.finished == 4 and (.cautions | map(select(test("began"))) == [])'
    holds '.parameters["feedback.kappa1"] == 0.3' <runs/out-long.2/run.json
    is_as_found
}

@test "a procedure leaves a running test alone" {
    hybrid
    dsctl start
    run -1 dsctl hunt --over kappa1 --range 0:1 --out out
    [[ $output == *"stop it first"* && ! -e out ]]
    dsctl status --json | holds '.state == "running" and .lease == null'
}
