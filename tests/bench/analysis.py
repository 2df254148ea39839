"""analysis.py CONF_DIR: the analysis in processor time, which a busy machine changes little."""
import os
import pathlib
import subprocess
import sys

import stage

CONF = pathlib.Path(sys.argv[1])
CORES = 2  # of the machine that the targets are for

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


def seconds(command):
    process = subprocess.Popen(["dsctl", *command.split()], cwd=CONF, stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"dsctl {command} failed")
    return usage.ru_utime + usage.ru_stime


for name, command, target in COMMANDS:
    each = seconds(command) / CORES
    stage.row(name, f"{each:.2f} s", "", "", f"under {target} s", each < target)

for name, command in SCALED:
    base, rate, delay = (seconds(f"{command.format(tau=tau)} --set loop.rate={hertz}")
                         for tau, hertz in [(6.3, 1000), (6.3, 2000), (12.6, 1000)])
    ratio = max(rate, delay) / base
    stage.row(f"twice the ticks, {name}", "", "", f"{ratio:.2f} times", "at most 2", ratio <= 2)
