"""dsctl identify in virtual time, against the simulated rig's own values and against theory."""

import json
import math
import os
import pathlib
import subprocess
import tempfile

import numpy as np

import physics
from physics import near

LAB = "pendulum-lab.yaml"
COMPENSATOR = "transfer.links.pivot.compensator"

# A mass on a spring under a force, with 1 % damping at 5 Hz.
SHAKEN = """
format: 1
loop: {rate: 500 Hz}
daq: {backend: sim}
inputs: {x: m}
feedback: {unit: N, sensor1: inputs.x, delay: 10 ms, kappa1: 0}
outputs:
  force: {unit: N, source: feedback.out, limit: 100 N, safe: {value: 0 N}}
trips:
  travel: {signal: inputs.x, max_abs: 5 mm}
rig:
  actuator: {command: force}
  specimen: {type: oscillator, M: 1 kg, C: 0.6283 N s/m, K: 986.96 N/m}
  sensors: {x: {signal: actuator.position, noise: 1 um}}
"""

# The same, on which a PID makes the position that a link asks for. The second link is idle.
SERVOED = """
format: 1
loop: {rate: 1 kHz}
daq: {backend: sim}
inputs: {force: N, x: m}
model: {type: oscillator, M: 20 kg, C: 40 N s/m, K: 8000 N/m}
transfer:
  links:
    first: {port: y, force: inputs.force, position: inputs.x}
    second: {port: y, force: inputs.force, command: other, gain: 0}
post:
  servo: {type: pid, source: inputs.x, reference: transfer.first.command, unit: N,
          kp: 10000, kd: 120, limit: 400, setpoint: 1 mm}
outputs:
  drive: {unit: N, source: post.servo, limit: 500 N, safe: {value: 0}}
  other: {unit: m, limit: 10 mm, safe: {value: 0, slew: 10 mm/s}}
rig:
  actuator: {command: drive}
  specimen: {type: oscillator, M: 1 kg, C: 0.6283 N s/m, K: 986.96 N/m}
  sensors: {force: actuator.force, x: {signal: actuator.position, noise: 1 um}}
"""


def attempt(file, values, *options):
    """The exit status, the result, and the folder's files. It draws nothing, which saves time."""
    with tempfile.TemporaryDirectory() as folder:
        path = physics.CONF / file if file.endswith(".yaml") else pathlib.Path(folder, "test.yaml")
        if not file.endswith(".yaml"):
            path.write_text(file)
        out = pathlib.Path(folder, "out")
        command = [physics.DSCTL, "identify", path, "--json", "--out", out, *options]
        for key, value in values.items():
            command += ["--set", f"{key}={value}"]
        done = subprocess.run(command, capture_output=True, env={**os.environ, "PATH": folder})
        files = {each.name: each.read_text() for each in out.glob("*")}
        return done.returncode, json.loads(done.stdout), files


def identify(file, values, *options):
    status, result, files = attempt(file, values, *options)
    assert status == 0, result
    return result, files


def refusal(file, values, *options):
    status, result, files = attempt(file, values, *options)
    assert status == 1 and result.get("delay") is None and not result.get("changes"), result
    assert "identified.yaml" not in files
    return result["error"]


def reference_error(file, values):
    hybrid = physics.record(file, 30, values)["model.y"]
    coupled = physics.record(file, 30, values, "--reference")["model.y"]
    return np.std(hybrid - coupled) / np.std(coupled)


def responses(result, name):
    """The frequencies and the responses of an input, where it has one."""
    pairs = [
        (point["frequency"], complex(reading["real"], reading["imaginary"]))
        for point in result["points"]
        for reading in point["inputs"]
        if reading["name"] == name and reading["real"] is not None
    ]
    return np.array([pair[0] for pair in pairs]), np.array([pair[1] for pair in pairs])


def shaken(frequencies, period):
    """The oscillator's receptance behind a hold."""
    s = 2j * np.pi * frequencies
    return (1 - np.exp(-s * period)) / (s * period) / (s * s + 0.6283 * s + 986.96)


def test_it_finds_delay_and_gain_under_noise():
    for rate, dead_time, bandwidth, damping, gain, noise in [
        (1000, 0.002, None, 1, 1.0, 5e-6),
        (500, 0.0137, None, 1, 0.9, 1e-4),
        (1000, 0.040, None, 1, 1.1, 2e-5),
        (2000, 0.0008, 150, 0.55, 0.95, 5e-6),
        (1000, 0.0043, 40, 0.3, 1.2, 5e-5),
        (500, 0.010, 16, 1.5, 0.8, 2e-5),
    ]:
        actuator = {"delay": dead_time, "bandwidth": bandwidth or "null", "damping": damping}
        values = {f"rig.actuator.{key}": value for key, value in {**actuator, "gain": gain}.items()}
        values.update({"loop.rate": rate, "rig.sensors.position.noise": noise})
        result, _ = identify(LAB, values)

        lag = dead_time + (damping / (math.pi * bandwidth) if bandwidth else 0)
        near(result["delay"], lag, min(0.25e-3, 4 * result["delay_uncertainty"]))
        near(result["gain"], gain, min(0.01 * gain, 4 * result["gain_uncertainty"]))
        assert result["model"]["type"] == ("second_order" if bandwidth else "delay")


def test_the_sampling_is_no_part_of_the_model():
    quiet = {"rig.sensors.position.noise": 0, "rig.sensors.position.bits": "null"}
    values = {"rig.actuator.delay": 0.0013, "rig.actuator.bandwidth": 60, "loop.rate": 500}
    result, _ = identify(LAB, {**quiet, **values, "rig.actuator.bits": "null"})
    near(result["model"]["dead_time"], 0.0013, 2e-6)
    near(result["model"]["bandwidth"], 60, relative=1e-3)
    near(result["model"]["damping"], 0.707, relative=1e-3)


def test_a_force_actuator_is_found_by_its_load_cell():
    values = {"rig.sensors.x.signal": "actuator.force", "inputs.x.unit": "N", "trips": "null"}
    values.update({"rig.sensors.x.noise": 0.01, "rig.actuator.delay": 0.006})
    result, _ = identify(SHAKEN, values, "--band", "8:60")
    near(result["delay"], 0.006, 2e-5)


def test_its_compensation_brings_the_lab_to_its_reference():
    near(reference_error(LAB, {COMPENSATOR: "none"}), 0.38, 0.02)
    result, files = identify(LAB, {COMPENSATOR: "none"})
    changes = dict(line.split("=") for line in files["changes.txt"].splitlines())
    assert changes == result["changes"]

    compensation = {key: value for key, value in changes.items() if key.startswith("transfer.")}
    assert reference_error(LAB, compensation) < 0.01
    assert reference_error(files["identified.yaml"], {}) < 0.01
    assert len(files["points.jsonl"].splitlines()) == len(result["points"])


def test_it_does_not_recommend_what_is_unstable():
    pure = {"rig.actuator.bandwidth": "null", "rig.actuator.delay": 0.018}
    assert not physics.dsctl("stability", LAB, pure)["stable"]

    result, files = identify(LAB, pure)
    assert result["compensation"]["type"] == "least_squares"
    assert any("gentler" in warning for warning in result["warnings"])
    assert reference_error(files["identified.yaml"], {}) < 0.1


def test_an_adaptive_link_goes_on_adapting():
    result, _ = identify(LAB, {f"{COMPENSATOR}.type": "adaptive"})
    assert result["changes"][f"{COMPENSATOR}.type"] == "adaptive"


def test_it_gives_no_number_that_cannot_be_trusted():
    quick = ("--band", "4:20", "--count", "6")
    assert "sign is reversed" in refusal(LAB, {"rig.actuator.gain": -1}, *quick)
    assert "coherence is poor" in refusal(LAB, {"rig.sensors.position.gain": 0}, *quick)
    assert "does not follow" in refusal(LAB, {"rig.sensors.position.gain": 0.05}, *quick)
    assert "far from a sine" in refusal(LAB, {"rig.actuator.stroke": "20um"}, *quick)
    assert "fit is bad" in refusal(LAB, {"rig.actuator.drift": "20ms"}, *quick)
    assert "was limited" in refusal(
        SERVOED, {"outputs.drive.slew": 100}, "--output", "drive", "--amplitude", "1mm", *quick
    )


def test_it_keeps_within_slew_and_trips():
    trip = {"trips.load.signal": "inputs.force", "trips.load.max_abs": 0.3}
    result, _ = identify(LAB, {**trip, "outputs.drive.slew": 0.02}, "--amplitude", "5mm")
    near(result["delay"], 0.018, 0.25e-3)
    assert all(2 * math.pi * p["frequency"] * p["amplitude"] < 0.02 for p in result["points"])


def test_it_resolves_a_light_resonance_without_tripping():
    for options in [(), ("--amplitude", "1N")]:
        result, _ = identify(SHAKEN, {}, "--band", "2:12", *options)
        frequencies, measured = responses(result, "inputs.x")
        assert np.max(np.abs(measured / shaken(frequencies, 0.002) - 1)) < 0.02
        assert np.max(np.abs(np.angle(measured[1:] / measured[:-1]))) < math.radians(45)
        assert result["responses"] == [{"input": "inputs.x", "from": 2, "to": 12}]
        assert result["delay"] is None


def test_the_written_response_gives_the_switches_of_the_model():
    def switches(file, values):
        options = ("--over", "added_delay", "--range", "0:0.3")
        result = physics.dsctl("stability", file, values, *options)
        return np.array([crossing["value"] for crossing in result["crossings"]])

    _, files = identify(LAB, {}, "--input", "position,force", "--count", "70")
    unknown = {"rig.specimen": "null", "rig.sensors.angle.signal": "null"}
    measured = switches(files["identified.yaml"], unknown)
    assert len(measured) == 3 and np.max(np.abs(measured - switches(LAB, {}))) < 0.5e-3


def test_a_pid_in_the_loop_changes_the_link_but_not_the_response():
    assert "--output: drive, other" in refusal(SERVOED, {})

    options = ("--output", "drive", "--amplitude", "0.2mm", "--band", "2:16")
    result, _ = identify(SERVOED, {}, *options)
    frequencies, measured = responses(result, "inputs.x")
    assert np.max(np.abs(measured / shaken(frequencies, 0.001) - 1)) < 0.02

    # Its static gain is kp / (kp + K), and its lag (kd + C + half a tick of K) / (kp + K). The
    # fit leaves out the half tick of a hold.
    assert result["model"]["of"] == "link" and "rig.actuator.delay" not in result["changes"]
    near(result["gain"], 10000 / 10986.96, relative=0.01)
    near(result["delay"], (120.6283 + 0.0005 * 986.96) / 10986.96 - 0.0005, 0.25e-3)


physics.run(globals())
