#!/usr/bin/env bats
# Clients that are many, that misbehave, that are not allowed, or that send too much.

load ../support/daemon
load ../support/converse
load ../support/shims

# bats test_tags=races
@test "64 clients that stream, change, flood, stall and die leave the loop and the rest alone" {
    converse --set feedback.ramp=20ms --set log.after_fault=50ms <<'PY'
import threading
import numpy as np
import run_folder

going, failures = True, []


def repeat(deed):
    def work():
        client = Client()
        try:
            while going:
                deed(client)
        except Exception as failure:
            failures.append(failure)
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread


def stream(client):
    client.call("stream", count=100)
    while client.receive()["method"] == "rows":
        pass


def change(client):
    (old,) = client.call("set", values={"kappa1": np.random.uniform(0, 0.1)})["changes"]
    assert 0 <= old["old"] <= 0.1


def babble(client):
    client.send(b"\xff{[rubbish\n" * 20)
    assert all(client.receive()["error"]["code"] == -32700 for _ in range(20))
    client.call("mark", text="still here")


def die(client):
    mortal = Client()
    mortal.send(request(1, "stream") + request(2, "wait", ticks=10**9) + b'{"jsonrpc": "2')
    mortal.close()
    client.call("status", histograms=True)
    client.call("runs")
    client.call("mark", text="bereaved")


stalled = [Client() for _ in range(48)]
for i, client in enumerate(stalled):
    client.send([request(1, "stream"), request(1, "list") * 200, b'{"half": '][min(i % 8, 2)])
threads = [repeat(deed) for deed in (stream, stream, stream, babble, die) * 3 + (change,)]

text = daemon.call("save")["text"]
for name in "first", "second":
    daemon.call("log.start", name=name)
    daemon.call("start")
    daemon.call("wait", ticks=1000)
    assert daemon.call("set", values={"kappa2": 0.01})["state"] == "running"
    estop = Client().call("estop")
    assert daemon.call("reset")["state"] == "idle" and estop["state"] == "fault"
    daemon.call("log.stop")
    daemon.call("load", text=text)

    s, run, events = run_folder.load(f"runs/{name}")
    assert run["dropped"] == 0 and (np.diff(s["tick"]) == 1).all()
    assert s["tick"][s["flags"] & run["flags"]["fault"]["mask"] != 0][0] == estop["tick"]

going = False
for thread in threads:
    thread.join()
assert not failures, failures
PY
}

@test "clients are served in turn, and an estop overtakes all that 64 of them have queued" {
    start_daemon "$CONF/arm.yaml"
    talk "$(daemon_pid)" <<'PY'
import pathlib, signal

pid = int(sys.argv[1])
floods = [Client() for _ in range(64)]
for client in floods:
    client.call("status")

os.kill(pid, signal.SIGSTOP)
while "(stopped)" not in pathlib.Path(f"/proc/{pid}/status").read_text():
    pass
for i, client in enumerate(floods):
    client.send(request(1, "mark", text=f"flood {i}") * 4)
urgent = Client()
urgent.send(request(1, "estop"))
os.kill(pid, signal.SIGCONT)

assert urgent.receive()["result"]["state"] == "fault"
states = [client.receive()["result"]["state"] for client in floods for _ in range(4)]
assert states.count("idle") <= 2, states.count("idle")
served = [line for line in open("daemon.log") if "flood" in line]
assert len({line.split("flood")[1] for line in served[:64]}) == 64
PY
}

@test "a journal that nobody reads does not hold up an estop" {
    mkfifo stalled
    JOURNAL_STREAM=$(stat -c %d:%i stalled)
    DAEMON_PREFIX=(env "JOURNAL_STREAM=$JOURNAL_STREAM" bash -c 'exec "$@" 2<>stalled' -)
    converse <<'PY'
for _ in range(100):
    daemon.call("mark", text="x" * 1000)
assert daemon.call("estop")["state"] == "fault"
assert any(line.startswith("<6>tick") for line in open("stalled"))
PY
}

# Other users must reach the socket, and the programs may lie where they cannot look.
share_socket() {
    setpriv --reuid=61001 true 2>/dev/null || skip "only root can act as other users"
    chmod 755 .
    cp "$(command -v dsctl)" .
    export DYNSUB_SOCKET=socket
}

# as UID ARGUMENT...: dsctl as that user, in the socket's group.
as() {
    setpriv --reuid="$1" --regid="$(stat -c %g socket)" --clear-groups ./dsctl "${@:2}"
}

@test "a user outside the socket's group is refused, with the remedy" {
    share_socket
    start_daemon "$CONF/arm.yaml"
    run -3 setpriv --reuid=61001 --regid=61001 --clear-groups ./dsctl start
    [[ $output == *'Permission denied; join the group dynsub'* ]]
    as 61001 status --json | holds '.state == "idle"'
}

@test "a claim keeps changes to one user, until it is released or taken over" {
    share_socket
    start_daemon "$CONF/arm.yaml" --set loop.fade_out=20ms
    dsctl log start --name shared
    as 61001 claim $'fatigue\e[2J test'
    as 61001 start

    for command in 'set kappa1 0.1' start reset kick 'log stop' 'log start' claim; do
        # shellcheck disable=SC2086 # a command is several words
        run -1 as 61002 $command
        [[ $output == *'uid 61001 has claimed the rig (fatigue [2J test)'* ]]
    done
    run -1 as 61002 load - <"$CONF/arm.yaml"
    run -1 dsctl set kappa1 0.1
    run -1 as 61002 release
    [[ $(as 61002 status) == *'claimed    by uid 61001 since 2'*'Z: fatigue [2J test'* ]]
    as 61002 stop
    as 61002 estop

    as 61002 claim --force --json | holds '.taken_from == "uid 61001" and .claim.note == ""'
    run -1 as 61001 reset
    as 61002 reset
    grep 'claim by uid 61002 .*"taken_from": "uid 61001"' daemon.log
    stop_daemon
    "$PYTHON" -m run_folder runs/shared \
        '[e["taken_from"] for e in events if e["event"] == "claim"] == [None, "uid 61001"]'

    start_daemon "$CONF/arm.yaml"
    run -1 as 61001 start
    as 61002 release --json | holds '.released'
    as 61001 start
}

@test "a card or a directory of users that does not answer holds up no stop, nor the exit" {
    share_socket
    preload stall
    touch stalled
    DS_STALL=stalled DS_STALL_THREAD=ds-chore converse <<'PY'
import pwd

nobody = pwd.getpwnam("nobody").pw_uid


def stranger():
    os.setegid(os.stat("socket").st_gid)
    os.seteuid(nobody)
    client = Client()
    os.seteuid(0)
    return client


daemon.send(request(1, "hardware"))
patient = stranger()
patient.send(request(1, "claim"))
assert stranger().call("stop")["state"] == "idle" and stranger().call("estop")["state"] == "fault"
assert Client().call("status")["claim"] is None
assert f"estop by uid {nobody} " in open("daemon.log").read()

os.remove("stalled")
assert patient.receive()["result"]["claim"]["user"] == "nobody"
assert daemon.receive()["result"]["bench"] is None

open("stalled", "w").close()
daemon.send(request(2, "hardware"))
daemon.call("status")
PY
    stop_daemon
}

@test "a takeover ends another user's procedure" {
    share_socket
    converse <<'PY'
import subprocess


def other(*words):
    return subprocess.run(["./dsctl", *words], user=61002, group=os.stat("socket").st_gid,
                          capture_output=True, text=True)


daemon.call("lease", label="hunt", timeout=60)
daemon.call("start")
assert "procedure  hunt, by root" in other("status").stdout
assert "root is running 'hunt'" in other("claim").stderr
assert "taken over from root" in other("claim", "--force").stdout
assert "took the rig over" in str(daemon.refusal("lease"))
assert daemon.call("wait", state="idle")["state"] == "idle"
PY
}

@test "every change is in the journal and the run, with who made it" {
    converse <<'PY'
import run_folder

calls = [("claim", {}), ("lease", {"label": "audit", "timeout": 60}),
         ("tare", {"inputs": ["force"], "duration": 0.01}), ("set", {"values": {"kappa1": 0.1}}),
         ("start", {}), ("kick", {}), ("mark", {"text": "here"}), ("stop", {}), ("estop", {}),
         ("reset", {}), ("lease.end", {}), ("release", {})]
daemon.call("load", text=daemon.call("save")["text"])
daemon.call("log.start", name="audit")
for method, params in calls:
    daemon.call(method, **params)
    daemon.call("wait", settled=True)
daemon.call("log.stop")

me = f" (pid {os.getpid()})"
methods = [method for method, _ in calls]
events = run_folder.load("runs/audit")[2]
assert [e["event"] for e in events if me in str(e["by"]) and e["event"] in methods] == methods
journal = [line for line in open("daemon.log") if me in line]
for method in methods + ["load", "log.start", "log.stop"]:
    assert any(f" {method} by " in line for line in journal), method
PY
}

# Caps the address space of what follows, in MiB. The sanitizers need terabytes of it.
capped() {
    if [[ -n $DS_SANITIZED ]]; then echo env; else echo "prlimit --as=$(($1 << 20))"; fi
}

@test "a huge, deep or alias-bombed file is refused by both programs, under a cap on memory" {
    "$PYTHON" - <<'PY'
files = {
    "huge": "a: 1\n" * 2**20,
    "wide": "a: [" + "1," * 200000 + "]",
    "deep": "a: " + "[" * 400000,
    "indented": "".join(" " * i + "a:\n" for i in range(900)),
    "long": "a: " + "x" * 400000,
    "bomb": "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 99}]\n" for i in range(9)),
    "tags": "".join(f"%TAG !{i:x}! x\n" for i in range(35000)) + "---\na: 1",
}
for name, text in files.items():
    open(name, "w").write(text)
PY
    ln -s /dev/zero endless
    read -ra DAEMON_PREFIX <<<"$(capped 128)"
    read -ra limited <<<"$(capped 512) prlimit --cpu=2"
    start_daemon "$CONF/arm.yaml"

    for case in 'huge:larger than' 'endless:larger than' 'wide:10000 values' 'deep:16 deep' \
        'indented:16 deep' 'long:511 bytes' 'bomb:10000 values' 'tags:64 %TAG'; do
        run -1 "${limited[@]}" dsctl check "${case%:*}"
        [[ $output == *"${case#*:}"* ]]
        run -1 "${limited[@]}" dsctl load "${case%:*}"
        [[ $output == *"${case#*:}"* ]]
        run -78 "${limited[@]}" dynsubd --socket other --config "${case%:*}"
        [[ $output == *"${case#*:}"* ]]
    done
    dsctl start
}

@test "huge and deep messages, also from 64 clients at once, stay within a cap on memory" {
    # shellcheck disable=SC2034 # start_daemon reads it
    read -ra DAEMON_PREFIX <<<"$(capped 128)"
    converse <<'PY'
head = b'{"jsonrpc": "2.0", "method": "status", "id": '
for line, limit in [(b"[" + b"{}," * 600000 + b"0]", "4096 values"),
                    (head + b'1, "params": ' + b'{"a": ' * 300000, "16 deep"),
                    (head + b'"' + b"x" * 2000000 + b'"}', "256 bytes"),
                    (request(1, "load", text="#" * 2000000), "larger than")]:
    daemon.send(line + b"\n")
    assert limit in daemon.receive()["error"]["message"], limit
assert daemon.call("mark", text='\\"[{,' * 200)["state"] == "idle"

clients = [Client() for _ in range(64)]
for client in clients:
    client.send(b" " * (2 * 2**20 - 100))
assert Client().call("estop")["state"] == "fault"
assert all("16 MiB" in client.receive()["error"]["message"] for client in clients[:50])
assert clients[-1].call("status")

# Requests that wait behind a timed order stay in memory.
text = daemon.call("save")["text"]
hoarder = Client()
hoarder.send(request(0, "mark", text="", at=daemon.call("status")["tick"] + 3900)
             + request(1, "load", text="#" * 2000000) * 12 + request(2, "stop"))
messages = [hoarder.receive().get("error", {}).get("message", "") for _ in range(14)]
assert all("16 MiB" in m or "larger than" in m for m in messages if m), messages
daemon.call("load", text=text + "#" * 400000)
PY
}
