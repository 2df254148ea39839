"""analysis.py CONF_DIR: the analysis in processor time, which a busy machine changes little."""
import os
import pathlib
import subprocess
import sys
import tempfile

from rpc import Client

CONF = pathlib.Path(sys.argv[1])
ROUNDS = 3
CORES = 2  # of the machine that the targets are for

SETS = {
    "arm-hybrid": [{"kappa1": gain} for gain in (0.1, 0.4, 0.5, 1.2)],
    "pendulum-lab": [{"total_delay": delay} for delay in (0.05, 0.12, 0.2, 1)],
    "link-control": [{"kappa2": gain} for gain in (-3, -6, -12, 1)] + [{"post.hold.kp": 200}],
    "link-control, long ramp": [{"delay": delay} for delay in (0.3, 1)],
}
CHART = "chart arm.yaml --ideal --set model.chi=0.1 --over tau --range 0:2 " \
        "--and kappa1 --and-range -1.1:1.1"
BRANCH = "branch arm.yaml --ideal --set tau=0.8 --over kappa1 --start -0.87 --range -1:0 " \
         "--max-amplitude 3.5"
COMMANDS = [
    ("chart", CHART, 2),
    ("chart, three compared", CHART + "".join(f" --compare model.chi={chi}"
                                              for chi in (0.02, 0.3, 0.8)), 2),
    ("branch", BRANCH, 5),
    ("branch, four together", BRANCH + "".join(f" --compare kappa_nl1={gain}"
                                               for gain in (2e-4, 4e-4, 1e-3)), 5),
]

# Each is run with a rate, and so a delay in ticks, and then with a delay, that is twice as large.
SCALED = [
    ("verdict", "stability arm.yaml --set kappa1=0.05 --set tau={tau} --roots-only"),
    ("sweep", "stability arm.yaml --set tau={tau} --over kappa1 --range -0.9:0.9"),
    ("chart", "chart arm.yaml --over tau --range 0.1:{tau} --and kappa1 --and-range -0.9:0.9 "
              "--grid 50"),
    ("branch", "branch arm.yaml --set tau={tau} --over kappa1 --start 0.1 --max-amplitude 1"),
]


def row(what, figure, target, met):
    print(what, figure, "", "", target, "met" if met else "MISSED", sep="\t", flush=True)


def spent(process):
    """In ms, by the server's thread and the guard's."""
    tasks = pathlib.Path(f"/proc/{process.pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks
               if task.name == str(process.pid)
               or (task / "comm").read_text() == "ds-guard\n") / 1e6


def slowest_set(file, changes, socket):
    with subprocess.Popen(["dynsubd", "--config", file, "--socket", socket],
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            process.stdout.readline()
            daemon = Client(socket)
            daemon.call("start")

            def measure(values):
                before = spent(process)
                if daemon.call("set", values=values, dry_run=True)["guard"]["verdict"] == "unknown":
                    sys.exit(f"the guard cannot tell {values} in {file}")
                return spent(process) - before

            return max(min(measure(values) for _ in range(ROUNDS)) for values in changes)
        finally:
            process.terminate()


def seconds(command):
    process = subprocess.Popen(["dsctl", *command.split()], cwd=CONF, stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"dsctl {command} failed")
    return usage.ru_utime + usage.ru_stime


with tempfile.TemporaryDirectory() as folder:
    for name, changes in SETS.items():
        ms = slowest_set(CONF / f"{name.split(',')[0]}.yaml", changes, f"{folder}/socket")
        row(f"guard, {name}", f"{ms:.0f} ms", "under 50 ms", ms < 50)

for name, command, target in COMMANDS:
    each = seconds(command) / CORES
    row(name, f"{each:.2f} s", f"under {target} s", each < target)

for name, command in SCALED:
    base, rate, delay = (seconds(f"{command.format(tau=tau)} --set loop.rate={hertz}")
                         for tau, hertz in [(6.3, 1000), (6.3, 2000), (12.6, 1000)])
    ratio = max(rate, delay) / base
    row(f"twice the ticks, {name}", f"{ratio:.2f} x", "at most 2 x", ratio <= 2)
