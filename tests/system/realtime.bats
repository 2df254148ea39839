#!/usr/bin/env bats
# The loop's thread in the real daemon: what it calls, how it is scheduled, and what it computes.

load ../support/daemon
load ../support/shims

QUICK=(--set loop.fade_in=20ms --set loop.fade_out=20ms --set feedback.ramp=20ms)

# What tests/shims/watch.c has counted, as JSON.
counts() {
    od -An -v -tu8 counts | jq -s '{sleeps: .[0], allocations: .[1], locks: .[2],
                                    system_calls: .[3], last_system_call: .[4]}'
}

loop_was_clean() {
    counts | holds '.sleeps > 100 and .allocations == 0 and .locks == 0 and .system_calls == 0'
}

drop_rights() {
    DAEMON_PREFIX=(prlimit --rtprio=0 --memlock=65536)
    ((EUID != 0)) || DAEMON_PREFIX+=(setpriv '--bounding-set=-sys_nice,-ipc_lock')
}

@test "the loop never allocates, locks or calls the system, on any shipped file" {
    preload watch
    for file in "$CONF"/*.yaml; do
        echo "$file"
        start_daemon "$file" "${QUICK[@]:0:4}"
        "$PYTHON" -m exercise "$file"
        stop_daemon
        loop_was_clean
    done
}

@test "nor does it with every kind of block and excitation" {
    preload watch
    start_daemon "$DS_SOURCE/tests/system/everything.yaml"
    "$PYTHON" -m exercise "$DS_SOURCE/tests/system/everything.yaml"
    stop_daemon
    loop_was_clean
}

@test "a spin before each deadline adds no call, and changes no sample" {
    preload watch
    same_as_simulate test "$CONF/arm.yaml" "${GAINS[@]}" --set model.initial.x1=0.7 \
        --set loop.spin=200us
    loop_was_clean
}

@test "through libcomedi it adds only ioctls on the card, also when the card fails" {
    needs_rights
    preload watch card
    make_card
    start_daemon card.yaml --bench-dir . "${QUICK[@]}"
    "$PYTHON" -m exercise card.yaml
    dsctl wait --settled
    card_state | holds '.line == 1'

    printf '\1' | dd of=card conv=notrunc status=none
    dsctl wait --state fault --json | holds '.fault.reason | test("Input/output error")'
    stop_daemon
    loop_was_clean
}

@test "that check fails when an allocation, a lock or a system call is added" {
    preload watch offend
    for offence in malloc:allocations strdup:allocations mutex:locks getppid:system_calls \
        ioctl:system_calls; do
        DS_OFFENCE=${offence%:*} start_daemon "$CONF/arm.yaml"
        dsctl wait --tick 200
        stop_daemon
        run -1 loop_was_clean
        counts | holds ".${offence#*:} > 0 and .allocations + .locks + .system_calls == .${offence#*:}"
    done
}

@test "the loop alone is SCHED_FIFO and pinned, and the memory is locked" {
    needs_rights
    start_daemon "$CONF/arm.yaml" --set loop.priority=42
    dsctl log start
    "$PYTHON" - "$(daemon_pid)" <<'PY'
import os, pathlib, re, sys
from rpc import Client

process = pathlib.Path("/proc", sys.argv[1])
status = Client().call("status")
allowed = os.sched_getaffinity(0)
threads = {int(t.name): (t / "comm").read_text().strip() for t in (process / "task").iterdir()}
(loop,) = (tid for tid in threads if threads[tid] == "ds-loop")

assert os.sched_getscheduler(loop) == os.SCHED_FIFO
assert os.sched_getparam(loop).sched_priority == 42 == status["realtime"]["priority"]
assert os.sched_getaffinity(loop) == {max(allowed)} == {status["realtime"]["cpu"]}
assert status["realtime"]["fifo"] and len(threads) >= 3
for tid in threads.keys() - {loop}:
    assert os.sched_getscheduler(tid) == os.SCHED_OTHER or tid == int(process.name), threads[tid]
    if len(allowed) > 1 and not threads[tid].startswith("iou-"):
        assert max(allowed) not in os.sched_getaffinity(tid), threads[tid]

if not os.environ["DS_SANITIZED"]:  # AddressSanitizer makes mlockall do nothing
    memory = dict(re.findall(r"(Vm\w+):\s+(\d+)", (process / "status").read_text()))
    assert int(memory["VmLck"]) > 0.95 * int(memory["VmSize"]), memory
    assert status["realtime"]["memory_locked"] and status["warnings"] == []
PY
}

@test "the server goes before ordinary threads, but not while it is flooded" {
    needs_rights
    (($(nproc) > 1)) || skip "this host has one processor"
    start_daemon "$CONF/arm.yaml"
    "$PYTHON" - "$(daemon_pid)" <<'PY'
import os, sys
from rpc import Client

server, daemon, flood = int(sys.argv[1]), Client(), Client()


def until(policy, work):
    while os.sched_getscheduler(server) & ~os.SCHED_RESET_ON_FORK != policy:
        work()


until(os.SCHED_RR, lambda: daemon.call("wait", ticks=50))
until(os.SCHED_OTHER, lambda: flood.send(b'{"jsonrpc": "2.0", "method": "list"}\n' * 20))
flood.call("get", name="kappa1")
until(os.SCHED_RR, lambda: daemon.call("wait", ticks=50))
PY
}

allow_one_processor() {
    DAEMON_PREFIX=(taskset --cpu-list "$(ps -o psr= -p $$ | tr -d ' ')")
}

server_stays_ordinary() {
    start_daemon "$CONF/arm.yaml" "$@"
    dsctl wait --tick 300
    [[ $(chrt --pid "$(daemon_pid)") == *SCHED_OTHER* ]]
    stop_daemon
}

@test "the server never does so at the loop's priority, or on its processor" {
    needs_rights
    server_stays_ordinary --set loop.priority=1

    allow_one_processor
    server_stays_ordinary
}

@test "without rights the simulated rig runs, and status says so" {
    drop_rights
    start_daemon "$CONF/arm-hybrid.yaml" "${QUICK[@]}"
    dsctl start
    dsctl status --json | holds '.state == "running" and (.realtime | .fifo or .memory_locked | not)
        and (.warnings[0] | test("not real time.*rtprio 80"))'
    [[ $(dsctl status 2>&1) == *'not real time'* ]]
}

@test "without rights a card is refused with the remedy, at launch and by load" {
    make_card
    drop_rights
    run -1 "${DAEMON_PREFIX[@]}" timeout 20 dynsubd --config card.yaml --bench-dir .
    [[ $output == *'a card needs real time'*'systemctl start dynsub'*'rtprio 80'* ]]

    start_daemon "$CONF/arm.yaml" --bench-dir .
    run -1 dsctl load card.yaml
    [[ $output == *'a card needs real time'*'rtprio 80'* ]]
    dsctl start
    dsctl status --json | holds '.backend == "sim" and .state == "running"'
}

@test "a daemon that leaves a card at rest leaves nothing to make safe" {
    needs_rights
    preload card
    make_card
    start_daemon card.yaml --bench-dir . "${QUICK[@]}"
    [[ -e socket.bench ]]
    dsctl load "$CONF/arm.yaml"
    [[ ! -e socket.bench ]]

    dsctl load card.yaml --set outputs.drive.centre=0.3mm
    dsctl start
    stop_daemon
    card_state | holds '.line == 0 and (.output | near(0; 1))'
    [[ ! -e socket.bench ]]
}

@test "on a card, a stall beyond max_late is a fault" {
    needs_rights
    preload card
    make_card
    start_daemon card.yaml --bench-dir . "${QUICK[@]}" --set loop.max_late=2000
    dsctl start
    stall 1.1
    dsctl wait --state fault --json | holds '.fault.reason | test("late")'
    dsctl wait --settled
    card_state | holds '.line == 0'
}

@test "the lowest and the highest rate run, and give the motion that theory does" {
    for rate in 100 50000; do
        # With next to no mass 2, mass 1 swings freely at 1 rad/s.
        start_daemon "$CONF/arm.yaml" --set loop.rate=$rate --set model.r=1e-12 \
            --set model.initial.x1=0.5
        dsctl log start --name $rate --signals model.x1
        dsctl start
        dsctl wait 0.5s
        stop_daemon
        "$PYTHON" - $rate <<'PY'
import sys
import numpy as np
import run_folder

s, run, events = run_folder.load(f"runs/{sys.argv[1]}")
s = s[s["flags"] & run["flags"]["running"]["mask"] != 0]
assert run["rate"] == int(sys.argv[1]) and len(s) >= run["rate"] / 2 and run["dropped"] == 0
assert abs(s["model.x1"] - 0.5 * np.cos(s["time"] - s["time"][0])).max() < 1e-9
PY
    done
}

# stall SECONDS: stops the whole daemon for at least that long.
stall() {
    local pid
    pid=$(daemon_pid)

    kill -STOP "$pid"
    while ps -L -o state= -p "$pid" | grep -qv T; do :; done
    sleep "$1"
    kill -CONT "$pid"
}

# same_as_simulate FROM FILE [OPTION]...: runs both, with DURING, if set, as a command meanwhile.
# FROM is "test" to compare from status.test_tick on, or "start" for the whole sequence.
same_as_simulate() {
    local from=$1 tick fade=()
    shift

    rm -rf runs virtual
    start_daemon "$@"
    dsctl log start --name real
    tick=$(dsctl start --no-wait --json | jq .tick)
    dsctl wait 0.3s
    ${DURING:-}
    dsctl wait 0.6s
    if [[ $from == test ]]; then tick=$(dsctl status --json | jq .test_tick); else fade=(--fade); fi
    dsctl log stop
    stop_daemon

    dsctl simulate "$@" "${fade[@]}" --duration 0.8 --out virtual >/dev/null
    "$PYTHON" - "$tick" <<'PY'
import sys
import run_folder

real, run, _ = run_folder.load("runs/real")
virtual, _, _ = run_folder.load("virtual")
real = real[real["tick"] >= int(sys.argv[1])][:len(virtual)]
names = [signal["name"] for signal in run["signals"]]

assert real.dtype == virtual.dtype and len(real) == len(virtual) == round(0.8 * run["rate"]) + 1
assert sum(virtual[name].std() > 0 for name in names) >= 3, "hardly anything moved"
for name in names:
    assert real[name].tobytes() == virtual[name].tobytes(), name
assert ((real["flags"] ^ virtual["flags"]) | 1 == 1).all(), "flags other than late differ"
PY
}

GAINS=(--set kappa1=0.4 --set kappa2=0.05 --set kappa_nl1=-0.005 --set excitation.kick.start=0.2s)

@test "the daemon and simulate give the same samples, bit for bit" {
    same_as_simulate test "$CONF/arm.yaml" "${GAINS[@]}" --set model.initial.x1=0.7
    same_as_simulate test "$CONF/arm-control.yaml" "${GAINS[@]}" --set rig.specimen.initial.x1=0.7
    same_as_simulate test "$CONF/arm-hybrid.yaml" "${GAINS[@]}" --set loop.fade_in=0 \
        --set rig.specimen.initial.x2=2mm
}

@test "with --fade they do so from the tick of start, on every shipped file" {
    local kick

    for file in "$CONF"/*.yaml; do
        echo "$file"
        kick=()
        ! grep -q '^  kick:' "$file" || kick=(--set excitation.kick.start=0.2s)
        same_as_simulate start "$file" "${kick[@]}"
    done
    same_as_simulate start "$CONF/arm-hybrid.yaml" "${GAINS[@]}" --set model.initial.y=3mm
    same_as_simulate start "$DS_SOURCE/tests/system/everything.yaml"
}

stall_and_count() {
    stall 0.2
    dsctl wait 0.3s
    dsctl status --json >status.json
}

@test "a stalled loop counts and flags its late ticks, and its samples stay the same" {
    DURING=stall_and_count same_as_simulate start "$CONF/arm-hybrid.yaml" "${GAINS[@]}"
    holds '.state == "running" and .timing.late_ticks >= 390 and .timing.wakeup_ns.max >= 1.9e8' \
        <status.json
    "$PYTHON" -m run_folder runs/real 'np.diff(s["tick"]) == 1' '(s["flags"] & 1).sum() >= 390'
}

@test "only the loop's progress feeds the watchdog" {
    preload offend
    DS_OFFENCE=hang "$PYTHON" - "${DAEMON_PREFIX[@]}" dynsubd --config "$CONF/arm.yaml" <<'PY'
import os, select, socket, subprocess, sys
from rpc import Client

manager = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
manager.bind("notify")
manager.settimeout(60)
os.environ.update(NOTIFY_SOCKET=os.path.abspath("notify"), WATCHDOG_USEC="100000")
process = subprocess.Popen(["timeout", "--kill-after=10", "100", *sys.argv[1:]])


def expect(word):
    while word not in manager.recv(4096).split():
        pass


try:
    expect(b"READY=1")
    daemon = Client()
    expect(b"WATCHDOG=1")

    open("hang", "w").close()
    while not os.path.exists("hung"):
        daemon.call("status")
    tick = daemon.call("status")["tick"]

    # What is queued, and one feed for the last ticks, may come. Then five time-outs pass in silence.
    for _ in range(20):
        if not select.select([manager], [], [], 0.5)[0]:
            break
        manager.recv(4096)
    else:
        raise AssertionError("the watchdog is fed though the loop hangs")
    assert daemon.call("status")["tick"] == tick

    os.remove("hung")
    expect(b"WATCHDOG=1")
    process.terminate()
    expect(b"STOPPING=1")
    assert process.wait() == 0
finally:
    process.terminate()
PY
}
