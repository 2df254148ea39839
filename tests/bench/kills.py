"""kills.py FILE [KILLS [SECONDS]]: kills a busy daemon at random moments, and opens every run.

Each daemon lives up to SECONDS, and finds the runs of those before it. This fails if a run does not
open, lacks a synced row or is wrongly marked. How short a run falls depends on the disk, and is a
result.
"""
import pathlib
import random
import subprocess
import sys
import tempfile
import threading

import numpy

import run_folder
from rpc import Client, Refused

TARGET = 1.0  # s


def launch(file, folder):
    daemon = subprocess.Popen(
        ["dynsubd", "--config", file, "--socket", folder / "socket", "--set", "guard=off",
         "--set", f"log.directory={folder}/runs", "--set", "loop.fade_in=20ms"],
        stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    if not daemon.stdout.readline():
        sys.exit("the daemon did not start")
    return daemon, Client(str(folder / "socket"))


def keep_busy(client, path, chance, seen):
    """Notes the last tick that the daemon reached, and the rows that it was seen to have synced."""
    client.call("start")
    while True:
        seen["tick"] = client.call("wait", ticks=chance.randrange(40))["tick"]
        seen["synced"][path] = len(numpy.load(f"{path}/samples.npy", mmap_mode="r"))
        lot = chance.random()
        if lot < 0.02:
            answer = client.call("log.start", next=True)
            path, seen["begun"] = answer["path"], answer["tick"]
        elif lot < 0.04:
            for method in "estop", "reset", "start":
                client.call(method)
        elif lot < 0.5:
            client.call("set", values={"kappa1": chance.uniform(0, 0.3)})
        else:
            client.call("mark", text="x" * chance.randrange(1, 1000))


def live_and_die(file, folder, chance, longest):
    daemon, client = launch(file, folder)
    with daemon:
        try:
            answer = client.call("log.start")
            seen = {"tick": answer["tick"], "begun": answer["tick"], "synced": {}}
            threading.Timer(chance.uniform(0, longest), daemon.kill).start()
            keep_busy(client, answer["path"], chance, seen)
        except Refused:
            raise
        except (OSError, TypeError):  # it has hung up
            daemon.wait()
        finally:
            daemon.kill()
            client.close()
    return seen


def check(folders, seen):
    """Gives how many seconds the last run lacks."""
    reached = seen["begun"]
    for folder in folders:
        samples, run, _ = run_folder.load(folder)
        assert len(samples) >= seen["synced"].get(str(folder), 0), f"{folder} lacks synced rows"
        assert (numpy.diff(samples["tick"]) == 1).all(), f"{folder} has a gap"
        if len(samples) and "flight" not in run:
            reached = max(reached, int(samples["tick"][-1]))
    return max(seen["tick"] - reached, 0) / run["rate"]


def check_marks(file, folder):
    """Gives how many runs are cut off."""
    daemon, client = launch(file, folder)
    with daemon:
        try:
            client.call("runs")
        finally:
            daemon.terminate()

    count = 0
    for path in (folder / "runs").glob("[!.]*"):
        samples, run, _ = run_folder.load(path)
        assert run["complete"] != run["cut_off"] and run["rows"] == len(samples), path
        count += run["cut_off"]
    return count


def main(file, kills="200", longest="1.5"):
    chance = random.Random(1)
    known, worst = set(), 0
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name).resolve()
        for _ in range(int(kills)):
            seen = live_and_die(file, folder, chance, float(longest))
            new = set((folder / "runs").glob("[!.]*")) - known
            worst = max(worst, check(new, seen))
            known |= new
        cut_off = check_marks(file, folder)

    assert cut_off >= int(kills), f"only {cut_off} runs are marked as cut off"
    print(f"{kills} kills left {len(known)} runs, and all open; {cut_off} are marked as cut off")
    print(f"the most that one lacks is {worst:.2f} s; the target, {TARGET:g} s, is",
          "met" if worst <= TARGET else "MISSED")


main(*sys.argv[1:])
