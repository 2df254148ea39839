"""The benchmark, against its transfer functions and the criteria worked out with NumPy."""

import json
import os
import pathlib
import subprocess
import tempfile

import numpy as np

import benchmark_frame as frame
import physics
from physics import near

RATE = 4096
QUIET = {f"rig.sensors.{name}.noise": 0 for name in ("force", "position")}
TUNED = {"a0": 1, "a1": 0.025, "a2": 1.2e-4, "notch": 67, "notch_width": 20}


def command(*words):
    done = subprocess.run([physics.DSCTL, *words, "--json"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def roots(values, *options):
    result = physics.dsctl("stability", frame.FILE, values, "--roots-only", "--count", 12, *options)
    return np.array([complex(root["real"], root["omega"]) for root in result["roots"]])


def test_its_roots_are_those_of_the_transfer_functions():
    values = frame.case(4) | frame.perturbed(1)[0]
    square = (2 * np.pi * TUNED["notch"]) ** 2
    lead = np.poly1d([TUNED["a2"], TUNED["a1"], TUNED["a0"]]) * np.poly1d([1, 0, square])
    notch = np.poly1d([1, 2 * np.pi * TUNED["notch_width"], square])
    specimen = np.poly1d([*frame.SPECIMEN[:2], values["rig.specimen.K"]])
    (gain, lag), (share, modes) = frame.plant(values), frame.receptance(4)
    expected = (modes * lag * notch + share * specimen * gain * lead).roots

    values |= {f"{frame.COMPENSATOR}.{key}": value for key, value in TUNED.items()}

    # Half a tick is 0.05 rad at the resonance, which the loop moves by 0.5 %.
    for options, tolerance in ((["--ideal"], 1e-5), ([], 3e-4)):
        found = roots(values, *options)
        for root in expected[(expected.real > -20) & (expected.imag > 0)]:
            near(found[np.argmin(abs(found - root))], root, relative=tolerance)


def test_the_compensated_loop_bears_about_the_critical_delay():
    margin = physics.dsctl("stability", frame.FILE, {})["margins"][0]
    near(margin["distance"], 14.64e-3, absolute=1e-4)


def test_a_pure_delay_gives_the_critical_delays():
    for number, critical in zip(frame.CASES, (14.64e-3, 12.22e-3, 9.92e-3, 8.73e-3)):
        options = ("--ideal", "--over", "total_delay", "--range", "1:20ms")
        values = frame.case(number) | frame.PURE_DELAY
        crossing = physics.dsctl("stability", frame.FILE, values, *options)["crossings"][0]
        near(crossing["value"], critical, absolute=1e-5)


def test_the_report_gives_the_criteria():
    values = frame.case(4) | {f"{frame.COMPENSATOR}.a1": "22 ms"}
    with tempfile.TemporaryDirectory() as folder:
        physics.simulate(frame.FILE, 6, values, "--out", f"{folder}/run")
        found = command("report", f"{folder}/run", "--no-page")["benchmark"]
        run = np.load(f"{folder}/run/samples.npy")
    ideal = physics.record(frame.FILE, 6, values, "--reference")

    def spread(a, b):
        return np.std(a - b) / np.std(b)

    def peak(a, b):
        return abs(a - b).max() / abs(b).max()

    measured, first = run["inputs.position"], run["model.x1"]
    floors = [(run[name], ideal[name]) for name in ("model.x2", "model.x3")]
    lag = np.argmax([measured[k:] @ first[: len(first) - k] for k in range(50)])
    expected = [lag / RATE, spread(measured, first), peak(measured, first)]
    expected += [spread(measured, ideal["model.x1"]), peak(measured, ideal["model.x1"])]
    expected += [measure(*floor) for measure in (spread, peak) for floor in floors]
    assert lag > 5
    for number, value in enumerate(expected, 1):
        near(found[f"J{number}"], value, relative=1e-6)


def fidelity(values, duration):
    measured = physics.record(frame.FILE, duration, values)["inputs.position"]
    ideal = physics.record(frame.FILE, duration, values, "--reference")["model.x1"]
    return np.std(measured - ideal) / np.std(ideal)


def test_the_shipped_controller_is_faithful_and_bears_perturbed_plants():
    for number, plant in zip(frame.CASES, frame.perturbed(4)):
        assert fidelity(frame.case(number) | QUIET, 8) < 0.01
        assert roots(frame.case(number) | plant).real.max() < 0


def test_el_centro():
    path = pathlib.Path(os.environ.get("DS_DATA", ""), "benchmark", "elcentro.csv")
    if not os.environ.get("DS_DATA") or not path.exists():
        print("# skipped: DS_DATA names no folder with benchmark/elcentro.csv")
        return
    for number in frame.CASES:
        assert fidelity(frame.case(number) | {"excitation.ground.file": path}, 41) <= 0.03


def test_identify_finds_the_resonance_of_another_plant():
    values = {f"{frame.HYDRAULIC}.beta2": 90000, "rig.specimen.K": 1.5e6, frame.COMPENSATOR: "null"}
    gain, lag = frame.plant(values)
    pole = max(lag.roots, key=lambda root: root.imag)
    with tempfile.TemporaryDirectory() as folder:
        result = physics.dsctl("identify", frame.FILE, values, "--out", f"{folder}/out")
        measured = command("stability", f"{folder}/out/identified.yaml", "--roots-only")

    near(result["delay"], lag[1] / lag[0], absolute=5e-5)
    near(result["gain"], gain[0] / lag[0], relative=2e-3)
    near(result["compensation"]["notch"], abs(pole) / (2 * np.pi), relative=3e-3)
    near(result["model"]["damping"], -pole.real / abs(pole), relative=0.1)
    near(measured["roots"][0]["real"], roots(values | tuning(result))[0].real, relative=0.01)


def tuning(result):
    changes = result["changes"].items()
    return {k: v for k, v in changes if k.startswith("transfer.")}


physics.run(globals())
