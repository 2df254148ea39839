#!/usr/bin/env bats
# A card that fails, a loop that hangs, and a daemon that dies. The card is tests/shims/card.c.

load ../support/daemon
load ../support/converse
load ../support/shims

CARD=(card.yaml --bench-dir . --set loop.fade_in=20ms --set loop.fade_out=20ms
    --set outputs.drive.centre=0.3mm)

# prepare [SHIM]...
prepare() {
    needs_rights
    preload card "$@"
    make_card
}

start_moving() {
    start_daemon "${CARD[@]}"
    dsctl start
    card_is_live
}

card_is_live() {
    card_state | holds '.line == 1 and .output > 100'
}

card_is_safe() {
    card_state | holds '.line == 0 and (.output | near(0; 1))'
}

break_card() {
    printf '%b' "\\0${1:-1}" | dd of=card conv=notrunc status=none
}

reap() {
    wait "$daemon_job" || true
    daemon_job=
}

await_guardian() {
    flock socket.guardian true
}

# As systemd's watchdog does.
kill_with_guardian() {
    local pid
    pid=$(daemon_pid)

    kill -KILL "$(pgrep --parent "$pid")" "$pid"
    reap
    await_guardian
    card_is_live
}

@test "reset reopens a card that failed, once it is back; it is made safe, and the run goes on" {
    prepare
    start_moving
    dsctl log start --name through
    break_card
    first=$(dsctl wait --state fault --json | jq -c .fault)
    holds '.reason | test("Input/output error")' <<<"$first"

    mv card away
    for _ in 1 2; do
        run -1 dsctl reset
        [[ $output == *'cannot reopen the card'*card* ]]
    done
    dsctl status --json | holds ".fault == $first and .log.active
        and (.warnings | any(test(\"may not be safe\")) and any(test(\"not open\")))"

    mv away card
    break_card 0
    card_is_live
    dsctl reset --json | holds '.state == "idle" and (.warnings | any(test("counts from zero")))'
    card_is_safe
    dsctl start
    card_is_live
    stop_daemon
    card_is_safe
    "$PYTHON" -m run_folder runs/through 'run["complete"]' 'np.diff(s["tick"]) == 1' \
        '[e["reopened"] for e in events if e["event"] == "reset"] == [True]'
}

@test "a card that fails after another fault is reopened too, and an estop cancels that reset" {
    prepare
    start_daemon "${CARD[@]}"
    dsctl estop
    break_card
    dsctl wait --ticks 10
    break_card 0
    talk <<'PY'
daemon.send(request(1, "reset") + request(2, "estop"))
assert "cancelled" in daemon.receive()["error"]["message"] and "result" in daemon.receive()
assert daemon.call("wait", settled=True)["fault"]["reason"] == "estop"
assert daemon.call("reset")["state"] == "idle"
PY
    grep ': reopen' daemon.log
}

@test "a missing card ends the launch, or is waited for; a bench that does not fit gives 78" {
    prepare
    mv card away
    run -1 "${DAEMON_PREFIX[@]}" timeout 20 dynsubd --config "${CARD[@]}"
    start_daemon "${CARD[@]}" --wait-for-card
    dsctl wait --state fault --json | holds '.fault.reason | test("not open.*/card")'
    run -1 dsctl start
    mv away card
    dsctl reset
    dsctl start
    card_is_live
    stop_daemon

    sed -i '0,/channel: 0/s//channel: 99/' lab.yaml
    run -78 "${DAEMON_PREFIX[@]}" timeout 20 dynsubd --config "${CARD[@]}" --wait-for-card
    [[ $output == *99* ]]
}

@test "after a kill or a crash the outputs are safe without systemd, whatever became of the files" {
    prepare
    for signal in KILL SEGV; do
        make_card
        start_moving
        echo broken | tee card.yaml >lab.yaml
        prlimit --core=0 --pid "$(daemon_pid)"
        kill "-$signal" "$(daemon_pid)"
        reap
        await_guardian
        card_is_safe
    done

    start_daemon "$CONF/arm.yaml"
    dsctl status --json | holds '.state == "idle" and .restart.cause == "died"'
    [[ $(dsctl status) == *'restarted  the last daemon was killed, or crashed'* ]]
}

@test "if the guardian dies too, --make-safe or the next launch acts, even with a broken test" {
    prepare
    start_moving
    kill_with_guardian
    "${DAEMON_PREFIX[@]}" dynsubd --make-safe
    card_is_safe

    start_moving
    kill_with_guardian
    break_card
    start_daemon "$CONF/arm.yaml"
    dsctl status --json | holds '.warnings | any(test("outputs may not be safe"))'
    stop_daemon

    break_card 0
    echo broken | tee card.yaml >lab.yaml
    run -78 "${DAEMON_PREFIX[@]}" timeout 20 dynsubd --config card.yaml
    card_is_safe
    [[ ! -e socket.bench ]]
}

@test "status says why the daemon restarted, with what systemd tells ExecStopPost" {
    start_daemon "$CONF/arm.yaml"
    dsctl status --json | holds '.restart == null'
    stop_daemon
    SERVICE_RESULT=success EXIT_CODE=exited EXIT_STATUS=0 dynsubd --make-safe
    start_daemon "$CONF/arm.yaml"
    dsctl status --json | holds '.restart | .cause == "stopped" and (.reason | test("SIGTERM from"))'

    while read -r result code signal cause word; do
        kill -KILL "$(daemon_pid)"
        reap
        SERVICE_RESULT=$result EXIT_CODE=$code EXIT_STATUS=$signal dynsubd --make-safe
        start_daemon "$CONF/arm.yaml"
        dsctl status --json | holds ".state == \"idle\" and (.restart | .cause == \"$cause\"
            and (.reason | test(\"$word\")) and now - (.ended | fromdate) < 600)"
    done <<'END'
watchdog killed KILL watchdog hung
signal killed KILL killed SIGKILL
oom-kill killed KILL killed memory
core-dump dumped SEGV crashed SIGSEGV
exit-code exited 9 failed 9
END
}

@test "a hung loop is told of; on a card the daemon then ends itself, and the outputs are safe" {
    prepare offend disk
    DS_OFFENCE=hang start_moving
    talk <<'PY'
listener = Client()
listener.call("alerts")
open("hang", "w").close()
while not os.path.exists("hung"):
    daemon.call("status")
daemon.send(request(1, "estop"))
assert "the loop hangs" in daemon.receive()["error"]["message"]
assert "wired emergency stop" in listener.receive()["params"]["text"]
assert daemon.receive() is None
PY
    reap
    await_guardian
    card_is_safe
    "$PYTHON" -m run_folder runs/fault-* 'run["flight"]["reason"] == "the loop hung"' \
        's["tick"] == np.arange(len(s)) + s["tick"][0]' 's["tick"][-1] == run["flight"]["tick"]'

    DAEMON_PREFIX=()
    start_daemon "$CONF/arm.yaml"
    dsctl status --json | holds '.restart.cause == "watchdog"'
}

@test "on the simulated rig a hung loop shows in status, and a stop acts when it resumes" {
    preload offend
    DS_OFFENCE=hang start_daemon "$CONF/arm.yaml"
    touch hang
    talk <<'PY'
while not os.path.exists("hung"):
    daemon.call("status")
assert "the loop hangs" in str(daemon.refusal("estop"))
assert daemon.call("status")["hung"] and "the loop hangs" in str(daemon.refusal("start"))
os.remove("hung")
assert daemon.call("wait", ticks=2)["state"] == "fault"
while daemon.call("status")["hung"]:
    daemon.call("wait", ticks=2)
PY
}
