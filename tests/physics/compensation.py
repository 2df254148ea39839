"""Delay compensation and the indicators, against their formulas and the coupled reference."""

import math

import numpy as np
from physics import dsctl, near, peak, phasor, record, roots, run, simulate

LAB = "pendulum-lab.yaml"
PERIOD = 1e-3
HZ = 4
W = 2 * math.pi * HZ
STIFFNESS = 100

# A sine of about 5 mm on a spring. The actuator is a pure delay, so the whole loop is one too.
SPRING = f"""
inputs: {{f: N, x: m}}
model: {{type: oscillator, M: 1, C: 12, K: 500}}
excitation: {{s: {{type: sine, port: y, amplitude: 1.5, frequency: {HZ}}}}}
transfer:
  links: {{pivot: {{port: y, command: u, force: inputs.f, position: inputs.x, indicators: true}}}}
outputs: {{u: {{unit: m, limit: 25 mm, safe: hold}}}}
rig:
  actuator: {{command: u, delay: 10 ms}}
  specimen: {{type: oscillator, M: 0, K: {STIFFNESS}}}
  sensors: {{f: actuator.force, x: actuator.position}}
"""


def compensator(**values):
    return {f"transfer.links.pivot.compensator.{key}": value for key, value in values.items()}


def response(values):
    """From the model's new state to the command."""
    samples = record(SPRING, 5, values)
    ratio = phasor(samples, "transfer.pivot.command", W, 4) / phasor(samples, "model.y", W, 4)
    return ratio * np.exp(-1j * W * PERIOD)


def signal(samples, name):
    return samples[f"transfer.pivot.{name}"]


def test_polynomial_prediction_leaves_the_next_difference():
    for order in (1, 2, 3, 4):
        back = np.exp(-1j * W * 0.0104)
        expected = 1.1 * (1 - (1 - back) ** (order + 1)) / back
        values = compensator(type="polynomial", order=order, lead=0.0104, a0=1.1)
        near(response(values), expected, absolute=1e-6)


def test_least_squares_prediction_is_numpys_fit():
    for order, points in [(1, 2), (2, 9), (4, 64)]:
        past = -PERIOD * np.arange(points)
        expected = 0.9 * np.polyval(np.polyfit(past, np.exp(1j * W * past), order), 0.0104)
        values = compensator(type="least_squares", order=order, points=points, a0=0.9, a1=0.00936)
        near(response(values), expected, absolute=1e-6)


def test_each_type_is_accounted_for_and_analysed_as_it_runs():
    free = {"excitation.s.amplitude": 0, "model.initial.y": 1e-3, "model.C": 2}
    for kind in ("none", "feedforward", "polynomial", "least_squares", "adaptive"):
        values = {**free, **compensator(type=kind, a1=0.0074, order=3, points=20, threshold=1)}
        delay = dsctl("check", SPRING, values)["delays"][0]
        near(delay["total"], 0.01 if kind == "none" else 0.0026, absolute=1e-12)

        found = dsctl("stability", SPRING, values)["roots"][0]
        measured = roots(record(SPRING, 3, values), "model.y", 1, 1, 10)[0]
        near(complex(found["real"], found["omega"]), measured, absolute=1e-4)


def test_the_adaptive_method_follows_a_lag_that_drifts_from_15_to_25_ms():
    def error(kind):
        drift = {"rig.actuator.delay": 0, "rig.actuator.drift": 0.01}
        samples = record(LAB, 30, {**drift, **compensator(type=kind)})
        return np.std(samples["model.y"] - reference["model.y"]) / np.std(reference["model.y"])

    reference = record(LAB, 30, {}, "--reference")
    assert error("feedforward") > 0.05
    assert error("adaptive") < 0.015


def test_it_learns_the_inverse_of_a_gain_and_a_delay_but_not_the_deliberate_delay():
    values = {"rig.actuator.gain": 0.9, "added_delay": 0.02, **compensator(type="adaptive")}
    last = record(SPRING, 8, values)[-1]
    a0, a1, a2 = (signal(last, name) for name in ("a0", "a1", "a2"))
    near(a0 + 1j * W * a1 - W**2 * a2, np.exp(1j * W * 0.01) / 0.9, absolute=1e-3)
    near(signal(last, "delay"), 0.02, absolute=2e-5)


def test_it_is_bounded_rate_limited_and_frozen_while_the_signal_is_small():
    a1 = signal(record(SPRING, 4, compensator(type="adaptive", a1_max=0.006, slew_time=2)), "a1")
    near(a1.max(), 0.006, absolute=1e-15)
    assert np.abs(np.diff(a1)).max() <= 0.006 / 2 * PERIOD * (1 + 1e-9)

    noisy = {"rig.sensors.x.noise": 5e-6, "rig.sensors.f.noise": 0.02}
    values = {**noisy, "excitation.s.cycles": 16, **compensator(type="adaptive")}
    a1 = signal(record(SPRING, 14, values), "a1")
    near(a1[-1], math.sin(W * 0.01) / W, relative=0.02)
    assert np.all(a1[10000:] == a1[-1])


def test_the_indicators_give_a_known_gain_and_delay():
    gain, lag, added = 0.9, 0.01, 0.2
    samples = record(SPRING, 10, {"rig.actuator.gain": gain, "added_delay": added})
    steady = samples[8000:]
    near(signal(steady, "delay").min(), lag + added, absolute=1e-5)
    near(signal(steady, "delay").max(), lag + added, absolute=1e-5)
    near(signal(steady, "amplitude_ratio").min(), gain, absolute=1e-4)
    near(signal(steady, "amplitude_ratio").max(), gain, absolute=1e-4)
    expected = abs(gain * np.exp(-1j * W * lag) - 1)
    near(signal(steady, "tracking_error").mean(), expected, relative=2e-3)

    # A delayed spring feeds in pi k A^2 sin(w tau) a cycle.
    amplitude = abs(phasor(samples, "model.y", W, 8))
    cycle = math.pi * gain * STIFFNESS * amplitude**2 * math.sin(W * (lag + added))
    energy = signal(steady, "energy_error")
    near(energy[-1] - energy[0], 2 * HZ * cycle, relative=1e-3)


def test_the_energy_ratio_is_the_delays_negative_damping_over_what_is_left():
    negative = STIFFNESS * math.sin(W * 0.01) / W
    ratio = signal(record(SPRING, 60, {}), "energy_ratio")[-1]
    near(ratio, negative / (12 - negative), relative=0.01)

    # Left to itself, the model has its initial energy to divide by.
    last = record(SPRING, 1, {"excitation.s.amplitude": 0, "model.initial.y": 0.01})[-1]
    near(signal(last, "energy_error") / signal(last, "energy_ratio"), 0.025 + 1e-3, relative=1e-3)


def test_the_energy_error_stops_an_unstable_test_before_the_stroke_does_and_spares_a_sound_one():
    trip = {"trips.energy.signal": "transfer.pivot.energy_ratio", "trips.energy.max": 1}
    assert simulate(LAB, 60, trip)["state"] == "running"

    unstable = {"total_delay": 0.135, "excitation.chirp.amplitude": 0, "excitation.kick.start": 0}
    assert not dsctl("stability", LAB, unstable)["stable"]
    late = simulate(LAB, 60, unstable)
    early = simulate(LAB, 60, {**unstable, **trip})
    assert late["fault"]["reason"].startswith("trips.swing")
    assert early["fault"]["reason"].startswith("trips.energy")
    assert early["ticks"] < late["ticks"] and peak(early, "model.y") < 0.005


def test_a_link_has_only_the_signals_that_it_asks_for():
    def names(values):
        return {name for name in simulate(SPRING, 0, values)["signals"] if "transfer" in name}

    off = {"transfer.links.pivot.indicators": "false"}
    assert len(names({})) == 9 and len(names(off)) == 4
    assert names({**off, "transfer.links.pivot.position": "null"}) == {"transfer.pivot.command"}


run(globals())
