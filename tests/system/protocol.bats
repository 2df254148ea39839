#!/usr/bin/env bats
# docs/protocol.md, from raw sockets.

load ../support/daemon
load ../support/converse

@test "socat gets every answer after it has closed its side, even without a last newline" {
    start_daemon "$CONF/arm.yaml"
    printf '%s\n%s' '{"jsonrpc": "2.0", "id": "a", "method": "wait", "params": {"ticks": 100}}' \
        '{"jsonrpc": "2.0", "id": 2, "method": "set", "params": {"values": {"kappa1": 0.4}}}' |
        socat -t 60 - "UNIX-CONNECT:$DYNSUB_SOCKET" >answers
    jq -s 'sort_by(.id)' answers | holds 'map(.id) == [2, "a"] and all(.jsonrpc == "2.0")
        and .[0].result.changes[0].value == 0.4 and .[1].result.tick >= 100'
}

@test "results have the members that the page lists, and no others" {
    converse <<'PY'
import os, re

page = open(os.environ["DS_SOURCE"] + "/docs/protocol.md").read()
rows = [line.split("|") for line in page.splitlines() if line.startswith("| `")]


def names(text):
    return set(re.findall(r"`([a-z0-9_.]+)`", text))


def members(value):
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return set(value if isinstance(value, dict) else ()).union(*map(members, inner))


def check(method, **params):
    (listed,) = (names(row[3]) for row in rows if len(row) == 5 and method in names(row[1]))
    if "guard" in listed:
        table = page[page.index("### The guard"):page.index("### Status")]
        listed |= names(" ".join(re.findall(r"^\|[^|]*", table, re.M)))
    found = members(daemon.call(method, **params))
    assert found == listed, (method, found ^ listed)


check("claim")
check("lease", label="check", timeout=60)
check("alerts")
check("list")
check("save")
check("set", values={"kappa1": 0.1})
check("log.start")
check("start")
check("wait", settled=True)
check("kick")
check("mark", text="here")
check("log.stop")
check("stop")
check("estop")
check("reset")
check("load", text=daemon.call("save")["text"])

table = page[page.index("### Status"):page.index("### Streams")]
status = daemon.call("status", histograms=True)
assert set(status) == names(" ".join(re.findall(r"^\|[^|]*", table, re.M)))
assert members(status) <= names(table), members(status) - names(table)
check("lease.end")
check("release")
check("stream", count=1)
PY
}

@test "events gives what has happened since, without a run, and counts what it no longer has" {
    converse <<'PY'
start = daemon.call("events")["next"]
marked = daemon.call("mark", text="first")
daemon.call("set", values={"kappa1": 0.1})
answer = daemon.call("events", **{"from": start})
mark, change = answer["events"]
assert (mark["event"], mark["text"], mark["tick"]) == ("mark", "first", marked["tick"]) and mark["by"]
assert change["changes"][0]["value"] == 0.1 and answer["missed"] == 0
assert daemon.call("events", **{"from": answer["next"]})["events"] == []

for turn in range(130):
    daemon.call("mark", text=str(turn))
later = daemon.call("events", **{"from": answer["next"]})
assert later["missed"] == 30 and later["next"] == answer["next"] + 130
assert [event["text"] for event in later["events"]] == [str(turn) for turn in range(30, 130)]
PY
}

@test "status itemises the delays" {
    converse --set added_delay=3ms <<'PY'
import math

(link,) = (d for d in daemon.call("status")["delays"] if "joint" in d["path"])
actuator = 1e-3 + 2 * 0.707 / (2 * math.pi * 75)  # dead time, and 2 zeta / w
expected = {"actuator": actuator, "sampling": 0, "filters": 0, "compensation": -4e-3,
            "added": 3e-3, "total": actuator - 1e-3}
assert all(abs(link[part] - expected[part]) < 1e-12 for part in expected), link
PY
}

@test "pipelined requests are carried out in order, and each is answered once" {
    converse <<'PY'
daemon.send(b"".join(request(i, "set", values={"kappa1": i / 1000}) for i in range(1, 301)))
answers = sorted((daemon.receive() for _ in range(300)), key=lambda answer: answer["id"])
changes = [answer["result"]["changes"][0] for answer in answers]
ticks = [answer["result"]["tick"] for answer in answers]
assert [(c["old"], c["value"]) for c in changes] == [(i / 1000, (i + 1) / 1000) for i in range(300)]
assert ticks == sorted(ticks)

daemon.send(request(1, "start") + request(2, "wait", settled=True))
assert [daemon.receive()["result"]["state"] for _ in range(2)] == ["running"] * 2

for byte in request(3, "get", name="delay"):
    daemon.send(bytes([byte]))
assert daemon.receive()["result"]["value"] == 0.004
PY
}

@test "rubbish gets the right error, and the connection goes on" {
    converse <<'PY'
head = b'{"jsonrpc": "2.0", "id": 7, '
for line, code, identity in [
    (b"status", -32700, None),
    (b"\xff\xfe{", -32700, None),
    (head + b'"method": "status"', -32700, None),
    (head + b'"method": "status", "method": "start"}', -32700, None),
    (head + b'"method": "wait", "params": {"duration": 1e999}}', -32700, None),
    (head + b'"method": "start"}\0 and more', -32700, None),
    (b"\0" + head + b'"method": "start"}', -32700, None),
    (b"[" * 100000, -32700, None),
    (b"42", -32600, None),
    (b"[" + head + b'"method": "start"}]', -32600, None),
    (b'{"id": 7, "method": "start"}', -32600, 7),
    (b'{"jsonrpc": "2.0", "id": {}, "method": "start"}', -32600, None),
    (head + b'"method": 1}', -32600, 7),
    (head + b'"method": "get", "params": ["kappa1"]}', -32600, 7),
    (head + b'"method": "strat"}', -32601, 7),
    (head + b'"method": "get"}', -32602, 7),
    (head + b'"method": "get", "params": {"name": 1}}', -32602, 7),
    (head + b'"method": "start", "params": {"now": true}}', -32602, 7),
    (head + b'"method": "wait", "params": {"ticks": -1}}', -32602, 7),
    (head + b'"method": "wait", "params": {"ticks": 1, "settled": true}}', -32602, 7),
    (head + b'"method": "wait", "params": {"state": "asleep"}}', 1, 7),
    (head + b'"method": "wait", "params": {"duration": "1 kg"}}', 1, 7),
    (head + b'"method": "stream", "params": {"decimation": 0}}', 1, 7),
    (head + b'"method": "set", "params": {"values": {"kappa1": {}}}}', 1, 7),
    (head + b'"method": "load", "params": {"text": "{"}}', 1, 7),
]:
    daemon.send(b" \r\n" + line + b"\n")
    answer = daemon.receive()
    assert (answer["error"]["code"], answer["id"]) == (code, identity), (line[:80], answer)

assert "start" in str(daemon.refusal("strat"))
assert daemon.refusal("get", name="\u00e9" * 5000).code == 1
assert daemon.call("status")["state"] == "idle"
PY
}

@test "a refused set lists each problem" {
    converse <<'PY'
errors = daemon.refusal("set", values={"model.M": "-1 kg", "delay": "4 N"}).data["errors"]
assert sorted(error["name"] for error in errors) == ["feedback.delay", "model.M"]
assert all(set(e) == {"file", "line", "name", "value", "message", "text"} for e in errors)
PY
}

@test "a quantity that is too long is refused, not cut short or taken as absent" {
    converse <<'PY'
daemon.call("start")
daemon.call("wait", settled=True)
for method, name in ("kick", "amplitude"), ("kick", "width"), ("wait", "duration"):
    assert daemon.refusal(method, **{name: "0.01" + " " * 100000 + "kg"}).code == -32602
PY
}

@test "a line of 2 MiB is taken, and a longer one ends only its own connection" {
    converse <<'PY'
daemon.send(request(1, "status").rjust(2 * 2**20))
assert "result" in daemon.receive()

try:
    daemon.send(request(1, "start").rjust(3 * 2**20))
except ConnectionError:
    pass
assert "2 MiB" in daemon.receive()["error"]["message"]
try:
    assert daemon.receive() is None
except ConnectionResetError:
    pass
assert Client().call("status")["state"] == "idle"
PY
}

@test "a notification is carried out without an answer, even if its sender hangs up" {
    converse <<'PY'
daemon.send(b'{"jsonrpc": "2.0", "method": "set", "params": {"values": {"kappa1": 0.3}}}\n'
            b'{"jsonrpc": "2.0", "method": "nonsense"}\n')
daemon.call("wait", ticks=10)
assert daemon.call("get", name="kappa1")["value"] == 0.3

hasty = Client()
hasty.send(request(1, "wait", ticks=10**9) * 40 + b'{"jsonrpc": "2.0", "method": "estop"}\n')
hasty.close()
assert daemon.call("wait", state="fault")["state"] == "fault"
PY
}

@test "clients that never read hold up neither estop nor the loop, and learn what they lost" {
    converse --set log.buffer=50ms --set loop.rate=10kHz <<'PY'
daemon.call("start")
deaf, streamer = Client(), Client()
streamer.call("stream")
first = streamer.receive()["params"]
deaf.socket.settimeout(1)
try:
    while True:
        deaf.send(request(1, "list") * 100)
except TimeoutError:
    pass

daemon.call("wait", ticks=10000)
assert daemon.call("estop")["state"] == "fault"

rows = first["rows"][-1:]
while (batch := streamer.receive()["params"])["dropped"] == first["dropped"]:
    rows += batch["rows"]
rows += batch["rows"]
assert rows[-1][0] - rows[0][0] + 1 - len(rows) == batch["dropped"] - first["dropped"]
assert any(row[2] & 128 for row in batch["rows"])
PY
}

@test "a stream gives its count of rows, and ends when the test is replaced" {
    converse <<'PY'
about = daemon.call("stream", signals=["inputs.*"], duration="100 ms", decimation=4)
assert [s["name"] for s in about["signals"]] == [
    "inputs.force", "inputs.position", "inputs.acceleration"]
rows = []
while (message := daemon.receive())["method"] == "rows":
    rows += message["params"]["rows"]
assert message == {"jsonrpc": "2.0", "method": "stream.end", "params": {"reason": "count"}}
assert [row[0] - rows[0][0] for row in rows] == list(range(0, 200, 4))
assert all(len(row) == 6 and row[1] == row[0] / 2000 for row in rows)

daemon.call("stream")
daemon.send(request(1, "stream") + request(2, "wait", ticks=10**9) + request(3, "status"))
answers = {}
while 3 not in answers:
    message = daemon.receive()
    answers[message.get("id")] = message
assert "a stream already" in answers[1]["error"]["message"]

Client().call("set", values={"loop.rate": 1000})
while 2 not in answers or "stream.end" not in answers:
    message = daemon.receive()
    answers[message.get("id", message.get("method"))] = message
assert answers["stream.end"]["params"]["reason"] == "load" and answers[2]["error"]["code"] == 1
PY
}

@test "connections that a script has leaked cannot lock out an estop" {
    converse <<'PY'
daemon.send(request(1, "wait", state="fault"))
leaked = []
for _ in range(200):
    leaked.append(Client())
    leaked[-1].call("status")

assert Client().call("estop")["state"] == "fault"
assert daemon.receive()["result"]["state"] == "fault"
assert "too many clients" in leaked[-2].receive()["error"]["message"]
assert leaked[-2].receive() is None and leaked[0].call("status")
PY
}

@test "when every connection is at work, one more may only stop the rig" {
    converse <<'PY'
waiting = [daemon] + [Client() for _ in range(127)]
for client in waiting:
    client.send(request(1, "wait", ticks=10**9))
    client.call("status")
silent = [Client() for _ in range(20)]
assert "too many clients" in str(Client().refusal("status"))
assert "too many clients" in silent[0].receive()["error"]["message"]
assert Client().call("estop")["state"] == "fault"
PY
}
