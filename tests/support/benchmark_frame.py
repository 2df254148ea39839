"""The benchmark's cases, its perturbed plants, and its equations apart from the product's."""

import numpy as np

FILE = "benchmark.yaml"
HYDRAULIC = "rig.actuator.hydraulic"
COMPENSATOR = "transfer.links.floor.compensator"

CASES = {1: (1000, 0.05), 2: (1100, 0.04), 3: (1300, 0.03), 4: (1000, 0.03)}
STIFFNESS = np.array(
    [
        [26054883.8796, -23133938.8771, 5937035.4633],
        [-23133938.8771, 32560774.1864, -14419970.7772],
        [5937035.4633, -14419970.7772, 9267275.5062],
    ]
)
SPECIMEN = np.array([29.13, 114.22, 1.19e6])

# Each uncertain value's mean and standard deviation.
UNCERTAIN = {
    f"{HYDRAULIC}.beta1": (425, 3.3),
    f"{HYDRAULIC}.beta2": (99976, 3300),
    f"{HYDRAULIC}.a3": (3.3, 1.3),
    "rig.specimen.K": (1.19e6, 5e4),
}
PURE_DELAY = {HYDRAULIC: "null", COMPENSATOR: "none", "rig.actuator.delay": "1 ms"}


def case(number):
    mass, ratio = CASES[number]
    return {"model.mass": f"{mass} kg", "model.damping.ratio": ratio}


def perturbed(count):
    random = np.random.default_rng(1)
    return [{key: random.normal(*law) for key, law in UNCERTAIN.items()} for _ in range(count)]


def plant(values=None):
    """The numerator and denominator from the command to the position."""
    beta1, beta2, a3, ke = ((values or {}).get(key, law[0]) for key, law in UNCERTAIN.items())
    oil = np.poly1d([1, a3]) * np.poly1d([*SPECIMEN[:2], ke]) + np.poly1d([4.2297e6, 0])
    return np.poly1d([1.0261 * 2.1283e13]), np.poly1d([1, beta1, beta2]) * oil + 2.1283e13


def receptance(number):
    """The numerator and denominator of the numerical part's first floor, under a force there."""
    mass, ratio = CASES[number]
    squares, shapes = np.linalg.eigh(STIFFNESS / mass)
    numerator, denominator = np.poly1d([0]), np.poly1d([1])
    for square, share in zip(squares, shapes[0] ** 2 / mass):
        mode = np.poly1d([1, 2 * ratio * square**0.5, square])
        numerator, denominator = numerator * mode + denominator * share, denominator * mode
    return numerator, denominator - numerator * np.poly1d(SPECIMEN)
