"""Several actuators, against the coupled reference and against the matrices' own equations."""

import json
import subprocess
import tempfile

import numpy as np
import scipy.optimize

import physics
from physics import near

FILE = "two-actuators.yaml"

# Two pure delays on one specimen that couples them, and strokes that mix the model's ports.
SHARED = """
format: 1
loop: {rate: 4 kHz}
daq: {backend: sim}
inputs: {f1: N, f2: N, p1: m, p2: m}
model:
  type: linear
  mass: [[100, 0], [0, 60]]
  stiffness: [[9e4, -3e4], [-3e4, 5e4]]
  damping: [[400, -50], [-50, 300]]
excitation: {push: {type: sine, port: x2, amplitude: 20 N, frequency: 4 Hz}}
transfer:
  links:
    left: {port: x1 - 0.5 * x2, command: left, force: inputs.f1, position: inputs.p1}
    right: {port: 0.8 * x1 + x2, command: right, force: inputs.f2, position: inputs.p2}
outputs:
  left: {unit: m, limit: 20 mm, safe: hold, following: {tolerance: 0.1 mm}}
  right: {unit: m, limit: 20 mm, safe: hold, following: {tolerance: 0.1 mm}}
rig:
  actuators:
    right: {command: right, port: x2, delay: 5 ms}
    left: {command: left, port: x1, delay: 2 ms}
  specimen:
    type: linear
    mass: [[3, 0], [0, 2]]
    stiffness: [[3e4, -1e4], [-1e4, 2e4]]
    damping: [[20, 0], [0, 10]]
  sensors:
    f1: actuators.left.force
    f2: actuators.right.force
    p1: actuators.left.position
    p2: actuators.right.position
"""
STROKES = np.array([[1, -0.5], [0.8, 1]])


def impedance(s, transfers):
    model = np.diag([100, 60]) * s * s + np.array([[400, -50], [-50, 300]]) * s
    model = model + [[9e4, -3e4], [-3e4, 5e4]]
    specimen = np.diag([3, 2]) * s * s + np.diag([20, 10]) * s + [[3e4, -1e4], [-1e4, 2e4]]
    return model + STROKES.T @ specimen @ np.diag(transfers) @ STROKES


def delays(s, right=0.005):
    return np.exp(-s * np.array([0.002, right]))


def check_roots(values, options, transfers, tolerance):
    found = physics.dsctl("stability", SHARED, values, "--roots-only", "--count", 2, *options)
    for root in (complex(each["real"], each["omega"]) for each in found["roots"]):
        exact = scipy.optimize.newton(
            lambda s: np.linalg.det(impedance(s, transfers(s))), root, x1=root + 0.01
        )
        near(root, exact, relative=tolerance)
    assert len(found["roots"]) == 2


def test_the_roots_are_those_of_the_transformed_matrices():
    check_roots({}, ["--ideal"], delays, 1e-6)
    check_roots({}, [], delays, 1e-4)


def test_two_lags_in_series_beside_a_pure_delay():
    def transfers(s):
        first, second = s / (2 * np.pi * 80), s / (2 * np.pi * 200)
        return delays(s) / [(first**2 + first + 1) * (second**2 + 6 * second + 1), 1]

    lags = {"bandwidth": 80, "damping": 0.5, "bandwidth2": 200, "damping2": 3}
    values = {f"rig.actuators.left.{key}": value for key, value in lags.items()}
    check_roots(values, ["--ideal"], transfers, 1e-6)
    check_roots(values, [], transfers, 1e-4)


def test_the_boundary_in_one_actuators_delay():
    def miss(x):
        value = np.linalg.det(impedance(1j * x[1], delays(1j * x[1], x[0]))) / 1e9
        return value.real, value.imag

    for options in (["--ideal"], []):
        over = ("--over", "rig.actuators.right.delay", "--range", "1:40ms")
        crossing = physics.dsctl("stability", SHARED, {}, *over, *options)["crossings"][0]
        delay, _ = scipy.optimize.fsolve(miss, [crossing["value"], crossing["omega"]])
        near(crossing["value"], delay, absolute=1e-5)


def test_the_run_and_its_reference_settle_where_theory_says():
    s = 8j * np.pi
    for options, transfers in (([], delays(s)), (["--reference"], [1, 1])):
        run = physics.record(SHARED, 10, {}, *options)
        expected = np.linalg.solve(impedance(s, transfers), [0, -20j])
        for name, value in zip(("model.x1", "model.x2"), expected):
            near(physics.phasor(run, name, s.imag, 9), value, relative=1e-3)


def test_a_hydraulic_force_stays_within_its_limit():
    values = {"rig.actuator.hydraulic.force_limit": 500, "rig.sensors.force.noise": 0}
    result = physics.simulate("benchmark.yaml", 5, values | {"outputs.drive.following": "off"})
    near(physics.peak(result, "inputs.force"), 500, absolute=1e-9)


def test_a_jam_names_its_own_output():
    fault = physics.simulate(SHARED, 3, {"rig.actuators.right.jammed": "true"})["fault"]
    assert "right" in str(fault) and "left" not in str(fault), fault


def test_the_example_follows_its_reference_once_identified():
    values = {f"transfer.links.{name}.compensator": "null" for name in ("lower", "upper")}
    with tempfile.TemporaryDirectory() as folder:
        for name, dead_time, bandwidth in (("lower", 3e-3, 30), ("upper", 2e-3, 40)):
            options = ("--output", name, "--band", "2:40", "--out", f"{folder}/{name}")
            result = physics.dsctl("identify", FILE, values, *options)
            near(result["delay"], dead_time + 0.707 / (np.pi * bandwidth), absolute=5e-5)
            assert f"rig.actuators.{name}.delay" in result["changes"]
            values |= {k: v for k, v in result["changes"].items() if k.startswith("transfer.")}

        physics.simulate(FILE, 8, values, "--out", f"{folder}/run")
        words = [physics.DSCTL, "report", f"{folder}/run", "--no-page", "--json"]
        report = json.loads(subprocess.check_output(words))
    assert report["reference_error"] < 0.01
    assert [link["tracking_error"] < 0.01 for link in report["links"]] == [True, True]


def test_wrong_wiring_is_refused():
    for change, words in (
        ("rig.actuators.upper.command=lower", "already drives rig.actuators.lower"),
        ("rig.actuators.upper.specimen=lower", "already moves port y"),
        ("rig.actuators.upper.specimen=null", "name one of rig.specimens"),
        ("rig.actuator.command=lower", "not both"),
        ("rig.actuators.upper.bandwidth3=90", "lag 3 needs"),
        ("transfer.links.upper.port=x2 - x3", 'no port "x3"'),
        ("transfer.links.upper.port=2 N * x1", "moves in m or rad"),
    ):
        command = [physics.DSCTL, "check", physics.CONF / FILE, "--set", change]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode != 0 and words in done.stdout + done.stderr, done


physics.run(globals())
