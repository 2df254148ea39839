"""Opens a run as docs/run-format.md says, with NumPy and no code of dynsub's.

As a program, it takes a folder and expressions in s (samples), run and events,
and fails unless each is true.
"""

import json
import pathlib
import sys

import numpy as np


def load(folder):
    folder = pathlib.Path(folder)
    samples = np.load(folder / "samples.npy")
    run = json.loads((folder / "run.json").read_bytes())
    lines = (folder / "events.jsonl").read_bytes().split(b"\n")[:-1]  # the last may be unfinished
    return samples, run, [json.loads(line) for line in lines]


def main(folder, *claims):
    samples, run, events = load(folder)
    names = {"np": np, "s": samples, "run": run, "events": events}
    for claim in claims:
        if not np.all(eval(claim, names)):
            sys.exit(f"# not true of {folder}: {claim}")


if __name__ == "__main__":
    main(*sys.argv[1:])
