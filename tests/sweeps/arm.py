"""The arm under delayed feedback, against independently computed thresholds and roots."""

import numpy as np
from physics import near, peak, phasor, record, roots, run, simulate

# The paper's figure: gains and delay; mu; the threshold in x1(0) of the continuous equations; and
# the thresholds with the force held, at steps of 0.01, 0.005 and 0.001.
BASINS = {
    "7a": ({"kappa1": 0.4, "tau": 0.1}, 1, 0.73662, (0.58925, 0.66458, 0.72241)),
    "7b": ({"kappa1": 0.4, "tau": 0.1}, -1, 0.89911, (0.88325, 0.89131, 0.89757)),
    "10a": ({"kappa2": -3, "tau": 0.15}, 1, 0.26395, (0.15182, 0.21438, 0.25468)),
    "10b": ({"kappa2": -3, "tau": 0.15}, -1, 1.11664, (1.11654, 1.11659, 1.11664)),
    "10c": ({"kappa2": 0.3, "tau": 0.15}, 1, 1.23751, (1.12889, 1.1828, 1.22648)),
    "14a": ({"kappa1": 0.4, "kappa_nl1": -0.005, "tau": 0.1}, 1, 2.10531,
            (1.57305, 1.84298, 2.05522)),
}


def recovers(file, structure, signal, figure, x1, rate):
    """Whether the motion ends well inside the unstable orbit. Two are slow to leave."""
    values, mu = BASINS[figure][:2]
    duration = 4000 if figure in ("10c", "14a") else 600
    values = {**values, f"{structure}.mu": mu, f"{structure}.initial.x1": x1, "loop.rate": rate}
    result = simulate(file, duration, values, "--from", duration - 20)
    return result["state"] == "running" and peak(result, signal) < 0.4 * BASINS[figure][2]


def test_all_six_basin_thresholds_within_a_tenth_of_a_percent():
    for figure, (_, _, threshold, _) in BASINS.items():
        for factor in (0.999, 1.001):
            verdict = recovers("arm.yaml", "model", "model.x1", figure, factor * threshold, 1000)
            assert verdict == (factor < 1), (figure, factor)


def test_the_control_only_arm_has_the_thresholds_of_a_held_force():
    for figure, (_, _, _, held) in BASINS.items():
        for rate, threshold in zip((100, 200, 1000), held):
            for offset in (-5e-4, 5e-4):
                verdict = recovers("arm-control.yaml", "rig.specimen", "inputs.x1", figure,
                                   threshold + offset, rate)
                assert verdict == (offset < 0), (figure, rate, offset)


def test_decay_rates_and_frequencies_are_the_tabulated_roots():
    for values, expected in [
        ({"kappa1": 0}, [-0.00526968549 + 0.61828771j, -0.0947303145 + 1.61453458j]),
        ({"kappa1": 0.4}, [-0.00523972314 + 0.653589921j, -0.0197332288 + 1.96118453j]),
        ({"kappa2": -3, "tau": 0.15}, [-0.00808030062 + 0.414083991j, -0.0120893215 + 2.42747932j]),
        ({"kappa2": 0.3, "tau": 0.15}, [-0.00128310585 + 0.665834265j, -0.106323685 + 1.49725197j]),
    ]:
        samples = record("arm.yaml", 60, {**values, "model.initial.x1": 1e-6})
        for found, root in zip(roots(samples, "model.x1", 2, 10, 100), expected, strict=True):
            near(found.real, root.real, relative=1e-4)
            near(found.imag, root.imag, relative=1e-6)


def characteristic(s, r, gamma, chi, tau, kappa1, kappa2):
    q = 2 * chi * gamma * s + gamma**2
    feedback = np.exp(-s * tau) * s**2 * (kappa1 * (s**2 + q) + kappa2 * q)
    return s**4 + (1 + (1 + r) * q) * s**2 + q - feedback


def test_other_arms_grow_and_decay_by_their_characteristic_equation():
    for arm, rate, grows in [
        ((0.37, 1.8, 0.02, 0.2345, 0.3, 0.11), 730, True),
        ((2.5, 0.6, 0.11, 0.7771, -0.35, 0.05), 100, False),
    ]:
        names = ("model.r", "model.gamma", "model.chi", "tau", "kappa1", "kappa2")
        values = {**dict(zip(names, arm)), "model.initial.x2": 1e-9, "loop.rate": rate}
        found = roots(record("arm.yaml", 60, values), "model.x1", 2, 25, rate // 10)
        assert (found[0].real > 0) == grows, found
        for root in found:
            slope = (characteristic(root + 1e-7, *arm) - characteristic(root, *arm)) / 1e-7
            near(abs(characteristic(root, *arm) / slope), 0, absolute=1e-3 * abs(root.real))


def test_the_same_arm_in_si_units_has_the_same_threshold():
    si = {"loop.rate": "25 kHz", "kappa1": 0.4, "kappa_nl1": -0.005, "trips.escape.max_abs": 0.2}
    for section in ("model", "feedback.scale"):
        si |= {f"{section}.mass": 10, f"{section}.length": 0.01, f"{section}.frequency": "25 rad/s"}
    for factor in (0.999, 1.001):
        values = {**si, "model.initial.x1": factor * 0.0210531}
        result = simulate("arm.yaml", 160, values, "--from", 159)
        assert (peak(result, "model.x1") < 0.004) == (factor < 1)


def test_gains_in_physical_units_do_what_the_scaled_ones_do():
    scaled = {"kappa1": 0.4, "kappa_nl1": -0.005, "kappa2": 0.05}
    physical = {"feedback.scale": "null", "kappa1": "4 kg", "kappa2": "0.5 kg",
                "kappa_nl1": 10 * -0.005 / (0.01 * 25**2) ** 2}
    kick = {"excitation.kick.start": 0, "excitation.kick.amplitude": 80}
    a, b = (record("arm-hybrid.yaml", 1, law | kick, "--reference") for law in (scaled, physical))
    near(np.abs(a["model.y"] - b["model.y"]).max(), 0, absolute=1e-12)
    assert np.abs(a["model.y"]).max() > 0.005


def test_the_hybrid_arms_reference_is_the_numerical_arm():
    gains = {"kappa1": 0.3, "kappa2": -0.2, "kappa_nl1": -0.005}
    hybrid = record("arm-hybrid.yaml", 2, {**gains, "model.initial.y": 0.006}, "--reference")
    whole = record("arm.yaml", 50, {**gains, "model.initial.x1": 0.6, "loop.rate": 160})
    near(np.abs(hybrid["model.y"] - 0.01 * whole["model.x1"][::2]).max(), 0, absolute=6e-5)


def test_the_hybrid_arm_loses_stability_where_the_continuous_one_does():
    quiet = {f"rig.sensors.{name}.{key}": 0 for name in ("force", "position", "acceleration")
             for key in ("noise", "bits")}
    quiet |= {"rig.actuator.bits": 0, "excitation.kick.start": 0, "excitation.kick.amplitude": 0.01}
    for factor in (0.999, 1.001):
        samples = record("arm-hybrid.yaml", 3, {**quiet, "kappa1": factor * 0.4381636})
        fast = max(roots(samples, "model.y", 2, 0.5, 10), key=lambda root: root.imag)
        assert (fast.real > 0) == (factor > 1), fast
        near(fast.imag, 25 * 2.010020, relative=0.002)

    # Without its whole lead the boundary falls, to where an independent simulation puts it.
    for key, value, boundary in [("type", "none", 0.214), ("a1", 0.003, 0.394)]:
        for offset in (-0.001, 0.001):
            values = {f"transfer.links.joint.compensator.{key}": value, "kappa1": boundary + offset}
            samples = record("arm-hybrid.yaml", 3, quiet | values)
            assert (roots(samples, "model.y", 2, 0.5, 10)[0].real > 0) == (offset > 0)


def test_a_large_kick_escapes_unless_the_cubic_gain_is_on():
    def after(kick, cubic):
        values = {"kappa1": 0.4, "kappa_nl1": cubic, "excitation.kick.start": 0,
                  "excitation.kick.amplitude": kick}
        return simulate("arm-hybrid.yaml", 10, values, "--from", 9)

    assert peak(after(20, 0), "model.y") < 0.001
    assert after(69, 0)["state"] == "running" and after(73, 0)["state"] == "fault"
    assert peak(after(90, -0.005), "model.y") < 0.004


def test_the_forced_response_has_the_right_phase():
    omega = 1.3
    values = {"kappa1": 0.2, "tau": 0.333, "model.chi": 0.4, "model.mu": 0, "loop.rate": 100,
              "excitation.f.type": "sine", "excitation.f.port": "x1", "excitation.f.amplitude": 1,
              "excitation.f.frequency": f"{omega} rad/s", "excitation.f.phase": "90 deg"}
    s = 1j * omega
    expected = (s**2 + 0.8 * s + 1) / characteristic(s, 1, 1, 0.4, 0.333, 0.2, 0)
    near(phasor(record("arm.yaml", 900, values), "model.x1", omega, 850), expected, relative=1e-5)


run(globals())
