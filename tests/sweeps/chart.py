"""dsctl chart, node by node against closed forms and independently computed points."""

import csv
import json
import pathlib
import subprocess
import tempfile

import numpy as np
from physics import CONF, DSCTL, near, run

SCALED = {"model.K": 1, "model.C": 0.1, "rig.actuator.delay": 0}


def attempt(file, x, y, values, *options):
    command = [DSCTL, "chart", CONF / file, "--json", "--over", x[0], "--range", x[1],
               "--and", y[0], "--and-range", y[1], *options]
    for name, value in values.items():
        command += ["--set", f"{name}={value}"]
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    return done.returncode, json.loads(done.stdout)


def chart(file, x, y, values, *options):
    """The JSON result, with the grid's columns as `grid`."""
    with tempfile.TemporaryDirectory() as folder:
        status, result = attempt(file, x, y, values, "--csv", f"{folder}/grid.csv", *options)
        assert status == 0, result
        rows = list(csv.reader(pathlib.Path(folder, "grid.csv").read_text().splitlines()))[1:]
    first, second, states = zip(*rows)
    return {**result, "grid": (np.array(first, float), np.array(second, float), np.array(states))}


def pendulum_waves(p, zeta, zeta2):
    """For the pair that destabilises, then the one that stabilises: frequency and phase."""
    b = 1 - 2 * zeta**2 + 2 * zeta2**2
    with np.errstate(invalid="ignore", divide="ignore"):
        top = b + np.sqrt(b**2 - 1 + p**2)
        return [(w, 2 * np.pi - np.arctan2(2 * zeta * w, 1 - w**2) - np.arctan2(2 * zeta2, p * w))
                for w in (np.sqrt(top / (1 - p**2)), np.sqrt(1 / top))]


def check_pendulum(zeta, zeta2, delays, masses, *options):
    result = chart("pendulum.yaml", ("total_delay", delays), ("rig.specimen.m", masses),
                   {**SCALED, "model.C": 2 * zeta, "rig.specimen.C2": 2 * zeta2}, "--ideal",
                   *options)
    tau, p, states = result["grid"]
    out, back = (np.nan_to_num(np.floor((tau * w - phase) / (2 * np.pi)))
                 for w, phase in pendulum_waves(p, zeta, zeta2))
    expected = np.where((out == back) & (p < 1), "stable", "unstable")
    assert (states == expected).all(), np.column_stack([tau, p])[states != expected]

    hopf = [point for point in result["boundary"] if point["kind"] == "hopf"]
    assert len(hopf) > 50 and not result["warnings"], result["warnings"]
    for point in hopf:
        s = 1j * point["omega"]
        delayed = (point["y"] * s**2 + 2 * zeta2 * s) * np.exp(-s * point["x"])
        near(abs(s**2 + 2 * zeta * s + 1 + delayed) / abs(delayed), 0, absolute=1e-5)
        assert point["type"] == "degenerate", point
    return result


def check_corners(result, expected, p_tolerance):
    for point, (tau, p) in zip(result["double_hopf"], expected, strict=True):
        near(point["x"], tau, absolute=1e-6)
        near(point["y"], p, absolute=p_tolerance)


def test_delay_against_mass_ratio_and_its_double_hopf_points():
    result = check_pendulum(0.05, 0, "0.01:30", "0.001:1.1")
    check_corners(result, [(7.18598816, 0.445305829), (13.6618565, 0.285067385),
                           (20.0158998, 0.220928719), (26.3323543, 0.187062775)], 1e-7)
    near(result["double_hopf"][0]["omega"][0], 1.33506845, relative=1e-7)
    near(result["double_hopf"][0]["omega"][1], 0.836545927, relative=1e-7)
    assert result["verdicts"] < 200 * 200 / 6


def test_death_islands_and_their_tips():
    result = check_pendulum(0.05, 0.1, "0.01:30", "0.001:1.1")
    check_corners(result, [(6.77548488, 0.447611551), (13.0760005, 0.234653902),
                           (19.2071656, 0.12298876)], 1e-6)
    assert len({point["loop"] for point in result["boundary"]}) == 4


def test_tongues_and_islands_far_thinner_than_the_coarse_cells():
    check_pendulum(0.008, 0, "0.01:47", "0.02:0.6")
    check_pendulum(0.03, 0.045, "0.01:110", "0.001:0.9")
    check_pendulum(0.11, 0.13, "0.3:33", "0.003:0.83", "--grid", 61)


def arm_limits(tau, sensor, chi):
    """The gains nearest zero, below and above, at which the D-curve crosses the real axis."""
    s = 1j * np.geomspace(0.05, 7 / tau + 10, 15000)
    q = 2 * chi * s + 1
    gain = (s**4 + (1 + 2 * q) * s**2 + q) * np.exp(s * tau) / (s**2 * (q + (sensor == 1) * s**2))
    i = np.flatnonzero(gain.imag[:-1] * gain.imag[1:] < 0)
    real = (gain[i] - gain.imag[i] * np.diff(gain)[i] / np.diff(gain.imag)[i]).real
    real = np.append(real, [-1, 1] if sensor == 1 else [-np.inf, np.inf])
    return real[real < 0].max(), real[real > 0].min()


def test_the_arm_follows_its_d_curve():
    for sensor, chi, gains in [(1, 0.05, "-1.21:1.2"), (2, 0.1, "-3.01:1.2"),
                               (1, 0.9, "-1.21:1.2")]:
        result = chart("arm.yaml", ("tau", "0.02:2"), (f"kappa{sensor}", gains),
                       {"model.chi": chi}, "--ideal", "--grid", 100)
        taus, kappas, states = result["grid"]
        for tau in np.unique(taus):
            low, high = arm_limits(tau, sensor, chi)
            column = kappas[taus == tau]
            assert ((states[taus == tau] == "stable") == ((low < column) & (column < high))).all()
        neutral = [point["y"] for point in result["boundary"] if point["kind"] == "neutral"]
        assert bool(neutral) == (chi == 0.9)
        assert np.allclose(np.abs(neutral), 1, atol=1e-8)


def test_quantities_along_the_boundary_are_the_tabulated_ones():
    with tempfile.TemporaryDirectory() as folder:
        chart("arm.yaml", ("tau", "0.1:0.8"), ("kappa2", "-4:1"), {}, "--ideal", "--grid", 15,
              "--boundary-csv", f"{folder}/boundary.csv")
        rows = list(csv.DictReader(pathlib.Path(folder, "boundary.csv").read_text().splitlines()))
    for tau, kappa, omega, delta, cubic in [(0.15, 0.3599540, 0.677145, 1.46077, -0.686505),
                                            (0.15, -3.4432991, 2.522590, -39.9269, 8.90871),
                                            (0.8, -0.2919083, 1.659583, -1.61065, 0.213855)]:
        row, = (row for row in rows if abs(float(row["feedback.tau"]) - tau) < 1e-9
                and abs(float(row["feedback.kappa2"]) - kappa) < 1e-6)
        assert (row["kind"], row["type"]) == ("hopf", "subcritical")
        near(float(row["omega"]), omega, absolute=1e-6)
        near(float(row["delta"]), delta, relative=1e-4)
        near(float(row["critical_cubic_gain"]), cubic, relative=1e-4)


def test_the_type_changes_where_the_normal_form_does():
    """With a hardening joint the lower boundary of sensor 2 turns supercritical at 1.4743."""
    for mu, beyond in [(1, "supercritical"), (-1, "subcritical")]:
        result = chart("arm.yaml", ("tau", "1:2"), ("kappa2", "-3:-0.01"), {"model.mu": mu},
                       "--ideal", "--grid", 60)
        assert len(result["boundary"]) >= 60
        for point in result["boundary"]:
            assert (point["type"] == beyond) == (point["x"] > 1.4743), point


def test_the_running_loop_refuses_a_delay_below_two_ticks():
    result = chart("arm.yaml", ("tau", "0:0.2"), ("kappa1", "-0.5:1.1"),
                   {"loop.rate": 100, "kappa1": 0.5}, "--grid", 31)
    tau, _, states = result["grid"]
    assert ((states == "refused") == (tau < 0.02)).all() and "2 ticks" in result["refusal"]
    assert result["operating_point"] == {"x": 0.1, "y": 0.5, "stable": False}
    upper, = (point["y"] for point in result["boundary"] if abs(point["x"] - 0.1) < 1e-9)
    near(upper, 0.4381636, absolute=1e-4)


def test_a_link_topples_by_a_real_root_once_gravity_points_up():
    result = chart("link.yaml", ("model.g", "-5:5"), ("model.b_m", "0.1:1"), {}, "--grid", 10)
    g, _, states = result["grid"]
    assert ((states == "stable") == (g > 0)).all() and len(result["boundary"]) == 10
    for point in result["boundary"]:
        assert point["kind"] == "real" and abs(point["x"]) < 1e-4, point


def test_the_picture_names_what_it_shows():
    with tempfile.TemporaryDirectory() as folder:
        chart("arm.yaml", ("tau", "0:2"), ("kappa2", "-2:1"), {}, "--grid", 30, "--plot",
              f"{folder}/chart.svg", "--along", "frequency", "--compare", "model.chi=0.1",
              "--y-label", "`gain` & more")
        picture = pathlib.Path(folder, "chart.svg").read_text()
    for text in ("stable", "refused", "subcritical Hopf", "supercritical Hopf", "operating point",
                 "χ = 0.05", "χ = 0.1", "frequency (", "`gain`"):
        assert f">{text}" in picture, text


def test_the_line_of_best_damping_jumps_to_the_other_boundary():
    result = chart("arm.yaml", ("tau", "0.1:1"), ("kappa1", "-1.1:1.1"), {"model.chi": 0.1},
                   "--ideal", "--grid", 10, "--best")
    for column, gain in [(0, 0.58349791), (4, -0.940769276), (9, -0.776075978)]:
        near(result["best"][column]["y"], gain, absolute=3e-3)


def test_measured_points_as_a_spreadsheet_saves_them():
    axes = ("total_delay", "20:300ms"), ("rig.specimen.m", "0.1:0.5")
    with tempfile.TemporaryDirectory() as folder:
        table, picture = pathlib.Path(folder, "points.csv"), pathlib.Path(folder, "chart.svg")
        table.write_text('\ufeffMonday\r\nrig.specimen.m;note;"total_delay (ms)"\r\n'
                         '0,225;"a;b";95\r\n;;\r\n900 g;;0,2 s\r\n')
        result = chart("pendulum.yaml", *axes, {}, "--grid", 4, "--points", table,
                       "--plot", picture)
        assert ">measured" in picture.read_text() and "1 of the 2" in result["warnings"][0]
        assert np.allclose([(p["x"], p["y"]) for p in result["points"]],
                           [(0.095, 0.225), (0.2, 0.9)])

        for text, words in [("delay,m\n1,2", "names both axes"),
                            ("total_delay,rig.specimen.m\n0,1,0,2", ":2: it has more cells"),
                            ("total_delay,rig.specimen.m\n\n#N/A,1", ":3: total_delay = #N/A")]:
            table.write_text(text)
            status, failure = attempt("pendulum.yaml", *axes, {}, "--points", table)
            assert status == 1 and words in failure["error"], failure


def test_mistakes_are_named():
    tau, gain = ("tau", "0.1:1"), ("kappa1", "0:1")
    for x, y, options, status, words in [
        (tau, ("kapa1", "0:1"), [], 1, "did you mean kappa1"),
        (tau, ("feedback.tau", "0:1"), [], 1, "both axes"),
        (tau, ("kappa1", "1:0"), [], 2, "lower value first"),
        (("tau", "-2:-1"), gain, [], 1, "no point of the chart"),
        (tau, gain, ["--grid", 1], 1, "2 to 2000"),
        (tau, gain, ["--plot", "chart.jpg"], 2, ".png"),
        (tau, gain, ["--csv", "/nowhere/grid.csv"], 1, "cannot write"),
        (tau, gain, ["--grid", 3, "--compare", "tau=1"], 1, "third parameter"),
    ]:
        actual, result = attempt("arm.yaml", x, y, {}, *options)
        assert actual == status and words in json.dumps(result), result


run(globals())
