"""service.py CONF_DIR: what the daemon's other threads, its memory and a light command cost."""
import glob
import multiprocessing
import os
import pathlib
import random
import shutil
import statistics
import sys
import time

import numpy

import stage
from rpc import Client

RECORDING = 10  # s
LAUNCHES = 300
STOPS = 300


def seconds_beside_loop(daemon):
    """The processor time of every other thread, and so of the kernel's io_uring workers too."""
    whole = time.clock_gettime(~daemon.pid << 3 | 2)  # as clock_getcpuclockid gives it
    loop = next(task for task in pathlib.Path(f"/proc/{daemon.pid}/task").iterdir()
                if (task / "comm").read_text() == "ds-loop\n")
    return whole - int((loop / "schedstat").read_text().split()[0]) / 1e9


def measure_recorder(file):
    with stage.launch(file, *stage.widen(file, 64), "loop.rate=20kHz") as daemon:
        daemon.call("start")
        with stage.busy(daemon, ()):
            began, before = time.monotonic(), seconds_beside_loop(daemon)
            signals = daemon.call("log.start")["signals"]
            daemon.call("wait", duration=RECORDING)
            stopped = daemon.call("log.stop")
            part = (seconds_beside_loop(daemon) - before) / (time.monotonic() - began)
        ticks = numpy.load(f"{stopped['path']}/samples.npy", mmap_mode="r")["tick"]
        lost = stopped["tick"] - int(ticks[0]) - len(ticks)

    stage.row(f"recording {len(signals)} signals at 20 kHz", f"{100 * part:.1f} %",
              f"{lost} of {len(ticks)} rows lost", "", "under 10 %", part < 0.1 and not lost)


def launch_time(*command):
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    began = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(command[0], command, {}, file_actions=quiet), 0)
    if status:
        sys.exit(f"{command} failed")
    return 1e3 * (time.perf_counter() - began)


def measure_get(file):
    with stage.launch(file) as daemon:
        daemon.call("start")
        get = shutil.which("dsctl"), "get", "kappa1", "--socket", daemon.path
        ours, theirs = numpy.transpose([(launch_time(*get), launch_time("/bin/true"))
                                        for _ in range(LAUNCHES)])

    ratio = statistics.median(ours / theirs)
    stage.row("dsctl get", f"{statistics.median(ours):.2f} ms",
              f"{statistics.median(theirs):.2f} ms /bin/true", f"{ratio:.1f} times", "at most 5",
              ratio <= 5)


def keep_guard_busy(path, checks):
    """Two requests are always open, so that the next check begins as one ends."""
    client = Client(path)
    for turn in range(10**9):
        client.send_request("set", values={"kappa1": 0.3 + turn % 100 / 1000}, dry_run=True)
        if turn and client.receive()["result"]["guard"]["verdict"] != "unchecked":
            checks.value += 1


def find_origin(daemon):
    """A time by which tick 0 was over, if all ticks lie 1 ms apart. It is a little too late."""
    def bound():
        done = daemon.call("get", name="model.y")["tick"]
        return time.perf_counter() - done / 1000

    return min(bound() for _ in range(5000))


def stop_ticks(daemon, origin):
    """From before the request is sent, to the end of the tick that wrote the first safe output."""
    daemon.call("start")
    daemon.call("wait", settled=True)
    time.sleep(random.uniform(0, 0.005))
    sent = time.perf_counter()
    answer = daemon.call("estop")
    if answer["state"] != "fault":
        sys.exit(f"estop gave {answer}")
    daemon.call("reset")
    return answer["tick"] - 1000 * (sent - origin)


def measure_estop(file):
    settings = "loop.rate=1kHz", "loop.fade_in=2ms", "log.before_fault=0.1s", "log.after_fault=0"
    with stage.launch(file, *settings) as daemon:
        origin = find_origin(daemon)
        checks = multiprocessing.Value("i", 0)
        guard = multiprocessing.Process(target=keep_guard_busy, args=(daemon.path, checks))
        guard.start()
        try:
            p99 = numpy.percentile([stop_ticks(daemon, origin) for _ in range(STOPS)], 99)
            if not guard.is_alive() or checks.value < STOPS:
                sys.exit("the guard was not kept busy")
        finally:
            guard.terminate()

    stage.row("estop at 1 kHz, guard busy, p99", f"{p99:.2f} ticks", "", "", "at most 2", p99 <= 2)


def locked_megabytes(file):
    with stage.launch(file) as daemon:
        daemon.call("start")
        daemon.call("log.start")
        daemon.call("wait", ticks=100)
        return daemon.kilobytes("VmLck") * 1024 / 1e6


def measure_memory(conf):
    most, file = max((locked_megabytes(file), file) for file in glob.glob(f"{conf}/*.yaml"))
    if not most:
        print("locked memory\t\tno right to lock it\t\t\tnot measured")
        return
    stage.row("locked memory, shipped files", f"{most:.1f} MB", f"for {os.path.basename(file)}", "",
              "under 32 MB", most < 32)


if __name__ == "__main__":
    hybrid = f"{sys.argv[1]}/arm-hybrid.yaml"
    measure_recorder(hybrid)
    measure_get(hybrid)
    measure_estop(hybrid)
    measure_memory(sys.argv[1])
