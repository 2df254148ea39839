#!/usr/bin/env bats
# What becomes of a recording when the disk fails, or the daemon is killed.

load ../support/daemon
load ../support/shims

start_hybrid() {
    start_daemon "$CONF/arm-hybrid.yaml" --set loop.fade_in=20ms --set loop.fade_out=20ms \
        --set guard=off "$@"
}

# With a ring of half a second, on tests/shims/disk.c.
start_on_poor_disk() {
    preload disk
    start_hybrid --set log.buffer=500ms --set log.before_fault=0s "$@"
}

# await FILTER: until the status makes it true. The daemon's time limit ends a vain wait.
await() {
    until dsctl status --json 2>/dev/null | jq -e "$1" >/dev/null; do
        dsctl wait --ticks 200 &>/dev/null || return
    done
}

@test "while the disk hangs the test goes on, and the lost rows are told, counted and marked" {
    start_on_poor_disk
    first=$(dsctl log start --name slow --json | jq .tick)
    dsctl start
    touch disk.hung
    await '.log.dropped > 0 and any(.warnings[]; test("losing rows.*does not answer"))'

    dsctl set kappa1 0.1 2>told
    grep -q 'lost rows\|losing rows' told
    grep -q 'lost rows\|losing rows' daemon.log
    run -1 dsctl log start --next
    [[ $output == *'does not answer'* ]]
    dsctl status --json | holds '.state == "running"'

    rm disk.hung
    await '.log.dropped > 0 and all(.warnings[]; test("does not answer") | not)'
    dsctl wait --ticks 100
    end=$(dsctl log stop --json | jq .tick)
    "$PYTHON" -m run_folder runs/slow "run['complete'] and len(s) + run['dropped'] == $end - $first" \
        "(s['flags'] & 128 > 0) == (np.diff(s['tick'].astype(int), prepend=$first - 1) > 1)" \
        "sum(e['dropped'] for e in events if e['event'] == 'gap') == run['dropped'] > 0" \
        '"set" in [e["event"] for e in events]'
    run -1 dsctl replay runs/slow
    [[ $output == *'a gap, from tick'* ]]
}

@test "a disk that stays hung stops the test if asked, and holds up no command nor the exit" {
    start_on_poor_disk --set log.stop_on_failure=true
    dsctl log start --name hung
    dsctl start --no-wait
    touch disk.hung
    dsctl wait --state idle
    await 'any(.warnings[]; test("does not answer"))'

    dsctl estop
    dsctl reset
    run -1 dsctl log stop
    [[ $output == *'not saved yet'* ]]
    dsctl load "$CONF/arm.yaml"
    stop_daemon
    grep -q 'stop by recorder.*rows' daemon.log
    grep -q 'is cut off' daemon.log
    "$PYTHON" -m run_folder runs/hung 'not run["complete"]'
}

@test "a full disk ends the run where it says, and the test goes on unless asked otherwise" {
    preload disk
    start_hybrid
    first=$(dsctl log start --name full --json | jq .tick)
    dsctl start
    await '.log.rows > 0'
    touch disk.full
    await '.log.error != null'
    dsctl status --json 2>/dev/null |
        holds '.state == "running" and .log.dropped > 0 and (.log.error | test("No space left"))'
    "$PYTHON" -m run_folder runs/full '"No space left" in run["error"] and not run["cut_off"]' \
        "s['tick'] == $first + np.arange(run['rows'])" \
        "(events[-1]['tick'], events[-1]['dropped']) == ($first + len(s), run['dropped'])"

    run -1 dsctl log start
    [[ $output == *'No space left'* && $(ls -A runs) == full ]]

    # An automatic run that cannot begin counts as a failure too.
    dsctl stop
    dsctl set log.auto true log.stop_on_failure true
    dsctl start --no-wait
    dsctl wait --state idle
    grep -q 'stop by recorder.*No space left' daemon.log

    rm disk.full
    dsctl start
    await '.log.active and .log.error == null'
}

@test "a run whose folder is removed ends at once, and leaves a new one of its name alone" {
    start_hybrid
    dsctl log start --name gone
    # The recorder may notice before rm has finished, and write a last run.json.
    until rm -rf runs; do :; done
    await '.log.active == false and (.log.error | test("was removed"))'
    run -1 dsctl log stop
    [[ $output == *'was removed'* ]]

    dsctl log start --name twice --signals model.y
    mv runs/twice moved
    dsctl log start --next --name twice
    "$PYTHON" -m run_folder moved 'run["complete"] and len(run["signals"]) == 1'
    "$PYTHON" -m run_folder runs/twice 'not run["complete"] and len(run["signals"]) > 1'
}

@test "short room is told before log start, by it, and by a start that records" {
    start_hybrid --set log.reserve_mb=2000000000
    await 'any(.warnings[]; test("room is short.*MB are free.*dsctl remove"))'
    dsctl log start --json | holds '.warnings[0] | test("room is short.* s of recording")'
    dsctl log stop
    dsctl set log.auto true
    dsctl start --json | holds 'any(.warnings[]; test("room is short"))'
}

@test "a killed daemon's run reads as cut off, a live one's never, and the next daemon marks it" {
    state() {
        "$PYTHON" -c 'from rpc import Client; print(Client().call("runs")["runs"][0]["state"])'
    }
    start_hybrid
    dsctl log start --name killed
    dsctl start

    # Another daemon on the same directory leaves it alone.
    (
        export DYNSUB_SOCKET=$PWD/other
        start_hybrid
        state >seen
        stop_daemon
    )
    [[ $(<seen) == recording ]]
    until "$PYTHON" -m run_folder runs/killed 'len(s) > 0 and not run["cut_off"]' 2>/dev/null; do
        dsctl wait --ticks 500
    done
    kill -KILL "$(daemon_pid)"
    # shellcheck disable=SC2154 # start_daemon sets it
    wait "$daemon_job" || true
    daemon_job=

    start_hybrid
    [[ $(state) == cut_off ]]
    grep -q 'killed was cut off' daemon.log
    "$PYTHON" -m run_folder runs/killed 'run["cut_off"] and not run["complete"]' \
        'run["rows"] == len(s) > 0'
}

@test "kills at random moments leave only runs that open, with every synced row" {
    "$PYTHON" "$DS_SOURCE/tests/bench/kills.py" "$CONF/arm-hybrid.yaml" 4 0.7 | grep '^4 kills'
}
