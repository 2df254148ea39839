"""Plans and hunts in virtual time."""

import csv
import json
import pathlib
import subprocess
import tempfile

import numpy as np
from physics import CONF, DSCTL, dsctl, near, run

# A unit mass with a natural frequency of 20 rad/s and 10 % damping.
OSCILLATOR = """
format: 1
loop: {rate: 1 kHz, fade_in: 0.1 s, fade_out: 0.1 s}
daq: {backend: sim}
model: {type: oscillator, M: 1 kg, C: 4 N s/m, K: 400 N/m}
excitation:
  sine: {type: sine, port: y, amplitude: 0 N, frequency: 1 Hz}
  kick: {type: kick, port: y, amplitude: 1 N, width: 50 ms}
trips:
  swing: {signal: model.y, max_abs: 50 mm}
"""


class Folder:
    """A place for a plan, a test and the results."""

    def __init__(self, test=OSCILLATOR):
        self.kept = tempfile.TemporaryDirectory()
        self.path = pathlib.Path(self.kept.name)
        self.out = self.path / "out"
        (self.path / "test.yaml").write_text(test)

    def run(self, plan, *options, status=0):
        (self.path / "plan.yaml").write_text(plan)
        where = [] if "--resume" in options else ["--out", "out"]
        done = subprocess.run([DSCTL, "run", "plan.yaml", "test.yaml", "--json", *where, *options],
                              cwd=self.path, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return json.loads(done.stdout)

    def events(self, name, kind):
        events = map(json.loads, open(self.out / name / "events.jsonl"))
        return [event for event in events if event["event"] == kind]


def hunt(file, values, *options):
    with tempfile.TemporaryDirectory() as folder:
        return dsctl("hunt", file, values, "--out", f"{folder}/out", *options)


def response(hertz):
    omega = 2 * np.pi * hertz
    return abs(1 / (400 - omega**2 + 4j * omega))


def test_steps_are_as_many_ticks_apart_as_the_plan_says():
    folder = Folder()
    folder.run("steps: [record: r, kick, wait: 1234 ms, set: {model.C: 5}, mark: a, wait: 1 ms,"
               " kick: {amplitude: -2 N, width: 20 ms}, wait: 0.5]")
    first, second = folder.events("r", "kick")

    assert folder.events("r", "set")[0]["tick"] == first["tick"] + 1234
    assert folder.events("r", "mark")[0]["tick"] == first["tick"] + 1234
    assert (second["tick"], second["amplitude"]) == (first["tick"] + 1235, -2)
    assert folder.events("r", "stop")[0]["tick"] == second["tick"] + 500


def test_a_ramp_is_the_engines_own_where_it_has_one_and_else_a_stair():
    folder = Folder()
    folder.run("""steps:
      - set: {excitation.sine.frequency: 50 Hz}
      - record: r
      - ramp: {over: excitation.sine.amplitude, to: 2 N, duration: 4 s}
      - ramp: {over: model.K, to: 500, duration: 1 s}
      - wait: 0.1 s""")
    sets = folder.events("r", "set")
    samples = np.load(folder.out / "r/samples.npy")
    part = (samples["tick"].astype(float) - sets[0]["tick"]) / 4000
    crests = (part > 0) & (part < 1) & (samples["tick"] % 20 == (
        folder.events("r", "begin")[0]["tick"] + 5) % 20)
    quintic = 2 * part**3 * (10 - 15 * part + 6 * part**2)

    assert np.abs(samples["excitation.sine"] - quintic)[crests].max() < 1e-9
    assert [(s["tick"] - sets[1]["tick"], round(s["changes"][0]["value"])) for s in sets[2:]] == [
        (100 * i, 400 + 10 * i) for i in range(1, 11)]


def test_a_sweep_of_frequency_gives_the_resonance_curve():
    folder = Folder()
    sweep = folder.run("""steps:
      - set: {excitation.sine.amplitude: 1 N}
      - sweep: {over: excitation.sine.frequency, from: 1 Hz, to: 8 Hz, points: 4, spacing: log,
                window: 3 s, tolerance: 0.1 %}""")["sweeps"][0]
    table = list(csv.DictReader(open(sweep["table"])))

    assert [point["value"] for point in sweep["points"]] == [1, 2, 4, 8, 4, 2, 1]
    for point, row in zip(sweep["points"], table):
        near(point["amplitude"], response(point["value"]), relative=1e-3)
        near(point["rms"], response(point["value"]) / np.sqrt(2), relative=1e-3)
        near(float(row["amplitude"]), point["amplitude"], relative=1e-11)
    assert pathlib.Path(sweep["plot"]).read_bytes().startswith(b"\x89PNG")
    assert b"rehearsal out" in pathlib.Path(sweep["plot"]).read_bytes()


def test_a_plan_is_checked_whole_before_anything_happens():
    folder = Folder()
    result = folder.run("""steps:
      - wait: 1 s
      - set: {model.K: x}
      - set: {loop.rate: 2 kHz}
      - wiat: 1 s
      - kick: 1 mm
      - steady: model.x
      - sweep: {over: model.M, from: 1, to: -1, points: 3}
      - record: ../up
      - kick
      - kick
      - {wait: 1, mark: two}""", status=1)

    assert [error["line"] for error in result["errors"]] == [3, 4, 5, 6, 7, 8, 9, 11, 12]
    assert "cannot change live" in result["errors"][1]["text"]
    assert "did you mean wait?" in result["errors"][2]["text"]
    assert not folder.out.exists()


def test_a_tripped_plan_resumes_with_the_points_that_it_has():
    plan = """steps:
      - set: {excitation.sine.amplitude: 5 N}
      - record: r
      - sweep: {over: excitation.sine.frequency, from: 1.2, to: 5.2, points: 5, back: false}
      - wait: %s"""
    folder = Folder()
    tripped = folder.run(plan % "1 s", status=1)

    assert "trips.swing" in tripped["error"] and 5 * response(3.2) > 0.05
    assert [point["value"] for point in tripped["sweeps"][0]["points"]] == [1.2, 2.2]
    assert "step 1 is not" in folder.run(plan.replace("5 N", "1 N") % "1 s", "--resume", "out",
                                         status=1)["error"]

    resumed = folder.run(plan % "2 s", "--resume", "out", "--skip",
                         "--set", "trips.swing.max_abs=1")
    points = resumed["sweeps"][0]["points"]

    assert resumed["cautions"] == [
        "the plan began with another trips.swing.max_abs, so its points mix two tests"]
    assert [point["value"] for point in points] == [1.2, 2.2, 4.2, 5.2]
    near(points[-1]["amplitude"], 5 * response(5.2), relative=1e-3)
    assert folder.events("r", "fault") and not folder.events("r.2", "fault")
    assert "finished already" in folder.run(plan % "2 s", "--resume", "out", status=1)["error"]


def test_a_plan_that_the_guard_would_refuse_is_refused_at_once():
    folder = Folder((CONF / "arm-hybrid.yaml").read_text() + "guard: refuse\n")
    plan = "steps: [wait: 0.1, set: {kappa1: 0.45}]"

    assert "guard refuses" in folder.run(plan, status=1)["errors"][0]["text"]
    assert folder.run(plan, "--force")["finished"] == 2


def test_a_change_at_rest_jumps_over_what_a_ramp_must_not_pass():
    folder = Folder((CONF / "pendulum.yaml").read_text() + "guard: refuse\n")
    jump = "set: {total_delay: 200 ms}"  # stable, beyond the unstable 95 to 165 ms

    assert "ramp is unstable" in folder.run(f"steps: [wait: 0.1, {jump}]", status=1)["error"]
    assert folder.run(f"steps: [wait: 0.1, stop, {jump}, wait: 0.1]")["finished"] == 4


def test_a_guard_that_only_warns_does_so_before_the_plan_begins():
    folder = Folder((CONF / "pendulum.yaml").read_text())
    (caution,) = folder.run("""steps:
      - set: {total_delay: 50 ms}
      - sweep: {over: total_delay, from: 20 ms, to: 100 ms, points: 40}""", "--dry-run")["cautions"]

    assert caution.startswith("step 2, line 3: unstable above total_delay = 0.0949 s")


def test_the_shipped_plan_jumps_at_the_crossing_and_the_fold():
    folder = Folder((CONF / "arm-hybrid.yaml").read_text())
    sweep = folder.run((CONF / "plans/hysteresis.yaml").read_text())["sweeps"][0]
    branch = dsctl("branch", "arm-hybrid.yaml", {"tau": 0.15, "kappa_nl2": 3}, "--over", "kappa2",
                   "--start", -4, "--range", "-4.2:-3", "--orbits-at", -3.725)
    up, drop = sweep["jumps"]
    there = [point["amplitude"] for point in sweep["points"] if point["value"] == -3.725]

    assert up["rises"] and up["to"] < branch["hopf"]["value"] < up["from"]
    assert not drop["rises"] and drop["from"] < branch["folds"][0]["value"] < drop["to"]
    assert there[0] < 1e-4
    near(there[1], max(orbit["amplitude"] for orbit in branch["orbits"]), relative=0.02)


def test_a_hunt_finds_the_pendulums_switches_where_the_analysis_has_them():
    over = "--over", "added_delay", "--range", "0:300ms"
    found = hunt("pendulum-lab.yaml", {"rig.seed": 7}, *over)
    crossings = dsctl("stability", "pendulum-lab.yaml", {}, *over)["crossings"]

    assert len(found["switches"]) == len(crossings) == 3
    assert found["rig_time"] < 90
    for switch, crossing in zip(found["switches"], crossings):
        assert switch["stable_below"] == crossing["stable_below"]
        near(switch["value"], crossing["value"], absolute=1e-3)
        near(switch["frequency"], crossing["omega"] / (2 * np.pi), absolute=0.05)
        near(switch["predicted"], crossing["value"], relative=1e-6)


def test_a_hunt_softens_its_kick_and_keeps_out_of_fast_growth():
    found = hunt("arm-hybrid.yaml", {}, "--over", "kappa1", "--range", "0:1", "--steps", 5)
    (switch,) = found["switches"]

    # The boundary is subcritical, so the test's own kick would put it 1 % too low.
    near(switch["value"], 0.4383, absolute=0.002)
    assert found["untried"][0]["to"] == 1


def test_a_hunt_repeats_over_a_second_parameter():
    found = hunt("pendulum.yaml", {}, "--over", "total_delay", "--range", "18:138ms", "--steps", 4,
                 "--and", "model.C", "--and-range", "3:5", "--and-steps", 1)

    assert [switch["and"] for switch in found["switches"]] == [3, 5]
    for switch in found["switches"]:
        crossing = dsctl("stability", "pendulum.yaml", {"model.C": switch["and"]}, "--over",
                         "total_delay", "--range", "18:138ms")["crossings"][0]
        near(switch["value"], crossing["value"], absolute=3e-4)


run(globals())
