"""dsctl branch: folds, orbits and their stability, against another program and the engine."""

import csv
import json
import pathlib
import subprocess
import tempfile

import numpy as np

import physics
from physics import near

# From a separate harmonic balance of the arm's equations; the labels are from perturbed runs.
# (sensor, tau, mu, cubic gain, start): the folds as (gain, period, amplitude), and some orbits as
# (gain, which of those at that gain, period, amplitude, whether it attracts).
BRANCHES = {
    (1, 0.1, 1, 0, 0.44): (
        [(0.02263635, 0.2921485, 8.941842)],
        [
            (0.43, 1, 3.049687, 0.2697373, False),
            (0.43, 2, 0.2024886, 11.55609, False),
            (0.4, 1, 2.804846, 0.5647788, False),
            (0.4, 2, 0.2026129, 11.64211, False),
            (0.3, 1, 2.170431, 1.06703, False),
            (0.3, 2, 0.2032191, 11.92241, False),
            (0.2, 1, 1.623583, 1.55722, False),
            (0.2, 2, 0.2044746, 12.16946, False),
            (0.1, 1, 1.042551, 2.492358, False),
            (0.1, 2, 0.2085045, 12.2534, False),
            (0.05, 1, 0.6634446, 3.933173, False),
            (0.05, 2, 0.2179979, 11.87594, False),
        ],
    ),
    (1, 0.1, -1, 0, 0.44): (
        [(0.4923167, 4.23005, 1.002863)],
        [
            (0.45, 1, 3.24779, 0.3369736, True),
            (0.45, 2, 5.409873, 1.613072, False),
            (0.48, 1, 3.68361, 0.7104195, True),
            (0.48, 2, 4.838619, 1.296207, False),
            (0.4, 1, 6.032144, 2.080173, False),
        ],
    ),
    (1, 0.8, 1, 0, -0.87): (
        [(-0.06980811, 1.035071, 2.470044)],
        [
            (-0.8, 1, 1.579754, 0.980012, False),
            (-0.8, 2, 0.8143036, 2.586362, False),
            (-0.5, 1, 1.551955, 1.628961, False),
            (-0.5, 2, 0.8184273, 2.782544, False),
            (-0.2, 1, 1.442912, 1.785484, False),
            (-0.2, 2, 0.8377557, 2.94396, True),
        ],
    ),
    (2, 0.15, 1, 0, 0.36): (
        [(0.2633633, 9.208979, 1.01534), (0.4188875, 8.366151, 3.189696)],
        [
            (0.34, 1, 9.289462, 0.2532096, False),
            (0.34, 2, 8.712917, 2.022001, True),
            (0.34, 3, 8.643353, 3.377034, False),
            (0.3, 1, 9.298, 0.5290207, False),
            (0.3, 2, 8.919721, 1.599064, True),
            (0.3, 3, 8.766494, 3.402833, False),
        ],
    ),
    (2, 0.15, -1, 0, 0.36): (
        [(1.324025, 7.04399, 0.5921923)],
        [
            (0.4, 1, 9.25119, 0.285319, True),
            (0.4, 2, 7.107221, 2.80406, False),
            (0.6, 1, 9.04184, 0.3512239, True),
            (0.6, 2, 6.671304, 1.96127, False),
        ],
    ),
    (2, 0.15, 1, 0, -3.4): (
        [(-0.03302591, 0.4339323, 6.001577)],
        [
            (-3, 1, 2.533754, 0.2212778, False),
            (-2, 1, 2.605708, 0.4595677, False),
        ],
    ),
    (1, 0.1, 1, -0.005, 0.44): (
        [(0.4313264, 2.87116, 0.4994022)],
        [
            (0.435, 1, 3.049554, 0.2698466, False),
            (0.435, 2, 2.72371, 0.6365059, False),
        ],
    ),
    (1, 0.8, -1, 0, -0.87): (
        [],
        [
            (-0.88, 1, 1.583861, 0.4112531, True),
            (-0.9, 1, 1.584874, 0.729359, True),
            (-0.95, 1, 1.587946, 1.272163, False),
        ],
    ),
    (2, 0.15, -1, 0, -3.4): (
        [],
        [
            (-4, 1, 2.434694, 0.2238236, True),
            (-6, 1, 2.242583, 0.4136495, True),
        ],
    ),
}


def call(file, over, start, values, *options):
    command = [physics.DSCTL, "branch", physics.CONF / file, "--over", over, "--start", start]
    for name, value in values.items():
        command += ["--set", f"{name}={value}"]
    return subprocess.run([str(word) for word in [*command, *options]], capture_output=True,
                          text=True)


def branch(*arguments):
    done = call(*arguments, "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def refused(words, *arguments):
    done = call(*arguments)
    assert done.returncode in (1, 2) and not done.stdout, done.stdout
    assert words in done.stderr, done.stderr


def test_the_arm_has_the_reference_folds_and_orbits():
    for (sensor, tau, mu, cubic, start), (folds, orbits) in BRANCHES.items():
        places = [word for orbit in orbits for word in ("--orbits-at", orbit[0])]
        values = {"tau": tau, "model.mu": mu, f"kappa_nl{sensor}": cubic}
        result = branch("arm.yaml", f"kappa{sensor}", start, values, "--ideal", *places)

        assert len(result["folds"]) >= len(folds), values
        for found, (gain, period, amplitude) in zip(result["folds"], folds):
            near(found["value"], gain, relative=1e-4)
            near(found["period"], period, relative=2e-3)
            near(found["amplitude"], amplitude, relative=2e-3)
        for gain, which, period, amplitude, attracts in orbits:
            found = [orbit for orbit in result["orbits"] if orbit["value"] == gain][which - 1]
            near(found["period"], period, relative=1e-4)
            near(found["amplitude"], amplitude, relative=1e-4)
            assert found["stable"] == attracts, (values, found)


def test_the_bistable_range_runs_from_the_fold_to_the_boundary():
    options = ("--ideal", "--range", "0.2:0.5", "--max-amplitude", "3 m")
    hardening = branch("arm.yaml", "kappa2", 0.36, {"tau": 0.15}, *options)
    (both,) = hardening["bistable"]
    assert hardening["end"]["reason"] == "amplitude"
    near(hardening["points"][-1]["amplitude"], 3, relative=1e-6)
    near(both["from"], 0.263363317, relative=1e-6)
    near(both["to"], 0.3599540, relative=1e-6)

    softening = branch("arm.yaml", "kappa2", 0.36, {"tau": 0.15, "model.mu": -1}, *options)
    assert softening["hopf"]["type"] == "supercritical" and softening["bistable"] == []
    assert softening["end"]["reason"] == "range" and softening["points"][-1]["value"] == 0.5


def test_the_nearest_crossing_is_found_from_far_outside():
    for start, crossing in ((0.7, 0.0786438), (30, 0.0786438), (0, 0.0786438), (-2, -0.2919083)):
        options = ("--ideal", "--max-amplitude", 0.1)
        result = branch("arm.yaml", "kappa2", start, {"tau": 0.8}, *options)
        near(result["hopf"]["value"], crossing, relative=1e-6)


def test_a_branch_over_the_delay_meets_the_same_orbits():
    options = ("--ideal", "--range", "0.05:0.3", "--orbits-at", 0.15)
    small, large = branch("arm.yaml", "tau", 0.18, {"kappa2": 0.3}, *options)["orbits"][:2]
    near(small["amplitude"], 0.529020702, relative=1e-5)
    near(large["amplitude"], 1.59906433, relative=1e-5)
    assert not small["stable"] and large["stable"]


def test_a_neutral_cluster_hides_no_growing_multiplier():
    """Near kappa1 = -1 endless multipliers crowd the one that makes these orbits repel."""
    options = ("--ideal", "--range", "-1:-0.9", "--orbits-at", -0.995)
    result = branch("arm.yaml", "kappa1", -0.998, {}, *options)
    assert all(point["stable"] is False for point in result["points"])

    # Twice the equilibrium's rate of decay, which is that of the chain ln|kappa| / tau nearby.
    (orbit,) = result["orbits"]
    rate = 2 * np.log(0.997991894 / 0.995) / 0.1
    near(np.log(orbit["multiplier"]) / orbit["period"], rate, relative=0.05)


def test_the_arm_in_other_units_has_the_same_branch():
    values = {"model.mass": "3e4 kg", "model.length": "2 um", "model.frequency": "40 rad/s",
              "feedback.scale.mass": "3e4 kg", "feedback.scale.length": "2 um",
              "feedback.scale.frequency": "40 rad/s", "loop.rate": "20 kHz", "model.mu": -1}
    result = branch("arm.yaml", "kappa1", 0.44, values, "--ideal", "--range", "0.4:0.6")
    near(result["hopf"]["delta"], -0.437254436, relative=1e-5)
    near(result["folds"][0]["value"], 0.492316737, relative=1e-5)
    near(result["folds"][0]["period"], 4.23005038 / 40, relative=1e-4)
    near(result["folds"][0]["amplitude"], 1.00286264 * 2e-6, relative=1e-4)


def check_against_the_engine(file, signal, values, orbit, duration):
    """A stable orbit is where a run ends, and its multiplier is how fast the run gets there."""
    samples = physics.record(file, duration, values)
    late = samples[signal][samples["time"] > duration - 2 * orbit["period"]]
    assert orbit["stable"]
    near(late.max(), orbit["max"], absolute=2e-3 * orbit["amplitude"])
    near(late.min(), orbit["min"], absolute=2e-3 * orbit["amplitude"])
    return samples


def test_the_engine_nears_a_stable_orbit_as_its_multiplier_says():
    values = {"tau": 0.15, "model.mu": -1, "loop.rate": 200}
    result = branch("arm.yaml", "kappa2", 0.36, values, "--range", "0.3:0.5", "--orbits-at", 0.45)
    (orbit,) = result["orbits"]
    values |= {"kappa2": 0.45, "model.initial.x1": 0.2}
    samples = check_against_the_engine("arm.yaml", "model.x1", values, orbit, 2000)

    def gap(periods):
        since = samples["time"] / orbit["period"] - periods
        return orbit["max"] - samples["model.x1"][(since > 0) & (since < 1)].max()

    near(np.log(gap(140) / gap(120)) / 20, np.log(orbit["multiplier"]), relative=0.05)


def test_a_lopsided_orbit_agrees_with_the_engine_and_the_normal_form():
    """A sensor's offset gives the cubic law a square, and so a mean and even harmonics."""
    values = {"tau": 0.8, "inputs.a2.zero": 0.3, "kappa_nl2": 0.3, "rig.specimen.mu": -1}
    result = branch("arm-control.yaml", "kappa2", -0.37, values, "--range", "-0.6:-0.2",
                    "--orbits-at", -0.45)
    hopf, first = result["hopf"], result["points"][1]
    swing = (first["max"] - first["min"]) / 2
    near(swing, 2 * np.sqrt((hopf["value"] - first["value"]) / hopf["delta"]), relative=1e-3)

    orbit = result["orbits"][0]
    assert abs(orbit["max"] + orbit["min"]) > 0.05 * orbit["amplitude"]
    values |= {"kappa2": -0.45, "rig.specimen.initial.x1": 0.3}
    check_against_the_engine("arm-control.yaml", "inputs.x1", values, orbit, 600)


def test_just_before_a_period_doubling_the_engines_peaks_alternate():
    values = {"tau": 0.8, "inputs.a2.zero": 0.3, "kappa_nl2": 0.3, "rig.specimen.mu": -1,
              "loop.rate": 200}
    options = ("--range", "-0.05:0.12", "--orbits-at", 0.103)
    result = branch("arm-control.yaml", "kappa2", 0.1, values, *options)
    change, orbit = result["changes"][0], result["orbits"][0]
    assert change["kind"] == "doubling" and 0.103 < change["value"] < 0.108 and orbit["stable"]

    values |= {"kappa2": change["value"] - 3e-4, "rig.specimen.initial.x1": 0.4}
    x = physics.record("arm-control.yaml", 2500, values)["inputs.x1"]
    peaks = x[1:-1][(x[1:-1] > x[:-2]) & (x[1:-1] >= x[2:]) & (x[1:-1] > 0.8 * change["max"])]
    steps = np.diff(peaks[-12:])
    assert np.allclose(steps[1:] / steps[:-1], -1, atol=0.15), steps


def test_an_orbit_meets_the_neutral_limit_where_its_mean_gain_is_one():
    """The mean of log(p + q cos^2) is 2 log((sqrt p + sqrt(p + q)) / 2), with q = 3 |cubic| a^2."""
    values = {"tau": 1, "model.chi": 0.8, "kappa1": -0.98, "kappa_nl1": -2, "kappa_nl2": -8}
    (change,) = branch("arm.yaml", "kappa2", 1, values, "--ideal", "--max-amplitude",
                       0.2)["changes"]
    assert change["kind"] == "neutral"
    near(change["amplitude"] * (2 * np.pi / change["period"])**2,
         np.sqrt(((2 - np.sqrt(0.98))**2 - 0.98) / 6), relative=0.01)


def test_a_hybrid_branch_starts_where_the_running_loop_loses_stability_or_says_so():
    values = {"tau": 0.15, "kappa_nl2": 3}
    options = ("--range", "-5:-3.7")
    (crossing,) = physics.dsctl("stability", "arm-hybrid.yaml", values, "--over", "kappa2",
                                *options)["crossings"]
    result = branch("arm-hybrid.yaml", "kappa2", -4, values, *options)
    near(result["hopf"]["value"], crossing["value"], relative=2e-3)
    assert not result["warnings"]

    coarse = branch("arm-hybrid.yaml", "kappa2", -40, {}, "--max-amplitude", "0.1 mm")
    assert "miss that by" in coarse["warnings"][0]


def test_it_draws_and_tabulates_several_branches():
    with tempfile.TemporaryDirectory() as folder:
        picture, table = pathlib.Path(folder, "a b.svg"), pathlib.Path(folder, "a.csv")
        result = branch("arm.yaml", "kappa1", 0.44, {}, "--ideal", "--range", "0.3:0.55",
                        "--compare", "model.mu=-1", "--plot", picture, "--csv", table)
        rows = list(csv.DictReader(table.open()))
        for words in ("μ = 1", "μ = −1", "Hopf point", "fold", "bistable", "gain κ₁"):
            assert words in picture.read_text(), words

    (other,) = result["compared"]
    assert len(rows) == len(result["points"]) + len(other["points"])
    (fold,) = [row for row in rows if row["kind"] == "fold"]
    assert fold["branch"] == "2"
    near(float(fold["value"]), 0.492316737, relative=1e-6)


def test_what_has_no_branch_is_explained():
    refused("no nonlinearity", "arm.yaml", "kappa1", 0.44, {"model.mu": 0}, "--ideal")
    refused("without damping", "arm.yaml", "kappa1", 0, {"model.chi": 0}, "--ideal")
    refused("neutral crossing", "arm.yaml", "kappa1", -1, {"model.chi": 2, "tau": 1}, "--ideal")
    refused("does not change", "arm.yaml", "kappa1", 0, {}, "--ideal", "--range", "-0.1:0.1")
    refused("higher loop.rate", "arm-control.yaml", "kappa1", -0.5, {"loop.rate": 100})
    refused("fewer than 20 ticks", "arm-hybrid.yaml", "kappa1", -0.5, {})
    refused("--start", "arm.yaml", "delay", "3 kg", {}, "--ideal")
    refused(".png", "arm.yaml", "kappa1", 0.44, {}, "--plot", "a.gif")


physics.run(globals())
