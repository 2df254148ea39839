"""soak.py FILE [SECONDS]: records 32 signals at 10 kHz among busy clients.

It looks for lost rows, and for memory that grows once the flight recorder's history has filled. The
run takes 2.8 MB a second, in TMPDIR.
"""
import json
import pathlib
import subprocess
import sys
import tempfile
import threading

import numpy

from rpc import Client

RATE = 10000
SIGNALS = 32
WARM_UP = 20  # s
GROWTH = 512  # kB that the heap may wander


def widen(file):
    """Gives --set options that add filters until the test has enough signals."""
    result = json.loads(subprocess.check_output(
        ["dsctl", "simulate", file, "--duration", "0", "--json"]))
    return [f"--set=pre.f{i}.{key}"
            for i in range(SIGNALS - len(result["signals"]))
            for key in ("type=lowpass", "source=inputs.force", f"frequency={10 + i}Hz")]


def stream(client, _):
    client.call("stream", decimation=10)
    while client.lines.readline():
        pass


def stream_whole(client, _):
    client.call("stream", signals=["model.y", "inputs.force"])
    while client.lines.readline():
        pass


def poll(client, _):
    client.call("status", histograms=True)
    client.call("list")
    client.call("wait", ticks=100)


def change(client, turn):
    client.call("set", values={"kappa1": 0.1 + 0.01 * (turn % 10)})
    client.call("mark", text=f"turn {turn}")
    client.call("kick")
    client.call("wait", ticks=1000)


def visit(client, _):
    visitor = Client(client.socket.getpeername())
    visitor.call("runs")
    visitor.close()
    client.call("wait", ticks=500)


def repeat(work, path, ending, failures):
    client = Client(path)
    try:
        for turn in range(10**9):
            work(client, turn)
    except Exception as failure:
        if not ending.is_set():
            failures.append(f"{work.__name__}: {failure!r}")


def resident(daemon):
    status = pathlib.Path(f"/proc/{daemon.pid}/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0])


def soak(daemon, path, seconds):
    """Gives the memory in kB at each second, the last status, and the answer to log.stop."""
    client = Client(path)
    ending, failures, memory = threading.Event(), [], []
    client.call("start")
    client.call("wait", settled=True)
    client.call("log.start")
    for work in stream, stream, stream_whole, stream_whole, poll, poll, change, visit:
        threading.Thread(target=repeat, args=(work, path, ending, failures), daemon=True).start()
    for _ in range(seconds):
        client.call("wait", ticks=RATE)
        memory.append(resident(daemon))

    status = client.call("status")
    stopped = client.call("log.stop")
    ending.set()
    if failures or status["state"] != "running":
        sys.exit(f"the soak did not run throughout: {failures} {status['fault']}")
    return memory, status, stopped


def main(file, seconds="600"):
    if int(seconds) <= WARM_UP:
        sys.exit(f"a soak takes more than {WARM_UP} s")

    with tempfile.TemporaryDirectory() as folder:
        command = ["dynsubd", "--config", file, "--socket", f"{folder}/socket", *widen(file),
                   f"--set=loop.rate={RATE}", f"--set=log.directory={folder}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as daemon:
            try:
                if not daemon.stdout.readline():
                    sys.exit("the daemon did not start")
                memory, status, stopped = soak(daemon, f"{folder}/socket", int(seconds))
            finally:
                daemon.terminate()

        samples = numpy.load(f"{stopped['path']}/samples.npy", mmap_mode="r")
        missing = stopped["tick"] - int(samples["tick"][0]) - len(samples)

    growth = max(memory[WARM_UP:]) - memory[WARM_UP - 1]
    print(f"{len(samples)} rows of {len(samples.dtype) - 3} signals at {RATE} Hz;",
          f"{status['timing']['late_ticks']} late ticks")
    print(f"rows dropped: {stopped['dropped']}, missing from the file: {missing};",
          "met" if missing == stopped["dropped"] == 0 else "MISSED")
    print(f"memory: {memory[WARM_UP - 1]} kB after {WARM_UP} s, at most {growth} kB more later;",
          "met" if growth <= GROWTH else "MISSED")


main(*sys.argv[1:])
