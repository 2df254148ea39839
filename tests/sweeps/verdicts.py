"""A property: for tests drawn at random, the engine decays and grows where dsctl stability says."""

import os

import numpy as np
from physics import dsctl, run, simulate

SEED = int(os.environ.get("DS_SEED", 1))
DRAWS = int(os.environ.get("DS_DRAWS", 3))
MOST_TICKS = 400000
E_FOLDS = 12


def quiet(*sensors):
    return {f"rig.sensors.{name}.{key}": 0 for name in sensors for key in ("noise", "bits")}


def kick(amplitude):
    return {"excitation.kick.start": 0, "excitation.kick.amplitude": amplitude}


def draw_filter(random, path, source, low, high):
    kind = random.choice(["lowpass", "notch", "highpass"])
    frequency = random.uniform(low, high)
    values = {
        "type": kind,
        "source": source,
        "frequency": frequency / (300 if kind == "highpass" else 1)
    }
    values |= {"width": frequency / 3} if kind == "notch" else {"order": random.integers(1, 4)}
    return {f"{path}.{key}": value for key, value in values.items()}


def draw_arm(random, path):
    return {
        f"{path}.r": random.uniform(0.3, 3),
        f"{path}.gamma": random.uniform(0.6, 2),
        f"{path}.chi": random.uniform(0.05, 0.3),
        "tau": random.uniform(0.05, 1.2),
        "loop.rate": random.integers(100, 140)
    } | kick(1e-13)


def numerical_arm(random):
    values = draw_arm(random, "model") | draw_filter(random, "post.f", "model.a2", 0.5, 5)
    return "arm.yaml", values | {"feedback.sensor2": "post.f"}, "model.a1"


def controlled_arm(random):
    values = draw_arm(random, "rig.specimen") | draw_filter(random, "pre.f", "inputs.a1", 0.5, 5)
    values |= {
        "feedback.sensor1": "pre.f",
        "rig.actuator.delay": random.uniform(0, 0.05),
        "rig.actuator.bandwidth": random.choice(["null", random.uniform(1, 20)])
    }
    return "arm-control.yaml", values, "inputs.a1"


def hybrid_arm(random):
    values = quiet("force", "position", "acceleration") | kick(1e-12)
    values |= draw_filter(random, "pre.f", "inputs.acceleration", 20, 200)
    values |= {
        "feedback.sensor2": "pre.f",
        "delay": random.uniform(0.003, 0.03),
        "loop.rate": random.integers(600, 2500),
        "model.C": random.uniform(5, 50),
        "rig.specimen.m": random.uniform(3, 15),
        "rig.actuator.bits": 0,
        "rig.actuator.delay": random.uniform(0, 0.002)
    }
    return "arm-hybrid.yaml", values, "model.a"


def pendulum(random):
    values = kick(1e-13) | draw_filter(random, "pre.f", "inputs.force", 30, 150)
    values |= {
        "transfer.links.pivot.force": "pre.f",
        "rig.specimen.m": random.uniform(0.25, 0.7),
        "rig.specimen.C2": random.uniform(0, 3),
        "loop.rate": random.integers(500, 2000),
        "rig.actuator.delay": random.uniform(0.004, 0.02),
        "rig.actuator.bandwidth": random.choice(["null", random.uniform(20, 100)])
    }
    return "pendulum.yaml", values, "model.a"


def compensated(kind):

    def draw(random):
        lag = random.uniform(0.004, 0.012)
        lead = lag * random.uniform(0.3, 0.9)
        path = "transfer.links.pivot.compensator"
        values = kick(1e-13) | {
            f"{path}.type": kind,
            f"{path}.a0": random.uniform(0.9, 1.1),
            f"{path}.a1": lead,
            f"{path}.a2": lead**2 / 2,
            f"{path}.order": random.integers(1, 3),
            f"{path}.points": random.integers(4, 12),
            "rig.specimen.m": random.uniform(0.25, 0.4),
            "loop.rate": random.integers(500, 900),
            "rig.actuator.delay": lag,
            "rig.actuator.bandwidth": random.uniform(15, 40)
        }
        return "pendulum.yaml", values, "model.a"

    draw.__name__ = kind
    return draw


def draw_link(random, path):
    return {
        f"{path}.modes": random.integers(1, 4),
        f"{path}.kappa_e": random.uniform(0.002, 0.01),
        f"{path}.b_m": random.uniform(0.5, 2),
        f"{path}.m_p": random.uniform(0, 0.2),
        "delay": random.uniform(0.01, 0.1),
        "loop.rate": random.integers(300, 600)
    }


def numerical_link(random):
    values = draw_link(random, "model") | draw_filter(random, "post.f", "model.alpha", 10, 80)
    values |= {
        "feedback.sensor1": "post.f",
        "excitation.torque.amplitude": 1e-13,
        "excitation.torque.frequency": 7,
        "model.g": random.choice([0, 9.81])
    }
    return "link.yaml", values, "model.alpha"


def controlled_link(random):
    values = draw_link(random, "rig.specimen") | quiet("angle", "acceleration",
                                                       "strain") | kick(1e-13)
    values |= {
        "kappa2": 0,
        "rig.actuator.bits": 0,
        "rig.actuator.bandwidth": random.uniform(30, 70),
        "rig.sensors.acceleration.bias": 0,
        "pre.moving.frequency": 0.2
    }
    return "link-control.yaml", values, "inputs.acceleration"


def swing(file, values, signal, end):
    """Over the last fifth before `end`; infinite if it has tripped."""
    result = simulate(file, end, values, "--from", 0.8 * end)
    found = result["signals"][signal]
    return found["max"] - found["min"] if result["state"] == "running" else np.inf


def check_boundary(file, values, signal, name, crossing):
    """Gives whether it was checked: a root that grows too slowly would take too long."""
    outward = abs(crossing["value"]) * (0.01 if crossing["stable_below"] else -0.01)
    sides = {
        stable: values | {
            name: crossing["value"] + (-outward if stable else outward)
        }
        for stable in (True, False)
    }
    verdicts = {
        stable: dsctl("stability", file, side, "--roots-only")
        for stable, side in sides.items()
    }
    for stable, verdict in verdicts.items():
        assert verdict["stable"] == stable, (file, sides[stable])

    growth = verdicts[False]["roots"][0]["real"]
    end = 2 * E_FOLDS / growth + 5
    if not 0 < end * values["loop.rate"] < MOST_TICKS:
        return False

    for stable, side in sides.items():
        early, late = swing(file, side, signal, end / 2), swing(file, side, signal, end)
        assert (late <= early < np.inf) if stable else (late > 30 * early or late > 1e-3), (file,
                                                                                            side,
                                                                                            early,
                                                                                            late)
    return True


def check(draw, draws=DRAWS):
    random = np.random.default_rng([SEED, len(draw.__name__)])
    checked = 0
    for _ in range(20 * draws):
        file, values, signal = draw(random)
        result = dsctl("stability", file, values)
        assert not any("converge" in text for text in result["warnings"]), (file, values, result)
        for margin in result["margins"]:
            for crossing in (margin["below"], margin["above"]):
                if crossing and crossing["kind"] != "neutral":
                    checked += check_boundary(file, values, signal, margin["name"], crossing)
        if checked >= 2 * draws:
            return
    raise AssertionError(f"only {checked} boundaries could be checked")


def test_the_numerical_arm():
    check(numerical_arm)


def test_the_arm_on_a_rig():
    check(controlled_arm)


def test_the_hybrid_arm():
    check(hybrid_arm)


def test_the_pendulum():
    check(pendulum)


def test_every_compensator():
    """The motion stays below the adaptive one's threshold, so its weights stay as they are."""
    for kind in ("feedforward", "polynomial", "least_squares", "adaptive"):
        check(compensated(kind), 1)


def test_the_numerical_link():
    check(numerical_link)


def test_the_link_under_a_pid():
    check(controlled_link)


run(globals())
