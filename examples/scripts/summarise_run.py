"""Prints each signal's extremes and RMS while the test ran, and the events. It needs NumPy."""

import argparse
import json
import pathlib
import sys

import numpy as np


def summarise(folder: pathlib.Path) -> None:
    samples = np.load(folder / "samples.npy")
    run = json.loads((folder / "run.json").read_bytes())

    # What follows the last line's end is still being written, or was cut off.
    events = [json.loads(line) for line in (folder / "events.jsonl").read_bytes().split(b"\n")[:-1]]
    running = samples[samples["flags"] & run["flags"]["running"]["mask"] != 0]

    print(f"{len(samples)} rows, {len(running)} of them while the test ran")
    if not run["complete"] or run["dropped"]:
        print("the run is unfinished, or has lost rows")
    if len(running) == 0:
        return

    print(f"{'signal':28} {'min':>12} {'max':>12} {'rms':>12}")
    for signal in run["signals"]:
        values = running[signal["name"]]
        rms = np.sqrt(np.mean(values**2))
        print(f"{signal['name']:28} {values.min():12.6g} {values.max():12.6g} {rms:12.6g}",
              signal["unit"])

    for event in sorted(events, key=lambda event: int(event["tick"])):
        time = (event["tick"] - int(samples["tick"][0])) / run["rate"]
        print(f"{time:9.4f} s  {event['event']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=pathlib.Path, help="the run's folder")
    try:
        summarise(parser.parse_args().run)
    except OSError as error:
        sys.exit(f"summarise_run.py: {error}")


if __name__ == "__main__":
    main()
