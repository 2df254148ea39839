"""dsctl stability, against closed forms and independently computed roots and normal forms."""

import numpy as np
from physics import dsctl, near, run


def stability(file, values, *options):
    return dsctl("stability", file, values, *options)


def crossings(file, values, name, low, high, *options):
    return stability(file, values, "--over", name, "--range", f"{low}:{high}",
                     *options)["crossings"]


def margin(result, name):
    return next(entry for entry in result["margins"] if entry["name"].endswith(name))


def has_root(result, root, absolute):
    found = min((complex(r["real"], r["omega"]) for r in result["roots"]),
                key=lambda s: abs(s - root))
    near(found.real, root.real, absolute=absolute)
    near(found.imag, root.imag, relative=1e-6)


# Sensor and tau; then for the lower and upper boundary: gain, omega, delta, critical cubic gain.
ARM = [
    (1, 0.1, (-0.9979919, 31.447853, -0.00304553, 1.03795e-09), (0.4381636, 2.010020, 0.437254,
                                                                 -0.00892918)),
    (1, 0.15, (-0.9954837, 20.976023, -0.00687931, 1.18449e-08), (0.3585741, 1.896439, 0.431551,
                                                                  -0.0111213)),
    (1, 0.8, (-0.8699325, 3.968255, -0.244342, 0.000328457), (0.1400064, 0.629224, 0.503262,
                                                              -1.07017)),
    (2, 0.1, (-21.8884833, 5.260684, -416.038, 100.951), (0.4981345, 0.706960, 2.54702, -0.863088)),
    (2, 0.15, (-3.4432991, 2.522590, -39.9269, 8.90871), (0.3599540, 0.677145, 1.46077, -0.686505)),
    (2, 0.8, (-0.2919083, 1.659583, -1.61065, 0.213855), (0.0786438, 0.628188, 0.210381,
                                                          -0.166158)),
]


def test_the_arms_boundaries_and_normal_forms():
    for sensor, tau, *ends in ARM:
        for mu, options in [(1, ["--ideal"]), (-1, ["--ideal"]), (1, [])]:
            found = crossings("arm.yaml", {
                "tau": tau,
                "model.mu": mu
            }, f"kappa{sensor}", -30, 2, *options)
            for crossing, (gain, omega, delta, cubic), upper in zip(found,
                                                                    ends, (False, True),
                                                                    strict=True):
                assert (crossing["kind"], crossing["stable_below"]) == ("hopf", upper)
                assert crossing["type"] == ("subcritical" if mu > 0 else "supercritical")
                near(crossing["value"], gain, relative=1e-6)
                near(crossing["omega"], omega, relative=1e-6)
                near(crossing["delta"], mu * delta, relative=1e-4)
                near(crossing["critical_cubic_gain"], mu * cubic, relative=1e-4)


def test_the_nearest_boundaries_are_those_of_the_sweep_and_conflict_in_the_cubic_gain():
    result = stability("arm.yaml", {"kappa1": 0.4}, "--ideal")
    gain = margin(result, "kappa1")
    near(gain["below"]["value"], -0.997991894, relative=1e-6)
    near(gain["distance"], 0.438163583 - 0.4, relative=1e-6)
    assert any("kappa1 endangers the other" in text and "no value suits both" in text
               for text in result["warnings"])

    delay = margin(stability("arm.yaml", {"kappa1": 0.358574075}, "--ideal"), "delay")
    near(delay["above"]["value"], 0.15, relative=1e-6)


def test_the_rightmost_roots():
    for values, expected in [
        ({
            "kappa1": 0.4
        }, [-0.00523972314 + 0.653589921j, -0.0197332288 + 1.96118453j]),
        ({
            "kappa2": -3,
            "tau": 0.15
        }, [-0.00808030062 + 0.414083991j, -0.0120893215 + 2.42747932j]),
    ]:
        result = stability("arm.yaml", values, "--ideal")
        assert result["stable"] and not result["marginal"]
        for root, entry in zip(expected, result["roots"]):
            near(complex(entry["real"], entry["omega"]), root, absolute=1e-8)


def test_the_neutral_chain_passes_zero_at_a_gain_of_minus_one():
    for gain, chain, slow in [(-0.9999, -10.000496, -0.00424608127 + 0.541660633j),
                              (-1.0001, 9.99949997, -0.00424535572 + 0.541647025j)]:
        result = stability("arm.yaml", {"kappa1": gain, "tau": 1e-5, "model.chi": 0.1}, "--ideal")
        assert result["stable"] == (gain > -1)
        near(result["neutral"]["chain"], np.log(-gain) / 1e-5, relative=1e-9)
        has_root(result, chain + 314159.329j, 1e-3)
        has_root(result, slow, 1e-7)


def test_limits_at_short_and_zero_delay_and_under_heavy_damping():

    def ends(values, name, low):
        return [(c["value"], c["kind"])
                for c in crossings("arm.yaml", values, name, low, 3, "--ideal")]

    assert ends({"model.chi": 3}, "kappa1", -3) == [(-1, "neutral"), (1, "neutral")]
    (value, kind), = ends({"tau": 0}, "kappa1", -30)
    near(value, 1, absolute=1e-9)
    assert kind == "neutral"
    (value, kind), = ends({"tau": 0, "model.r": 1.7}, "kappa2", -30)
    near(value, 1.7, relative=1e-9)
    near(ends({"tau": 1e-4}, "kappa1", -3)[0][0], -0.999999998, absolute=1e-8)
    near(ends({"tau": 1e-3}, "kappa2", -20000)[0][0], -15644.987, relative=1e-6)
    assert ends({"kappa1": -2}, "tau", 0) == [(0, "neutral")]


def test_a_root_that_comes_from_infinity_or_through_zero_is_no_hopf_point():
    for high in (1.1, 1.37, 2.9):
        (crossing, ) = crossings("arm.yaml", {"tau": 0}, "kappa1", -1.1, high, "--ideal")
        assert crossing["kind"] == "neutral"
    (crossing, ) = crossings("link.yaml", {}, "model.g", -3, 7, "--ideal")
    assert (crossing["kind"], crossing["stable_above"]) == ("real", True)
    near(crossing["value"], 0, absolute=1e-9)


def test_a_gain_of_one_is_unstable_even_where_interpolation_hides_it():
    result = stability("arm.yaml", {"kappa1": -1.02, "delay": "25 ms", "loop.rate": 100})
    assert not result["stable"] and result["growing"] is None
    assert max(root["real"] for root in result["roots"]) < 0


def test_holding_the_force_moves_the_limits():
    found = crossings("arm-control.yaml", {"loop.rate": 100, "tau": 0.15}, "kappa2", -9, 2)
    ideal = crossings("arm.yaml", {"tau": 0.155}, "kappa2", -9, 2, "--ideal")
    for held, shifted in zip(found, ideal, strict=True):
        near(held["value"], shifted["value"], relative=1e-4)


def test_the_gain_that_damps_best():
    for sensor, tau, gain, tolerance, real in [
        (1, 0.1, 0.58349791, 1e-4, -0.0142325377),
        (1, 0.5, -0.940769276, 1e-4, -0.0222763314),
        (1, 1, -0.776075978, 1e-4, -0.036855579),
        (2, 0.1, -0.0861348744, 5e-3, -0.0105083658),
        (2, 0.5, -0.950722511, 1e-4, -0.0249319436),
        (2, 1, -0.423842446, 1e-4, -0.0329527223),
    ]:
        result = stability("arm.yaml", {"model.chi": 0.1, "tau": tau}, "--ideal")
        best = margin(result, f"kappa{sensor}")["best"]
        near(best["value"], gain, absolute=tolerance)
        near(best["real"], real, absolute=1e-5)


def switches(p, zeta, zeta2, longest):
    """The scaled pendulum's changes of stability, in closed form."""
    b = 1 - 2 * zeta**2 + 2 * zeta2**2
    if b <= 0 or b**2 < 1 - p**2:
        return []
    root = b + np.sqrt(b**2 - (1 - p**2))
    events = []
    for w, change in [(np.sqrt(root / (1 - p**2)), 1), (1 / np.sqrt(root), -1)]:
        phase = 2 * np.pi - np.arctan2(2 * zeta * w, 1 - w**2) - np.arctan2(2 * zeta2, p * w)
        events += [(tau, w, change) for tau in np.arange(phase / w, longest, 2 * np.pi / w)]
    growing, found = 0, []
    for tau, w, change in sorted(events):
        if min(growing, growing + change) == 0:
            found.append((tau, w))
        growing += change
    return found


def test_every_switch_of_the_pendulum_also_through_narrow_windows():
    random = np.random.default_rng(4)
    cases = [(0.2, 0.05, 0), (0.2, 0.05, 0.1), (1e-9, 0.05, 0.1), (0.44530, 0.05, 0),
             (0.187, 0.05, 0), (0.101, 0.05, 0), (0.09, 0.05, 0), (0.999, 0.05, 0)]
    cases += [tuple(random.uniform(0, (0.6, 0.1, 0.08))) for _ in range(8)]
    for p, zeta, zeta2 in cases:
        values = {
            "model.K": 1,
            "model.C": 2 * zeta,
            "rig.specimen.m": p,
            "rig.specimen.C2": 2 * zeta2
        }
        found = crossings("pendulum.yaml", values, "total_delay", 0, 60, "--ideal")
        expected = switches(p, zeta, zeta2, 60)
        assert len(found) == len(expected), (p, zeta, zeta2, found, expected)
        for crossing, (tau, w) in zip(found, expected):
            near(crossing["value"], tau, relative=1e-7)
            near(crossing["omega"], w, relative=1e-7)


def test_the_running_pendulum_loop_adds_no_delay_of_its_own():
    result = stability("pendulum.yaml", {}, "--over", "total_delay", "--range", "0:300ms")
    assert result["stable"] and result["marginal"] and "left out" in result["warnings"][0]
    for crossing, delay in zip(result["crossings"], (0.0948944, 0.165379, 0.2531465), strict=True):
        near(crossing["value"], delay, absolute=2e-5)


def test_in_the_continuous_equations_every_compensator_takes_its_lead_off_the_delay():
    path = "transfer.links.pivot.compensator"
    (delay, _), *_ = switches(0.2, 0.05, 0, 60)
    for kind in ("feedforward", "polynomial", "least_squares", "adaptive"):
        values = {"model.K": 1, "model.C": 0.1, "rig.specimen.m": 0.25, f"{path}.type": kind,
                  f"{path}.a0": 0.8, f"{path}.a1": 0.008}
        (crossing, ) = crossings("pendulum.yaml", values, "added_delay", 0, 5, "--ideal")
        near(crossing["value"], delay - 0.018 + 0.01, relative=1e-7)


def test_a_predictor_behind_a_lag_has_no_gain_at_infinite_frequency():
    """With the same low-frequency weights, feed-forward has a2 w^2 m / M there."""
    path = "transfer.links.pivot.compensator"
    values = {"rig.actuator.bandwidth": "200 rad/s", f"{path}.a1": 0.02, f"{path}.a2": 2e-4}
    for kind, gain in [("feedforward", 2e-4 * 200**2 * 0.225), ("polynomial", 0)]:
        result = stability("pendulum.yaml", values | {f"{path}.type": kind}, "--roots-only")
        near(result["neutral"]["gain"], gain, absolute=1e-9)


def test_the_count_of_growing_roots():
    scaled = {"model.K": 1, "model.C": 0.1, "rig.specimen.m": 0.2}
    for tau, growing, root in [(1, 0, -0.115508807 + 0.922054402j),
                               (5, 2, 0.0312507556 + 0.980987287j),
                               (7.5, 0, -0.0627761977 + 0.869177391j),
                               (11, 2, 0.02545793 + 0.998589127j)]:
        result = stability("pendulum.yaml", {**scaled, "total_delay": tau}, "--ideal")
        assert result["growing"] == growing
        has_root(result, root, 1e-7)


def test_the_rightmost_of_many_close_roots_behind_a_long_delay():
    for tau in (40, 300, 2000):
        values = {"model.K": 1, "model.C": 0.1, "rig.specimen.m": 0.2, "total_delay": tau}
        found = stability("pendulum.yaml", values, "--ideal", "--roots-only")["roots"]

        # The characteristic equation's logarithm has one root on each branch.
        turns = np.arange(1, tau)
        s = 1j * np.pi * (2 * turns) / tau
        for _ in range(100):
            miss = s * tau - np.log(-0.2 * s**2 / (s**2 + 0.1 * s + 1)) - 2j * np.pi * turns
            s -= miss / (tau - 2 / s + (2 * s + 0.1) / (s**2 + 0.1 * s + 1))
        rightmost = s[np.argmax(s.real)]
        near(complex(found[0]["real"], found[0]["omega"]), rightmost, absolute=1e-9)


def test_a_specimen_heavier_than_the_model_is_unstable_at_any_delay():
    for options in ([], ["--ideal"]):
        result = stability("pendulum.yaml", {"rig.specimen.m": 1.2}, *options)
        assert not result["stable"]
        near(result["neutral"]["gain"], 1.2, relative=1e-9)
    assert stability("pendulum.yaml", {
        "rig.specimen.m": 1.2,
        "total_delay": 0
    }, "--ideal")["stable"]


def test_the_upright_pendulum_falls():
    for options in ([], ["--ideal"]):
        result = stability("pendulum.yaml", {"rig.specimen.l": 0.4}, "--about",
                           "specimen.theta=170deg", *options)
        assert result["growing"] == 1
        near(result["roots"][0]["real"], np.sqrt(9.81 / 0.4), relative=1e-5)


def test_a_test_without_a_loop_loses_stability_by_its_own_values():
    text = "model: {type: oscillator, M: 2, C: 0.3, K: 18}"
    (flutter, ) = crossings(text, {}, "model.C", -1, 2.1, "--ideal")
    (buckling, ) = crossings(text, {}, "model.K", -7, 20)
    assert (flutter["kind"], flutter["value"], flutter["stable_above"]) == ("hopf", 0, True)
    assert (buckling["kind"], buckling["value"], buckling["omega"]) == ("real", 0, None)
    near(flutter["omega"], 3, relative=1e-7)


def test_a_very_wide_range_gives_the_crossings_of_a_narrow_one():
    for values, name, narrow, wide in [({}, "kappa1", (-2, 2), (-1000, 1700)),
                                       ({"kappa1": 7}, "kappa1", (-2, 2), (-1e6, 1.7e6)),
                                       ({"kappa1": 0.3}, "tau", (0, 30), (0, 20000))]:
        expected = crossings("arm.yaml", values, name, *narrow, "--ideal")
        found = crossings("arm.yaml", values, name, *wide, "--ideal")
        assert len(expected) >= 2
        for crossing, other in zip(found, expected, strict=True):
            near(crossing["value"], other["value"], relative=1e-6)


def test_the_boundary_is_found_from_a_gain_far_beyond_it():
    result = stability("arm.yaml", {"kappa1": 500}, "--ideal")
    near(margin(result, "kappa1")["below"]["value"], 0.4381636, relative=1e-6)


def test_the_equilibrium_is_one_beside_the_pose_and_is_named():
    for degrees, choices in [(80, [0]), (90, [0, np.pi]), (100, [np.pi]), (-93, [-np.pi])]:
        result = stability("pendulum.yaml", {}, "--about", f"specimen.theta={degrees}deg",
                           "--roots-only")
        (theta, ) = (q["value"] for q in result["equilibrium"] if q["name"] == "specimen.theta")
        near(theta, min(choices, key=lambda choice: abs(choice - theta)), absolute=1e-8)
        assert result["stable"] == (abs(theta) < 1)


def test_whole_turns_change_no_root():
    for length, options in [(0.25, []), (0.25, ["--ideal"]), (0.001, [])]:
        values = {"rig.specimen.l": length}
        expected = stability("pendulum.yaml", values, "--roots-only", *options)["roots"][:2]
        for turns in (1, 10, -137, 20000):
            result = stability("pendulum.yaml", values, "--roots-only", "--about",
                               f"specimen.theta={360 * turns}deg", *options)
            assert result["stable"] and result["marginal"], (length, turns, result["roots"][0])
            for root in expected:
                has_root(result, complex(root["real"], root["omega"]), 1e-6)


def test_a_large_constant_load_changes_no_root():
    for bias in (1e-1, 1e3, 1e7):
        for damping, stable in [(0, True), (-1e-4, False)]:
            result = stability("pendulum.yaml", {
                "rig.sensors.force.bias": bias,
                "rig.specimen.m": 1e-12,
                "model.C": damping + 1e-9
            }, "--roots-only")
            assert result["stable"] == stable, (bias, result["roots"][0])
            near(result["equilibrium"][0]["value"], -bias / 1288.96, relative=1e-8)


def test_a_loop_that_needs_a_delay_of_exactly_zero_says_so():
    for file, values, fragile in [("arm.yaml", {"tau": 0, "kappa1": -2}, True),
                                  ("arm.yaml", {"tau": 0, "kappa1": -0.9}, False),
                                  ("pendulum.yaml", {"total_delay": 0, "rig.specimen.m": 2}, True)]:
        result = stability(file, values, "--ideal", "--roots-only")
        assert result["stable"] and result["neutral"]["needs_zero_delay"] == fragile
        assert any("any real delay" in text for text in result["warnings"]) == fragile
    result = stability("arm.yaml", {"tau": 0}, "--ideal", "--over", "kappa1", "--range", "-3:0")
    assert "any real delay" in result["warnings"][0]


def test_the_critical_cubic_gain_of_a_biased_sensor_changes_the_type():

    def upper(values):
        return crossings("arm-control.yaml", {"rig.sensors.a1.bias": 0.3} | values, "kappa1", 0,
                         0.9, "--ideal")[0]

    critical = upper({})["critical_cubic_gain"]
    assert upper({"kappa_nl1": 0.999 * critical})["type"] == "subcritical"
    assert upper({"kappa_nl1": 1.001 * critical})["type"] == "supercritical"


def test_a_pid_holds_the_link_at_a_far_setpoint():
    slowest = {}
    for degrees in (40, 150, 175, 400, -1040, 7240):
        result = stability("link-control.yaml", {"post.hold.setpoint": f"{degrees}deg"},
                           "--roots-only")
        near(result["equilibrium"][0]["value"], np.radians(degrees), relative=1e-8)
        real = result["roots"][0]["real"]
        near(real, slowest.setdefault(degrees % 360, real), relative=1e-5)


PID = """
inputs: {x: m}
post: {c: {type: pid, source: inputs.x, unit: N, setpoint: 0.3, kp: 40, ki: 10, limit: 1}}
outputs: {u: {unit: N, source: post.c, limit: 1, safe: {value: 0}}}
rig:
  actuator: {command: u}
  specimen: {type: oscillator, M: 2, C: 3, K: 5}
  sensors: {x: specimen.y}
"""


def test_a_pi_loop_obeys_routh_and_hurwitz_about_its_setpoint():
    (crossing, ) = crossings(PID, {}, "post.c.ki", 1, 200, "--ideal")
    near(crossing["value"], 3 * (5 + 40) / 2, relative=1e-6)
    near(crossing["omega"], np.sqrt((5 + 40) / 2), relative=1e-6)


run(globals())
