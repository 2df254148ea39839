#!/usr/bin/env bats
# Seeded requests that nobody would write. DS_SEEDS=FIRST:COUNT tries other seeds.

load ../support/daemon

# bats test_tags=races
@test "after random requests to every method, the daemon still stops the rig and its runs open" {
    local file=$DS_SOURCE/tests/system/everything.yaml

    start_daemon "$file" --set guard=off --set log.directory=runs
    "$PYTHON" - "$DS_SOURCE/docs/protocol.md" "$file" <<'PY'
import os, random, re, sys
from rpc import Client, Refused, request

table = open(sys.argv[1]).read().split("## Methods")[1].split("\n\n")[1]
methods = re.findall(r"^\| `([a-z.]+)`", table, re.M)
watcher = Client()
listed = watcher.call("list")
live = [p["name"] for p in listed["parameters"] if p["live"]]
signals = [s["name"] for s in listed["signals"]]

# The daemon names each method's parameters when it refuses an unknown one.
takes = {m: re.search("it takes (.*)", str(watcher.refusal(m, no_such=1)))[1].split(", ")
         for m in methods}
assert len(takes) >= 17 and "values" in takes["set"]

ODD = [None, True, False, 0, 1, -1, 0.5, 1e-320, 1.7e308, 2**31, 2**63 - 1, "", "20 ms", "1e999",
       "%s%n", "..", "a/b", "*", "µ" * 300, "\n\x1b[2J", [], [[]], [1, None], ["*"], {}, {"": {}}]


def value(draw, name):
    if draw.random() < 0.25:
        return draw.choice(ODD)
    return {
        "values": {draw.choice(live): draw.choice(ODD + [0.1] * 20)},
        "text": open(sys.argv[2]).read(),
        "name": draw.choice(signals + live + ["run%d" % draw.randrange(1000)] * 50),
        "signals": draw.sample(signals, 2),
        "inputs": ["x"],
        "state": "idle",
        "amplitude": "1 N",
    }.get(name, draw.choice([1, 20, "20 ms", True]))


def play(draw):
    """A short connection, which hangs up on whatever is still open."""
    client = Client()
    for identity in range(8):
        method = draw.choice(methods + ["start", "reset", "set"] * 2)
        params = {name: value(draw, name) for name in takes[method]
                  if name != "none" and draw.random() < (0.9 if name in ("values", "text") else 0.3)}
        client.send(request(identity, method, **params))
    client.send(request("last", "status"))
    while (message := client.receive()).get("id") != "last":
        assert message["jsonrpc"] == "2.0" and len({"result", "error", "method"} & message.keys()) == 1
        assert message.get("error", {"message": "none"})["message"], message
        outcomes.add("result" if "result" in message else message.get("error", {}).get("code"))
    client.close()
    watcher.call("status")


outcomes = set()
first, count = map(int, os.environ.get("DS_SEEDS", "0:150").split(":"))
for seed in range(first, first + count):
    play(random.Random(seed))
assert outcomes >= {"result", 1, -32602}, outcomes


def stops():
    """False while a load or a set that was sent before the hang-up still replaces the test."""
    watcher.call("estop")
    try:
        return watcher.call("wait", settled=True)["state"] == "fault"
    except Refused:
        return False


assert any(stops() for _ in range(100))
assert watcher.call("get", name="outputs.force")["value"] == 0
PY
    stop_daemon
    "$PYTHON" -c 'import glob, numpy; assert [numpy.load(f) for f in glob.glob("runs/*/samples.npy")]'
}
