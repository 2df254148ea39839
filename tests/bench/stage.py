"""What the benchmarks of the daemon share: launching one, keeping it busy, and printing a row."""
import contextlib
import json
import pathlib
import subprocess
import sys
import tempfile
import threading

from rpc import Client


def row(what, ours, theirs, ratio, target, met):
    print(what, ours, theirs, ratio, target, "met" if met else "MISSED", sep="\t", flush=True)


def widen(file, signals):
    """Gives settings that add filters until the test has so many signals."""
    result = json.loads(subprocess.check_output(
        ["dsctl", "simulate", file, "--duration", "0", "--json"]))
    return [f"pre.f{i}.{key}"
            for i in range(signals - len(result["signals"]))
            for key in ("type=lowpass", "source=inputs.force", f"frequency={10 + i}Hz")]


class Daemon(Client):
    def __init__(self, process, path):
        super().__init__(path)
        self.pid, self.path = process.pid, path

    def kilobytes(self, field):
        status = pathlib.Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0])


@contextlib.contextmanager
def launch(file, *settings, prefix=()):
    """Gives a connection to a new daemon, whose runs last as long as it does."""
    with tempfile.TemporaryDirectory() as folder, open(f"{folder}/log", "w+") as log:
        command = [*prefix, "dynsubd", "--config", file, "--socket", f"{folder}/socket"]
        command += [f"--set={setting}" for setting in (*settings, f"log.directory={folder}")]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as process:
            try:
                if not process.stdout.readline():
                    log.seek(0)
                    sys.exit(log.read())
                yield Daemon(process, f"{folder}/socket")
            finally:
                process.terminate()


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
            if ending.is_set():
                break
            work(client, turn)
    except Exception as failure:
        if not ending.is_set():
            failures.append(f"{work.__name__}: {failure!r}")


@contextlib.contextmanager
def busy(daemon, works=(stream, stream, stream_whole, stream_whole, poll, poll, change, visit)):
    """Keeps clients at work on a running test, and makes sure that it went on running."""
    ending, failures = threading.Event(), []
    for work in works:
        arguments = work, daemon.path, ending, failures
        threading.Thread(target=repeat, args=arguments, daemon=True).start()
    try:
        yield
    finally:
        ending.set()
    status = daemon.call("status")
    if failures or status["state"] != "running":
        sys.exit(f"the test did not run throughout: {failures} {status['fault']}")
