"""The pendulum hybrid test, against the closed forms and independently computed orbits."""

import numpy as np
from physics import near, peak, phasor, record, roots, run, simulate

FILE = "pendulum.yaml"


def scaled(p, zeta, zeta2, tau, omega=2 * np.pi):
    """The scaled equation, with a natural frequency of `omega`."""
    return {"model.M": 1, "model.K": omega**2, "model.C": 2 * zeta * omega, "rig.specimen.m": p,
            "rig.specimen.C2": 2 * zeta2 * omega, "total_delay": tau / omega}


def rightmost(values, duration, begin, every):
    samples = record(FILE, duration, {"model.initial.y": 1e-9, **values})
    return roots(samples, "model.y", 1, begin, every)[0]


def switch(root_at, below, above):
    """The delay at which the rightmost root crosses, and its frequency there."""
    a, b = root_at(below), root_at(above)
    assert a.real * b.real < 0, (below, a, above, b)
    part = a.real / (a.real - b.real)
    return below + part * (above - below), a.imag + part * (b.imag - a.imag), a.real < 0


def test_stability_is_lost_regained_and_lost_at_the_closed_form_delays():
    def root_at(delay):
        return rightmost({"total_delay": delay}, 8, 2, 10)

    for delay, frequency, loses in [(0.0948943613, 6.31903061, True),
                                    (0.165379004, 5.30287167, False),
                                    (0.253146483, 6.31903061, True)]:
        found = switch(root_at, delay - 0.001, delay + 0.001)
        near(found[0], delay, absolute=1e-4)
        near(found[1] / (2 * np.pi), frequency, absolute=0.002)
        assert found[2] == loses


def test_it_does_not_matter_how_the_total_delay_is_made_up():
    parts = [{"rig.actuator.delay": 0.018, "added_delay": 0.0753},
             {"rig.actuator.delay": 0.0933},
             {"rig.actuator.delay": 0.0042, "total_delay": 0.0933, "loop.rate": 3300}]
    found = [rightmost(values, 6, 2, 10) for values in parts]
    near(found[1], found[0], absolute=1e-4)
    near(found[2], found[0], absolute=2e-3)


def test_roots_and_histories_of_the_scaled_equation():
    for tau, root, z50 in [(1, -0.115508807 + 0.922054402j, -0.00179984158),
                           (5, 0.0312507556 + 0.980987287j, 1.34223903),
                           (7.5, -0.0627761977 + 0.869177391j, 0.0354699988),
                           (11, 0.02545793 + 0.998589127j, 1.84682104)]:
        samples = record(FILE, 150, {**scaled(0.2, 0.05, 0, tau, 1), "model.initial.y": 1e-6})
        near(samples["model.y"][50000] / 1e-6, z50, absolute=1e-4)
        near(roots(samples, "model.y", 2, 50, 200)[0], root, absolute=1e-5)


def test_the_forced_amplitudes_on_both_sides_of_the_first_switch():
    def forced(tau, duration):
        values = {**scaled(0.75166, 0.05, 0, tau, 1), "loop.rate": 200, "outputs.drive.limit": 1,
                  "trips.swing.max_abs": 1, "excitation.force.amplitude": 0.01,
                  "excitation.force.frequency": "2.1 rad/s"}
        return record(FILE, duration, values)

    near(abs(phasor(forced(1.55, 1200), "model.y", 2.1, 1000)), 0.0494889099, relative=1e-3)

    # Beyond the switch the forced orbit is unstable: the free mode grows beside it.
    samples = forced(1.608, 1200)
    rows = samples[samples["time"] >= 300][::20]
    free = roots(samples, "model.y", 2, 300, 200)[0]
    near(free, 0.00089784724 + 1.99546703j, absolute=2e-5)
    waves = np.exp(np.outer(rows["time"], [2.1j, -2.1j, free, free.conjugate()]))
    weights = np.linalg.lstsq(waves, rows["model.y"], rcond=None)[0]
    near(2 * abs(weights[0]), 0.0168748805, relative=1e-3)


def island_root(p, zeta2, tau):
    return rightmost(scaled(p, 0.05, zeta2, tau), 40, 12, 50)


def test_viscous_damping_brings_the_first_switch_forward():
    for zeta2, tau in [(0, 3.2742343), (0.025, 3.0492449), (0.1, 2.39139184)]:
        found = switch(lambda delay: island_root(0.2, zeta2, delay), tau - 0.01, tau + 0.01)
        near(found[0], tau, absolute=1e-3)


def test_the_death_islands_have_their_shores():
    shores = [1.92085448, 4.5672287, 7.68341791, 11.4180717, 13.4459813, 18.2689148, 19.2085448]
    for number, tau in enumerate(shores):
        found = switch(lambda delay: island_root(1e-9, 0.1, delay), tau - 0.01, tau + 0.01)
        near(found[0], tau, absolute=1e-3)
        assert found[2] == (number % 2 == 0)


def test_the_death_islands_end_at_their_tips():
    for p, tau in [(0.447611551, 6.77548488), (0.234653902, 13.0760005), (0.12298876, 19.2071656)]:
        # At a tip two pairs of roots lie on the axis together.
        samples = record(FILE, 40, {**scaled(p, 0.05, 0.1, tau), "model.initial.y": 1e-9})
        first, second = roots(samples, "model.y", 2, 15, 50)
        near(first.real / (2 * np.pi), 0, absolute=2e-5)
        near(second.real / (2 * np.pi), 0, absolute=2e-5)
        assert abs(first.imag - second.imag) > 0.5


AUTOPARAMETRIC = {"model.K": 188.352, "model.C": 1.5, "rig.specimen.m": 0.2,
                  "rig.specimen.c_theta": 0.003, "excitation.force.frequency": "12.52836781 rad/s"}


def test_the_autoparametric_threshold_coupled_and_behind_the_actuator():
    def growth(force, options):
        values = {**AUTOPARAMETRIC, "excitation.force.amplitude": force,
                  "rig.specimen.initial.theta": 1e-6}
        samples = record(FILE, 120, values, *options)
        return roots(samples, "inputs.angle", 1, 70, 50)[0]

    for threshold, options in [(0.0900072245, ["--reference"]), (0.123685254, [])]:
        found = switch(lambda force: growth(force, options), 0.99 * threshold, 1.01 * threshold)
        near(found[0], threshold, relative=1e-3)
        near(found[1], 12.52836781 / 2, relative=1e-4)


def test_the_autoparametric_amplitudes():
    for force, theta, y, options in [(0.2, 0.236227337, 0.00488977869, ["--reference"]),
                                     (0.5, 0.458220917, 0.00591246431, ["--reference"]),
                                     (1.0, 0.689451354, 0.00926209519, ["--reference"]),
                                     (0.5, 0.444883572, None, [])]:
        values = {**AUTOPARAMETRIC, "excitation.force.amplitude": force, "trips.swing.max_abs": 1,
                  "outputs.drive.limit": 1, "rig.specimen.initial.theta": 0.01}
        result = simulate(FILE, 250, values, "--from", 240, *options)
        near(peak(result, "inputs.angle"), theta, relative=1e-3)
        if y:
            swing = result["signals"]["model.y"]
            near((swing["max"] - swing["min"]) / 2, y, relative=1e-3)


def test_the_reference_keeps_its_energy_and_its_load_cell_obeys_newton():
    values = {"model.C": 0, "model.K": 188.352, "model.initial.y": 0.015, "trips.swing.max_abs": 1,
              "rig.specimen.initial.theta": 1.2, "rig.specimen.initial.omega": 2,
              "inputs.omega.unit": "rad/s", "rig.sensors.omega.signal": "specimen.omega"}
    s = record(FILE, 20, values, "--reference")
    y, v, theta, omega = s["model.y"], s["model.v"], s["inputs.angle"], s["inputs.omega"]
    m, length = 0.225, 0.25
    energy = ((1 + m) * v**2 / 2 + m * length * v * omega * np.sin(theta) + 188.352 * y**2 / 2
              + m * length**2 * omega**2 / 2 + m * 9.81 * length * (1 - np.cos(theta)))
    near(np.ptp(energy), 0, absolute=1e-8 * energy[0])
    near(np.abs(s["model.a"] + 188.352 * y + s["inputs.force"]).max(), 0, absolute=1e-11)


def test_the_reference_refuses_a_link_that_scales_the_force():
    for key, value in [("gain", 0.5), ("force", "2 * inputs.force")]:
        try:
            simulate(FILE, 1, {f"transfer.links.pivot.{key}": value}, "--reference")
        except AssertionError as refusal:
            assert "joins it whole" in str(refusal)
        else:
            raise AssertionError(f"{key} was accepted")


def test_compensation_brings_the_lab_rig_to_the_reference():
    def error(values):
        samples = record("pendulum-lab.yaml", 30, values)
        return np.std(samples["model.y"] - reference["model.y"]) / np.std(reference["model.y"])

    reference = record("pendulum-lab.yaml", 30, {}, "--reference")
    near(error({"transfer.links.pivot.compensator.type": "none"}), 0.38, absolute=0.02)
    assert error({}) < 0.01


def test_the_lab_rigs_compensator_makes_a_pure_delay_chatter_and_that_trips():
    weights = {"type": "feedforward", "a0": 0.99895, "a1": 0.017951, "a2": 1.6925e-4}
    values = {f"transfer.links.pivot.compensator.{name}": value for name, value in weights.items()}
    result = simulate(FILE, 5, {**values, "excitation.kick.start": 0})
    assert result["fault"]["reason"].startswith("trips.chatter")
    assert peak(result, "model.y") < 0.02


run(globals())
