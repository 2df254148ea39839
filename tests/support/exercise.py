"""Puts a daemon through all that clients can ask of its loop, with a stream and a run open.

It takes the path of the test's file, and is for tests that watch the loop meanwhile.
"""
import subprocess
import sys
import threading

from rpc import Client

daemon = Client()


def change_live_values():
    """Sets each live number in turn, to a little more than it was, and then back."""
    numbers = {p["name"]: p["value"] for p in daemon.call("list")["parameters"]
               if p["live"] and isinstance(p["value"], float)}
    taken = 0
    for name, value in numbers.items():
        daemon.send_request("set", values={name: 1.01 * value + 1e-6})
        if "result" in daemon.receive():
            taken += 1
            daemon.call("wait", ticks=2)
            daemon.call("set", values={name: value})
    assert taken > len(numbers) / 2, f"only {taken} of {len(numbers)} changes were taken"


def start():
    daemon.call("start")
    assert daemon.call("wait", settled=True)["state"] == "running"


def kick():
    if any(p["name"] == "excitation.kick.width" for p in daemon.call("list")["parameters"]):
        daemon.call("kick")
    daemon.call("wait", duration=0.05)


def add_trip():
    signal = next(s["name"] for s in daemon.call("list")["signals"]
                  if s["name"].startswith(("inputs.", "model.")))
    daemon.call("set", values={"trips.motion.signal": signal, "trips.motion.max_abs": 1e9})


def trip():
    """Any motion at all passes a limit this tight."""
    daemon.call("set", values={"trips.motion.max_abs": 1e-12})
    assert daemon.call("wait", state="fault")["fault"]["reason"].startswith("trips.motion")
    daemon.call("set", values={"trips.motion.max_abs": 1e9})
    daemon.call("reset")


def count_rows(streamer, counts):
    while (message := streamer.receive())["method"] == "rows":
        counts.append(len(message["params"]["rows"]))


def main(file):
    add_trip()
    streamer, counts = Client(), []
    streamer.call("stream")
    reader = threading.Thread(target=count_rows, args=(streamer, counts), daemon=True)
    reader.start()
    daemon.call("log.start")

    start()
    kick()
    change_live_values()
    daemon.call("mark", text="halfway")
    daemon.call("log.start", next=True, decimation=3)
    trip()
    start()
    daemon.call("estop")
    daemon.refusal("start")
    daemon.call("reset")
    start()
    daemon.call("stop", release=True)
    assert daemon.call("wait", state="idle")["state"] == "idle"
    assert daemon.call("log.stop")["rows"] > 0

    subprocess.run(["dsctl", "load", file], check=True)
    reader.join()
    assert sum(counts) > 0
    daemon.call("start")


main(sys.argv[1])
