#!/usr/bin/env bats
# What procedures rest on: orders for a given tick, and leases.

load ../support/daemon
load ../support/converse

# bats test_tags=races
@test "orders for one tick act on that tick, in their sequence" {
    converse --set guard=off --set rig.sensors.force.noise=0 --set feedback.ramp=50ms <<'PY'
daemon.call("start")
daemon.call("wait", settled=True)
daemon.call("log.start", name="timed")
now = daemon.call("mark", text="past", at=1)["tick"]
assert "more than 2 s" in str(daemon.refusal("mark", text="far", at=now + 10**6))
assert "only a live value" in str(daemon.refusal("set", values={"loop.rate": 1000}, at=now))

at = daemon.call("status")["tick"] + 3900
daemon.send(b"".join(request(i, "mark", text=str(i), at=at) for i in range(40))
            + request(40, "set", values={"kappa1": 0.001}, at=at)
            + request(41, "set", values={"rig.sensors.force.bias": 50}, at=at + 1)
            + request(42, "kick", at=at + 7) + request(43, "mark", text="untimed")
            + request(44, "wait", ticks=10))
answers = [daemon.receive() for _ in range(45)]
assert [a["id"] for a in answers] == list(range(45))
assert [a["result"]["tick"] - at for a in answers[:44]] == [0] * 41 + [1, 7, 7]
assert answers[40]["result"]["ramps_end"] == at + 100

daemon.send(request(1, "mark", text="last", at=daemon.call("status")["tick"] + 100))
daemon.send(request(2, "log.stop"))
assert daemon.receive()["result"]["tick"] <= daemon.receive()["result"]["tick"]
open("tick", "w").write(str(at))
PY
    at=$(<tick)
    "$PYTHON" -m run_folder runs/timed \
        "((s['inputs.force'] > 25) == (s['tick'] > $at))[s['tick'] < $at + 7]" \
        "s['tick'][s['excitation.kick'] != 0][0] - $at in (7, 8)" \
        "[e['text'] for e in events if e['event'] == 'mark'][-1] == 'last'"
}

@test "stop, estop and a shutdown release timed orders: a change is made, and a kick is not" {
    start_daemon "$CONF/arm.yaml" --set guard=off --set loop.fade_out=20ms
    # shellcheck disable=SC2154 # start_daemon sets it
    talk "$daemon_job" <<'PY'
import signal

for gain, method in (0.1, "stop"), (0.2, "estop"), (0.3, "shutdown"):
    daemon.call("reset")
    daemon.call("start")
    at = daemon.call("wait", settled=True)["tick"] + 2000
    daemon.send(request(1, "set", values={"kappa1": gain}, at=at) + request(2, "kick", at=at)
                + request(3, "mark", text="x", at=at) * 30)
    daemon.call("status")
    if method == "shutdown":
        os.kill(int(sys.argv[1]), signal.SIGTERM)
    else:
        daemon.send(request(4, method))
    answers = [daemon.receive() for _ in range(32 + (method != "shutdown"))]
    assert "cancelled" in answers.pop(1)["error"]["message"]
    assert all(a["result"]["tick"] < at for a in answers), answers
    assert answers[0]["result"]["changes"][0]["value"] == gain
    if method != "shutdown":
        daemon.call("wait", settled=True)
PY
    wait "$daemon_job"
    daemon_job=
}

@test "a lease keeps changes to its connection, until it is given back" {
    converse <<'PY'
other = Client()
assert "label" in str(daemon.refusal("lease"))
assert "timeout" in str(daemon.refusal("lease", label="hunt", timeout="1 kg"))
assert daemon.refusal("lease", label="hunt", restore="model: 1").data["errors"]
assert "no lease" in str(daemon.refusal("lease.end"))

daemon.call("lease", label="hunt", timeout=60)
lease = other.call("status")["lease"]
assert lease["label"] == "hunt" and f"pid {os.getpid()}" in lease["holder"] and not lease["lapsed"]
for method, params in [("set", {"values": {"kappa1": 0.1}}), ("load", {"text": "x"}), ("start", {}),
                       ("reset", {}), ("kick", {}), ("tare", {}), ("log.start", {}),
                       ("log.stop", {}), ("lease", {"label": "b"}), ("mark", {"text": "", "at": 9})]:
    message = str(other.refusal(method, **params))
    assert "'hunt'" in message and lease["holder"] in message, (method, message)
other.refusal("lease.end")
other.call("set", values={"kappa1": 0.1}, dry_run=True)
other.call("mark", text="seen")
other.call("stop")
other.call("estop")

daemon.call("reset")
daemon.call("start")
daemon.send(request(1, "wait", ticks=10**9) * 300 + request(2, "lease"))
answers = [daemon.receive() for _ in range(45)]
assert "result" in answers.pop() and all("256 requests" in a["error"]["message"] for a in answers)

daemon.send(request(3, "lease.end"))
daemon.close()
while other.call("wait", ticks=10) and other.call("status")["lease"]:
    pass
other.call("set", values={"kappa1": 0.1})
assert other.call("status")["state"] == "running"
PY
}

# bats test_tags=races
@test "a lease that lapses stops the test and brings the user's own back" {
    converse --set kappa1=0.125 <<'PY'
import run_folder

before = daemon.call("save")["text"]
for name, reason in ("late", "not renewed within 0.01 s"), ("dead", "connection closed"):
    holder = Client()
    holder.call("lease", label="hunt", timeout=60, restore=before)
    holder.call("load", text=before, values={"loop.rate": 1000, "kappa1": 0})
    holder.call("log.start", name=name)
    holder.call("start")
    if name == "late":
        holder.call("lease", timeout="10 ms")
    else:
        holder.close()
    while daemon.call("status")["lease"]:
        daemon.call("mark", text="a tick passes")

    assert daemon.call("wait", settled=True)["state"] == "idle"
    assert daemon.call("save")["text"] == before
    _, run, events = run_folder.load(f"runs/{name}")
    (lapse,) = (e for e in events if e["event"] == "lease.lapse")
    assert run["complete"] and reason in lapse["reason"] and reason in open("daemon.log").read()
    assert [e["state"] for e in events if e["event"] == "state"][-2:] == ["stopping", "idle"]
    if name == "late":
        assert all(reason in str(holder.refusal(m)) for m in ("start", "lease", "lease.end"))

daemon.call("log.start")
holder = Client()
holder.call("lease", label="brief")
holder.close()
while daemon.call("status")["lease"]:
    daemon.call("wait", ticks=10)
assert daemon.call("status")["log"]["active"]
PY
}
