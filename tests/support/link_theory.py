"""The link near rest, from the textbook modes of a cantilever, with no code of dynsub's."""

import numpy as np

CANTILEVER = np.array([1.875104068711961, 4.694091132974175, 7.854757438237613])
PAPER = {"I_m": 0.3, "l": 1.8, "mass_per_length": 0.6915, "EI": 8.98449, "m_p": 0.085, "I_p": 0,
         "r_p": 0, "g": 0, "b_m": 0, "kappa_e": 0}
HANGING = {"g": 9.81, "r_p": 0.05, "I_p": 0.002, "b_m": 0.05, "kappa_e": 0.002}


def under(section, values):
    return {f"{section}.{name}": value for name, value in values.items()}


class Link:
    """M, C and K over the hub's angle and three modes. `settings` gives dynsub the same link."""

    def __init__(self, **changes):
        p = self.values = {**PAPER, **changes}
        self.settings = {**p, "shapes": "cf", "modes": 3}
        length, rho = p["l"], p["mass_per_length"]
        x, dx = np.polynomial.legendre.leggauss(40)
        x, dx = length * (x + 1) / 2, length * dx / 2

        def integral(weight, order):
            return self.shapes(x, order) * weight * dx @ self.shapes(x, order).T

        self.tip, self.slope = self.shapes(length, 0)[:, 0], self.shapes(length, 1)[:, 0]
        centre = self.tip + p["r_p"] * self.slope
        self.hub = np.eye(4)[0]
        self.deflection = self.tip - length * self.hub
        self.accelerometer = lambda s: s**2 * self.tip + p["g"] * self.slope

        bending = integral(p["EI"], 2)
        hub, tilt = np.outer(self.hub, self.hub), np.outer(self.slope, self.slope)
        weight = integral(rho * (length - x) + p["m_p"], 1) + p["m_p"] * p["r_p"] * tilt
        self.M = (integral(rho, 0) + p["I_m"] * hub + p["m_p"] * np.outer(centre, centre)
                  + p["I_p"] * tilt)
        self.C = p["b_m"] * hub + p["kappa_e"] * bending
        self.K = bending + p["g"] * weight

    def shapes(self, x, order):
        """A derivative of the displacement from the ground: a row a coordinate, a column an x."""
        x = np.atleast_1d(x)
        L = CANTILEVER[:, None]
        z, turn = L * x / self.values["l"], order * np.pi / 2
        ratio = (np.cosh(L) + np.cos(L)) / (np.sinh(L) + np.sin(L))
        even, odd = (np.sinh(z), np.cosh(z)) if order % 2 else (np.cosh(z), np.sinh(z))
        bent = even - np.cos(z + turn) - ratio * (odd - np.sin(z + turn))
        return np.vstack([[x, x**0, 0 * x][order], bent * (L / self.values["l"]) ** order])

    def stiffness(self, s):
        return self.M * s**2 + self.C * s + self.K

    def poles(self):
        """Those that swing, slowest first."""
        lower = -np.linalg.solve(self.M, np.hstack([self.K, self.C]))
        poles = np.linalg.eigvals(np.vstack([np.eye(4, 8, 4), lower]))
        return sorted(poles[poles.imag > 1e-3], key=abs)

    def root(self, law, s):
        """The root near s under the hub torque law(s) . coordinates, by Newton's method."""
        def determinant(s):
            return np.linalg.det(self.stiffness(s) - np.outer(self.hub, law(s)))

        for _ in range(50):
            s -= 2e-6 * determinant(s) / (determinant(s + 1e-6) - determinant(s - 1e-6))
        return s
