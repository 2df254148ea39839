"""wakeup.py CONF_DIR: the loop's wake-up and its highest rate, against cyclictest's.

The last processor is the measured one. All else runs on the first.
"""
import os
import statistics
import subprocess
import sys

import numpy

import stage

ROUNDS = 25  # of a second each
SPINS = {1000: "300us", 10000: "60us"}
SIGNALS = 32
PRIORITY = 80
LATE = 0.001
INTERVALS = [20, 22, 25, 28, 31, 34, 38, 42, 47, 52, 62, 80, 100, 200, 500, 1000]  # us
RATE_ROUNDS, RATE_SECONDS = 7, 0.25

OTHER, MEASURED = min(os.sched_getaffinity(0)), max(os.sched_getaffinity(0))
BOTH = ["taskset", "--cpu-list", f"{OTHER},{MEASURED}"]


def cyclictest(interval, loops):
    """Its samples in ns. It skips the cycles that a stall covers, where the daemon counts each."""
    output = subprocess.run(
        [*BOTH, "cyclictest", "--verbose", "--nsecs", "--mlockall", f"--loops={loops}",
         f"--interval={interval}", f"--priority={PRIORITY}", f"--affinity={MEASURED}",
         f"--mainaffinity={OTHER}"],
        check=True, stdout=subprocess.PIPE, text=True, timeout=60).stdout
    lines = [line.split(":") for line in output.splitlines()]
    samples = [int(line[2]) for line in lines if len(line) == 3 and line[0].strip() == "0"]
    if len(samples) < 0.9 * loops:
        sys.exit(f"cyclictest gave only {len(samples)} of {loops} samples")
    return [late for sample in samples for late in range(max(sample, 1), 0, -1000 * interval)]


def watch(daemon, ticks):
    """The wake-ups in ns of so many ticks, and the part of them that ended late."""
    before = daemon.call("status", histograms=True)["timing"]
    daemon.call("wait", ticks=ticks)
    after = daemon.call("status", histograms=True)["timing"]
    earlier = dict(before["wakeup_ns"]["histogram"])
    edges, counts = zip(*after["wakeup_ns"]["histogram"])
    counts = [count - earlier.get(edge, 0) for edge, count in zip(edges, counts)]
    return numpy.repeat(edges, counts), (after["late_ticks"] - before["late_ticks"]) / sum(counts)


def under_load(file, settings, cpu, measure):
    """For cyclictest's turn the same load goes on, with its loop on the other processor."""
    prefix = BOTH if cpu == MEASURED else ()
    with stage.launch(file, *settings, f"loop.cpu={cpu}", prefix=prefix) as daemon:
        daemon.call("start")
        daemon.call("wait", settled=True)
        daemon.call("log.start")
        with stage.busy(daemon):
            daemon.call("wait", duration=0.1)
            samples = measure(daemon)
        if daemon.call("log.stop")["dropped"]:
            sys.exit("the recorder lost rows")
    return numpy.percentile(samples, [50, 99])


def print_ratio(what, ours, theirs, target):
    low, ratio, high = numpy.percentile(ours / theirs, [25, 50, 75])
    stage.row(what, f"{numpy.median(ours) / 1e3:.3g} us",
              f"{numpy.median(theirs) / 1e3:.3g} us cyclictest",
              f"{ratio:.3g} times ({low:.2f} to {high:.2f})", f"at most {target}", ratio <= target)


def compare_wakeups(file, rate):
    settings = [*stage.widen(file, SIGNALS), f"loop.rate={rate}", f"loop.priority={PRIORITY}",
                "loop.fade_in=20ms"]
    spinning = [*settings, f"loop.spin={SPINS[rate]}"]
    rounds = [(under_load(file, settings, MEASURED, lambda daemon: watch(daemon, rate)[0]),
               under_load(file, settings, OTHER, lambda _: cyclictest(10**6 // rate, rate)),
               under_load(file, spinning, MEASURED, lambda daemon: watch(daemon, rate)[0]))
              for _ in range(ROUNDS)]
    ours, theirs, spun = numpy.transpose(rounds, (1, 2, 0))

    print_ratio(f"wake-up at {rate // 1000} kHz, p50", ours[0], theirs[0], 1.1)
    print_ratio("  p99", ours[1], theirs[1], 1.1)
    print_ratio(f"  p99, with a spin of {SPINS[rate]}", spun[1], theirs[1], 0.1)


def late_parts(file, interval):
    ticks = int(RATE_SECONDS * 1e6 / interval)
    settings = f"loop.rate={1e6 / interval}", "kappa1=0.4", "model.initial.x1=0.5"
    with stage.launch(file, *settings, f"loop.cpu={MEASURED}", prefix=BOTH) as daemon:
        daemon.call("start")
        with stage.busy(daemon, ()):
            ours = watch(daemon, ticks)[1]
    return ours, numpy.mean(numpy.greater(cyclictest(interval, ticks), 1000 * interval))


def compare_rates(file):
    highest = [0, 0]
    for interval in INTERVALS:
        rounds = [late_parts(file, interval) for _ in range(RATE_ROUNDS)]
        for side, parts in enumerate(zip(*rounds)):
            if not highest[side] and statistics.median(parts) < LATE:
                highest[side] = 1e3 / interval
        if all(highest):
            break

    ours, theirs = highest
    ratio = ours / theirs if theirs else numpy.nan
    stage.row("highest rate, 0.1 % late", f"{ours:.3g} kHz", f"{theirs:.3g} kHz cyclictest",
              f"{ratio:.2f} times", "at least 0.9", ratio >= 0.9)


def main(conf):
    with stage.launch(f"{conf}/arm.yaml") as daemon:
        if not daemon.call("status")["realtime"]["fifo"] or OTHER == MEASURED:
            print("wake-up\t\tneeds real-time rights and two processors\t\t\tnot measured")
            return

    os.sched_setaffinity(0, {OTHER})
    for rate in SPINS:
        compare_wakeups(f"{conf}/arm-hybrid.yaml", rate)
    compare_rates(f"{conf}/arm.yaml")


main(sys.argv[1])
