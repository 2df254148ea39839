"""guard.py CONF_DIR: the slowest guarded set of a running test, from request to answer."""
import os
import statistics
import sys
import time

import stage

ROUNDS = 7
TARGET = 50

# Safe, near a boundary, and beyond it.
ARM = [{"kappa1": gain} for gain in (0.1, 0.4, 0.5, 1.2)]
PENDULUM = [{"total_delay": delay} for delay in (0.05, 0.12, 0.2, 1)]
CHANGES = {
    "arm": ARM, "arm-control": ARM, "arm-hybrid": ARM,
    "pendulum": PENDULUM, "pendulum-lab": PENDULUM,
    "link": [{"kappa1": gain} for gain in (-0.1, 0.1, 1)],
    "link-control": [{"kappa2": gain} for gain in (-3, -6, -12, 1)] + [{"post.hold.kp": 200}]
    + [{"delay": delay} for delay in (0.3, 1)],
}


def measure(daemon, values):
    """A dry run makes the same check, and then a mark takes the same way through the loop."""
    start = time.perf_counter()
    if daemon.call("set", values=values, dry_run=True)["guard"]["verdict"] == "unknown":
        sys.exit(f"the guard cannot tell {values}")
    daemon.call("mark", text="")
    return 1e3 * (time.perf_counter() - start)


def slowest(file, changes):
    with stage.launch(file) as daemon:
        daemon.call("start")
        with stage.busy(daemon, ()):
            return max(statistics.median(measure(daemon, values) for _ in range(ROUNDS))
                       for values in changes)


for name, changes in CHANGES.items():
    ms = slowest(os.path.join(sys.argv[1], f"{name}.yaml"), changes)
    stage.row(f"guarded set, {name}", f"{ms:.0f} ms", "", "", f"under {TARGET} ms", ms < TARGET)
