"""The tables of docs/benchmark.md. DS_DATA names a folder with benchmark/elcentro.csv."""

import json
import os
import pathlib
import subprocess
import sys
import tempfile

import benchmark_frame as frame
import physics

PLANTS = 100
DURATION = 41


def criteria(values):
    """J1 to J9 of a run, or None if it trips."""
    with tempfile.TemporaryDirectory() as folder:
        if physics.simulate(frame.FILE, DURATION, values, "--out", f"{folder}/run")["fault"]:
            return None
        command = [physics.DSCTL, "report", f"{folder}/run", "--no-page", "--json"]
        return json.loads(subprocess.check_output(command))["benchmark"]


def print_cases(record):
    print("case  J1, ms" + "".join(f"   J{i}, %" for i in range(2, 10)) + "  J4 without noise")
    for number in frame.CASES:
        values = frame.case(number) | record
        noisy = criteria(values)
        quiet = criteria(values | {"rig.sensors.position.noise": 0, "rig.sensors.position.bits": 0})
        if not noisy or not quiet:
            sys.exit(f"case {number} tripped")
        shares = [noisy[f"J{i}"] for i in range(2, 10)] + [quiet["J4"]]
        print(f"{number:4}{1e3 * noisy['J1']:8.2f}" + "".join(f"{100 * x:8.2f}" for x in shares))


def print_plants(record):
    """Every plant in every case by its roots, and in case 1 by a run too."""
    plants = frame.perturbed(PLANTS)
    for number in frame.CASES:
        verdicts = [physics.dsctl("stability", frame.FILE, frame.case(number) | p) for p in plants]
        stable = sum(verdict["stable"] for verdict in verdicts)
        print(f"case {number}: {stable} of {PLANTS} perturbed plants are stable", flush=True)
    runs = [physics.simulate(frame.FILE, DURATION, plant | record) for plant in plants]
    peak = max(physics.peak(run, "inputs.position") for run in runs)
    whole = sum(not run["fault"] for run in runs)
    print(f"case 1: {whole} run to the end, within {1e3 * peak:.2f} mm")


def main():
    path = pathlib.Path(os.environ.get("DS_DATA", ""), "benchmark", "elcentro.csv")
    if not os.environ.get("DS_DATA") or not path.exists():
        print("skipped: DS_DATA names no folder with benchmark/elcentro.csv")
        return
    record = {"excitation.ground.file": path, "excitation.ground.scale": 0.4}
    print("El Centro x 0.4; the position is inputs.position")
    print_cases(record)
    print_plants(record)


main()
