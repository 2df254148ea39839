"""soak.py FILE [SECONDS]: records 32 signals at 10 kHz among busy clients.

It looks for lost rows, and for memory that grows once the flight recorder's history has filled. The
run takes 2.8 MB a second, in TMPDIR.
"""
import sys

import numpy

import stage

RATE = 10000
SIGNALS = 32
WARM_UP = 20  # s
GROWTH = 512  # kB that the heap may wander


def soak(daemon, seconds):
    """Gives the memory in kB at each second, the last status, and the answer to log.stop."""
    memory = []
    daemon.call("start")
    daemon.call("wait", settled=True)
    daemon.call("log.start")
    with stage.busy(daemon):
        for _ in range(seconds):
            daemon.call("wait", ticks=RATE)
            memory.append(daemon.kilobytes("VmRSS"))
    return memory, daemon.call("status"), daemon.call("log.stop")


def main(file, seconds="600"):
    if int(seconds) <= WARM_UP:
        sys.exit(f"a soak takes more than {WARM_UP} s")

    with stage.launch(file, *stage.widen(file, SIGNALS), f"loop.rate={RATE}") as daemon:
        memory, status, stopped = soak(daemon, int(seconds))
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
