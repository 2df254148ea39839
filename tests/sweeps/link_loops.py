"""The link under feedback, on the rig and in a join, against its linear theory in NumPy."""

import json

import numpy as np
from physics import near, phasor, record, roots, run, simulate
from link_theory import HANGING, Link, under

FILE = "link.yaml"
SMALL = 1e-6  # of a load, so that the motion stays linear
DAMPED = {**HANGING, "b_m": 3, "kappa_e": 0.03}


def nearest_root(samples, signal, guess):
    return min(roots(samples, signal, 6, 2.5, 20), key=lambda root: abs(root - guess))


def test_delayed_feedback_moves_the_roots_as_the_characteristic_equation_says():
    link = Link(**HANGING)
    sensors = {"model.tip_acceleration": lambda s: s**2 * link.deflection,
               "model.accelerometer": link.accelerometer}
    for kappa1, kappa2, delay, sensor in [(-0.1, 0, 0.05, "model.tip_acceleration"),
                                          (0.08, 0, 0.0405, "model.tip_acceleration"),
                                          (0, 0.05, 0.03, "model.tip_acceleration"),
                                          (0.05, -0.1, 0.1, "model.accelerometer")]:
        def law(s):
            return (kappa1 * s**2 * link.hub + kappa2 * sensors[sensor](s)) * np.exp(-s * delay)

        samples = record(FILE, 8, {**under("model", link.settings), "kappa1": kappa1,
                                   "kappa2": kappa2, "delay": delay, "feedback.sensor2": sensor,
                                   "excitation.torque.amplitude": SMALL})
        moved = 0
        for pole in link.poles()[:2]:
            expected = link.root(law, pole)
            near(nearest_root(samples, "model.tip", expected), expected, absolute=1e-4)
            moved = max(moved, abs(expected - pole))
        assert moved > 0.1, (kappa1, kappa2, moved)


def test_every_signal_answers_a_steady_load_on_either_port():
    link = Link(**DAMPED)
    s = 6j
    for port, shape in [("hub", link.hub), ("tip", link.tip)]:
        samples = record(FILE, 40, {**under("model", link.settings), **under("excitation.torque", {
            "port": port, "amplitude": SMALL, "frequency": "6 rad/s", "phase": "90 deg",
            "cycles": "null"})})
        motion = np.linalg.solve(link.stiffness(s), SMALL * shape)
        for signal, row in [("theta", link.hub), ("alpha", s**2 * link.hub),
                            ("tip", link.deflection), ("tip_velocity", s * link.deflection),
                            ("tip_acceleration", s**2 * link.deflection),
                            ("accelerometer", link.accelerometer(s)),
                            ("strain", 1.25e-3 * link.shapes(0, 2)[:, 0])]:
            near(phasor(samples, f"model.{signal}", s.imag, 35), row @ motion, relative=1e-5)


def test_the_accelerometer_reads_the_acceleration_of_the_tip_in_the_plane():
    """With one mode the deflection gives the slope. Foreshortening is left out on both sides."""
    link = Link()
    samples = record(FILE, 1, {"model.shapes": "cf", "model.modes": 1, "model.g": 9.81,
                               "model.initial.theta": 1, "model.initial.omega": 8,
                               "model.EI": 900, "loop.rate": 20000})
    tip, theta = samples["model.tip"], samples["model.theta"]
    place = (1.8 + 1j * tip) * np.exp(1j * theta)
    across = 1j * np.exp(1j * (theta + tip * link.slope[1] / link.tip[1]))
    felt = np.diff(place, 2) * 20000**2 - 9.81
    expected = (felt * across[1:-1].conj()).real
    error = np.abs(samples["model.accelerometer"][1:-1] - expected).max()
    assert error < 1e-3 * np.abs(expected).max(), (error, np.abs(expected).max())


def test_a_specimen_whose_hub_angle_is_imposed():
    link = Link(**DAMPED)
    s = 6j
    wave = {"type": "sine", "unit": "rad", "amplitude": SMALL, "frequency": "6 rad/s", "taper": 1}
    test = {"loop": {"rate": 2000},
            "inputs": {"torque": {"unit": "N m"}, "angle": {"unit": "rad"}, "tip": {"unit": "m"}},
            "excitation": {"wave": wave},
            "outputs": {"drive": {"unit": "rad", "source": "excitation.wave", "limit": 1,
                                  "safe": "hold"}},
            "rig": {"actuator": {"command": "drive", "port": "hub", "delay": 0.002},
                    "specimen": {"type": "link", **link.settings},
                    "sensors": {"torque": "actuator.force", "angle": "specimen.theta",
                                "tip": "specimen.tip"}}}
    samples = record(json.dumps(test), 80, {})
    torque, angle, tip = (phasor(samples, f"inputs.{name}", s.imag, 75)
                          for name in ["torque", "angle", "tip"])
    motion = np.linalg.solve(link.stiffness(s), link.hub)
    near(torque / angle, 1 / motion[0], relative=1e-4)
    near(tip / angle, link.deflection @ motion / motion[0], relative=1e-4)


def hybrid(model, port, specimen, specimen_port, sensors):
    """The text of a test. `sensors` gives the specimen's signals that become inputs, with units."""
    motion, load = ("rad", "N m") if port == "hub" else ("m", "N")
    return json.dumps({
        "inputs": {"load": load, **sensors},
        "model": model,
        "excitation": {"torque": {"type": "sine", "port": "hub", "amplitude": 2, "frequency": 0.5}},
        "transfer": {"links": {"a": {"port": port, "command": "drive", "force": "inputs.load"}}},
        "outputs": {"drive": {"unit": motion, "limit": 100, "safe": "hold"}},
        "rig": {"actuator": {"command": "drive", "port": specimen_port, "delay": 0.002},
                "specimen": specimen,
                "sensors": {"load": "actuator.force",
                            **{name: f"specimen.{name}" for name in sensors}}}})


def test_each_link_of_a_reference_balances_its_own_energy():
    link = {"type": "link", **Link(**HANGING).settings}
    spring = {"type": "oscillator", "M": 0.03, "C": 0.2, "K": 2}
    books = {"energy": "J", "work": "J", "dissipated": "J"}
    for test, parts in [(hybrid(link, "tip", spring, "y", {}), ["model"]),
                        (hybrid({**link, "I_m": 3}, "hub", link, "hub", books),
                         ["model", "inputs"])]:
        samples = record(test, 4, {}, "--reference")
        for part in parts:
            energy, work, lost = (samples[f"{part}.{name}"] for name in books)
            assert work.max() > 0.01
            near(np.abs(energy + lost - work).max(), 0, absolute=1e-6 * work.max())


def test_a_heavy_pendulum_on_the_tip_may_swing_through_the_level():
    """There its inertia rests on the light tip alone, which is no fault of the link's equations."""
    link = {"type": "link", **Link(EI=9000).settings}
    bob = {"type": "pendulum", "m": 2, "l": 0.3, "initial": {"theta": 1.8}}
    samples = record(hybrid(link, "tip", bob, "pivot", {"theta": "rad", "omega": "rad/s",
                                                        "v": "m/s"}),
                     0.6, {"excitation.torque.amplitude": 0, "model.substeps": 20}, "--reference")
    theta, omega, v = (samples[f"inputs.{name}"] for name in ["theta", "omega", "v"])
    energy = (samples["model.energy"] + v**2 + 0.6 * v * omega * np.sin(theta) + 0.09 * omega**2
              + 0.6 * 9.81 * (1 - np.cos(theta)))
    assert theta.min() < 0
    near(np.ptp(energy), 0, absolute=1e-6 * energy[0])


def test_a_joined_link_still_faults_when_its_hub_loses_its_inertia():
    link = {"type": "link", **Link().settings}
    feather = {"type": "pendulum", "m": 1e-9, "l": 0.3}
    for modes in [1, 2]:
        values = {"model.modes": modes, "excitation.torque.amplitude": 18}
        alone = simulate(FILE, 2, {**under("model", Link().settings), **values})
        joined = simulate(hybrid(link, "tip", feather, "pivot", {}), 2, values, "--reference")
        assert "mass matrix" in joined["fault"]["reason"]
        near(joined["ticks"], alone["ticks"], absolute=1)


def joint_law(link, kappa2):
    """The loop of link-control.yaml. Holding the torque adds half a tick to the dead time."""
    def law(s):
        def low_pass(hertz, ratio):
            z = s / (2 * np.pi * hertz)
            return 1 / (1 + 2 * ratio * z + z**2)

        pid = 150 + 100 / s + 10 * s * np.exp(-0.0005 * s) / (1 + s / (2 * np.pi * 30))
        filters = s / (s + 2 * np.pi * 0.05) * low_pass(1, np.sqrt(0.5))
        feedback = kappa2 * filters * np.exp(-0.05 * s) * link.accelerometer(s)
        return (feedback - pid * link.hub) * np.exp(-0.0015 * s) * low_pass(100, 0.707)

    return law


def test_feedback_damps_the_joint_that_the_pid_holds():
    link = Link(**HANGING)
    clean = {f"rig.{part}.bits": "null" for part in ["actuator", "sensors.angle",
                                                     "sensors.acceleration"]}
    clean.update({"rig.sensors.acceleration.noise": 0, "rig.sensors.acceleration.bias": 0,
                  "excitation.kick.start": 0, "excitation.kick.amplitude": SMALL})
    ratios = []
    for kappa2 in [0, -4]:
        samples = record("link-control.yaml", 10,
                         {**clean, **under("rig.specimen", link.settings), "kappa2": kappa2})
        expected = link.root(joint_law(link, kappa2), 4j)
        near(nearest_root(samples, "inputs.acceleration", expected), expected, absolute=1e-3)
        ratios.append(-expected.real / abs(expected))
    assert 0 < ratios[0] < 0.01 and ratios[1] > 0.1


def test_the_shipped_joint_reaches_its_setpoint_and_comes_to_rest():
    def swing(values):
        result = simulate("link-control.yaml", 20, values, "--from", 15)
        assert result["state"] == "running" and result["limited_ticks"] == 0
        strain = result["signals"]["inputs.strain"]
        return strain["max"] - strain["min"], result["signals"]["inputs.angle"]["final"]

    for values, angle in [({"excitation.kick.start": 1}, 0), ({"post.hold.setpoint": 0.35}, 0.35)]:
        damped, final = swing(values)
        near(final, angle, absolute=2e-3)
        assert damped < swing({**values, "kappa2": 0})[0] / 10


run(globals())
