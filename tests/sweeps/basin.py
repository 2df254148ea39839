"""dsctl basin against independently computed thresholds."""

import csv
import json
import math
import pathlib
import subprocess
import tempfile

from physics import CONF, DSCTL, near, run, simulate

# The paper's figure: values; mu; the threshold in x1(0) of the continuous equations; and that with
# the force held for steps of 0.01.
BASINS = {
    "7a": ({"kappa1": 0.4}, 1, 0.73662, 0.58925),
    "7b": ({"kappa1": 0.4}, -1, 0.89911, 0.88325),
    "10a": ({"kappa2": -3, "tau": 0.15}, 1, 0.26395, 0.15182),
    "10b": ({"kappa2": -3, "tau": 0.15}, -1, 1.11664, 1.11654),
    "10c": ({"kappa2": 0.3, "tau": 0.15}, 1, 1.23751, 1.12889),
    "14a": ({"kappa1": 0.4, "kappa_nl1": -0.005}, 1, 2.10531, 1.57305),
}
X1, KICK = "model.initial.x1", "excitation.kick.amplitude"
COARSE = {"kappa1": 0.4, "loop.rate": 100}


def basin(file, name, span, values, *options, status=0):
    command = [DSCTL, "basin", CONF / file, "--json", "--over", name, "--range", span, *options]
    for key, value in values.items():
        command += ["--set", f"{key}={value}"]
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)


def test_the_six_thresholds_of_the_arm():
    """The two slow ones run at 200 Hz, against the thresholds of that step.

    The search from zero outwards is left to the next test, whose ticks are cheaper.
    """
    sampled = {"10c": 1.23788, "14a": 2.10463}
    for figure, (values, mu, threshold, _) in BASINS.items():
        rate, expected = (200, sampled[figure]) if figure in sampled else (1000, threshold)
        span = f"{expected - 3e-4}:{expected + 4e-4}"
        result = basin("arm.yaml", X1, span, {**values, "model.mu": mu, "loop.rate": rate})
        near(result["threshold"], expected, absolute=2e-4)
        assert result["beyond"] == ("settles" if figure in ("10c", "14a") else "fault"), result


def test_the_six_thresholds_with_a_held_force():
    for values, mu, _, held in BASINS.values():
        result = basin("arm-control.yaml", "rig.specimen.initial.x1", "0:3",
                       {**values, "rig.specimen.mu": mu, "loop.rate": 100})
        near(result["threshold"], held, absolute=2e-4)


def test_the_kick_that_the_noisy_hybrid_arm_survives():
    for cubic, span, threshold in [(0, "0:200N", 71), (-0.005, "127.3:128.7N", 128)]:
        result = basin("arm-hybrid.yaml", KICK, span, {"kappa1": 0.4, "kappa_nl1": cubic})
        near(result["threshold"], threshold, absolute=0.5)


def test_noise_and_rounding_are_not_taken_for_an_orbit():
    silent = {f"rig.sensors.{name}.noise": 0 for name in ("force", "position", "acceleration")}
    for values in ({}, silent):
        result = basin("arm-hybrid.yaml", KICK, "0:0.5N", {"kappa1": 0.4, **values})
        assert (result["threshold"], result["outcome"]) == (None, "all_recover"), result


def test_neither_range_nor_sign_nor_trip_moves_the_threshold():
    """Just above this threshold lie narrow windows that recover."""
    for span, trip in [("0.5:0.9311", 20), ("0:500", 20), ("-2:0", 20), ("0:2", 1e30)]:
        result = basin("arm-control.yaml", "rig.specimen.initial.x1", span,
                       {**COARSE, "rig.specimen.mu": -1, "trips.escape.max_abs": trip})
        near(abs(result["threshold"]), 0.88325, absolute=2e-4)
        assert (result["threshold"] < 0) == span.startswith("-")


def test_a_linear_test_recovers_up_to_its_trip_even_under_forcing():
    values = {"excitation.force.amplitude": 0.5, "excitation.kick.start": 0}
    threshold = basin("pendulum.yaml", KICK, "0:100", values)["threshold"]
    for factor, state in [(0.999, "running"), (1.001, "fault")]:
        assert simulate("pendulum.yaml", 10, {**values, KICK: factor * threshold})["state"] == state


def test_a_damped_pendulum_comes_back_from_anywhere_below_the_top():
    result = basin("pendulum.yaml", "rig.specimen.initial.theta", "0:4",
                   {"rig.specimen.c_theta": 0.003})
    near(result["threshold"], math.pi, absolute=2e-4)
    assert result["beyond"] == "settles"


def test_without_a_threshold_it_says_why():
    for span, values, outcome, words in [
        ("0:0.5", {}, "all_recover", "up to 0.5"),
        ("0.8:2", {}, "none_recovers", "trips.escape"),
        ("0:2", {"kappa1": 0.45, "model.mu": -1}, "none_recovers", "unstable at rest"),
        ("0:2", {"kappa1": 0, "model.chi": 0}, "none_recovers", "nothing damps"),
    ]:
        result = basin("arm.yaml", X1, span, {**COARSE, **values})
        assert result["threshold"] is None, result
        assert result["outcome"] == outcome and words in result["reason"], result


def test_a_decay_too_slow_to_follow_is_undecided():
    result = basin("arm.yaml", X1, "0:1", {"kappa1": 0.43816}, status=1)
    assert result.get("threshold") is None and "undecided" in json.dumps(result)


def test_the_threshold_over_a_parameter():
    with tempfile.TemporaryDirectory() as folder:
        result = basin("arm-control.yaml", "rig.specimen.initial.x1", "0:2", COARSE, "--and",
                       "rig.specimen.mu", "--and-range", "-1:1", "--and-steps", 2, "--csv",
                       f"{folder}/basin.csv", "--plot", f"{folder}/basin.svg")
        rows = list(csv.DictReader(pathlib.Path(folder, "basin.csv").read_text().splitlines()))
        assert ">all recover" in pathlib.Path(folder, "basin.svg").read_text()
    assert (result["over"], result["unit"]) == ("rig.specimen.initial.x1", "m")
    assert (result["and"], result["and_unit"]) == ("rig.specimen.mu", "")
    assert [point["value"] for point in result["points"]] == [-1, 0, 1]
    assert (rows[1]["threshold"], rows[1]["outcome"]) == ("", "all_recover")
    for i, expected in [(0, 0.88325), (2, 0.58925)]:
        near(result["points"][i]["threshold"], expected, relative=1e-3)
        near(float(rows[i]["threshold"]), expected, relative=1e-3)


def test_mistakes_are_named():
    for file, name, span, options, status, words in [
        ("arm.yaml", "kappa1", "0:1", [], 1, "not a disturbance"),
        ("arm.yaml", X1, "-1:1", [], 1, "one side of zero"),
        ("arm.yaml", X1, "0:1", ["--csv", "basin.csv"], 2, "--and"),
        ("arm.yaml", X1, "0:1", ["--and", "kappa1"], 2, "--and-range"),
        ("pendulum.yaml", "excitation.force.amplitude", "0:1", [], 1, "never ends"),
    ]:
        assert words in json.dumps(basin(file, name, span, {}, *options, status=status))


run(globals())
