"""Linear structures and their elements against SciPy and closed forms."""

import json
import os
import pathlib
import tempfile

import numpy as np
import scipy.integrate
import scipy.linalg

import physics

CHAIN = np.array([[1.8e6, -8e5, 0], [-8e5, 1.4e6, -6e5], [0, -6e5, 6e5]])
FLOORS = 1000 * np.eye(3)
SHAKE = {"type": "sine", "port": "ground", "amplitude": 3, "frequency": 2.5}


def describe(model, load=SHAKE, rate=1000, **sections):
    test = {"format": 1, "loop": {"rate": rate}, "daq": {"backend": "sim"}}
    test |= {"model": {"type": "linear"} | model, "excitation": {"load": load}} | sections
    return json.dumps(test, default=np.ndarray.tolist)


def matrices(M, C, K, **more):
    return {"mass": M, "damping": C, "stiffness": K} | more


def chain(stiffnesses):
    steps = np.eye(len(stiffnesses)) - np.eye(len(stiffnesses), k=-1)
    return steps.T @ np.diag(stiffnesses) @ steps


def modal_damping(M, K, ratios):
    squares, shapes = scipy.linalg.eigh(K, M)
    return M @ shapes @ np.diag(2 * np.asarray(ratios) * np.sqrt(squares)) @ shapes.T @ M


def exact(M, C, K, force, time, start=None, frequency=2.5):
    """x, v and a under force x sin, from the exponential of the system with the sine in it."""
    n, omega = len(M), 2 * np.pi * frequency
    A = np.zeros((2 * n + 2, 2 * n + 2))
    A[:n, n:2 * n] = np.eye(n)
    A[n:2 * n, :2 * n + 1] = np.linalg.solve(M, np.column_stack([-K, -C, force]))
    A[-2:, -2:] = [[0, omega], [-omega, 0]]
    step = scipy.linalg.expm(A * (time[1] - time[0]))
    states = [np.r_[np.zeros(n) if start is None else start, np.zeros(n), 0, 1]]
    for _ in time[1:]:
        states.append(step @ states[-1])
    states = np.array(states)
    return states[:, :n], states[:, n:2 * n], states @ A[n:2 * n].T


def agree(actual, expected, tolerance):
    error = np.abs(actual - expected).max() / np.abs(expected).max()
    assert error <= tolerance, f"off by {error} of the peak, and {tolerance} is allowed"


def check_exact(M, C, K, rows=None, tolerance=1e-8, **more):
    M, C, K = (np.array(matrix, float) for matrix in (M, C, K))
    run = physics.record(describe(matrices(M, C, K) | more), 1, {})
    start = [more.get("initial", {}).get(f"x{row + 1}", 0) for row in range(len(M))]
    force = -3 * M @ more.get("influence", np.ones(len(M)))
    for letter, expected in zip("xva", exact(M, C, K, force, run["time"], start)):
        for row in rows or range(1, len(M) + 1):
            agree(run[f"model.{letter}{row}"], expected[:, row - 1], tolerance)


def test_each_way_to_state_damping():
    omega = np.sqrt(scipy.linalg.eigvalsh(CHAIN, FLOORS))[[0, 2]]
    fit = np.linalg.solve(np.column_stack([1 / omega, omega]) / 2, [0.02, 0.07])
    for stated, C in [
        ({"ratio": [0.02, 0.07]}, modal_damping(FLOORS, CHAIN, [0.02, 0.07, 0.07])),
        ({"ratio": [0.02, 0.07], "modes": [1, 3]}, fit[0] * FLOORS + fit[1] * CHAIN),
        ({"mass": 0.5, "stiffness": 2e-3}, 0.5 * FLOORS + 2e-3 * CHAIN),
        ({"storeys": [3e4, 0, 1e3]}, chain([3e4, 0, 1e3])),
    ]:
        check_exact(FLOORS, C, CHAIN, damping=stated, stiffness={"storeys": [1e6, 8e5, 6e5]})


def test_roots_of_every_kind():
    check_exact([[2]], [[40]], [[200]], initial={"x1": 0.1})  # critical
    check_exact(np.eye(2), [[3, 1], [1, 2]], 400 * np.eye(2))  # one frequency twice
    free = chain([0, 8e5, 6e5])
    check_exact(FLOORS, chain([0, 2e4, 0]), free, influence=[1, 0, 0])  # rigid, undamped
    check_exact(FLOORS, np.diag([2e4, 0, 0]), free)  # rigid, coupled

    # Overdamped, a follows the load's slope, which its parabola misses by (omega h)^2 / 12.
    slope = (5e-3 * np.pi) ** 2 / 12
    check_exact([[2]], [[4e5]], [[200]], None, slope)
    check_exact(FLOORS, np.diag([4e5, 0, 2e5]), CHAIN, None, slope, influence=[1, 0, -0.5])

    # The characteristic polynomial is (s^2 + 10 s + 200)^2, with one eigenvector for each root.
    check_exact(np.eye(2), np.diag([20, 0]), [[300, np.sqrt(2e4)], [np.sqrt(2e4), 200]], None, 1e-6)


def test_a_large_structure_with_a_local_damper():
    K = chain(np.linspace(4e7, 2e7, 40))
    C = 1e-4 * K + np.diag([1e5] + [0] * 39)
    check_exact(1000 * np.eye(40), C, K, [1, 20, 40], signals=[1, 20, 40], initial={"x20": 1e-3})


def test_too_many_coupled_modes_are_cut_down():
    n, omega = 520, 2 * np.pi * SHAKE["frequency"]
    K, M = chain([8e9] * n), 1000 * np.eye(n)
    C = 10 * M + chain([0] * 9 + [3e6] + [0] * (n - 10))
    damping = {"mass": 10, "storeys": [0] * 9 + [3e6] + [0] * (n - 10)}
    test = describe(matrices(1000, damping, {"storeys": [8e9] * n}, signals=[1, n]), rate=2000)
    result = physics.simulate(test, 4, {})
    assert "only the lowest 200" in result["warnings"][0]

    x = np.linalg.solve(K + 1j * omega * C - omega ** 2 * M, -3 * M @ np.ones(n))
    for row in 1, n:
        final = result["signals"][f"model.x{row}"]["final"]
        physics.near(final, (x[row - 1] * np.exp(4j * omega)).imag, 1e-4 * abs(x[row - 1]))


def test_truncated_modes_and_massless_rows_act_statically():
    K = chain([1e6, 1e6, 1e10, 2e6])
    M = np.diag([1000, 1, 1, 0.0])
    push = SHAKE | {"port": "x4", "amplitude": 1000, "frequency": 0.2}
    text = describe(matrices(M, {"ratio": 0.5}, K), push)
    run = physics.record(text, 4, {})
    steady = np.linalg.inv(K - (0.4 * np.pi) ** 2 * M)[:, 3] * 1000
    motion = [physics.phasor(run, f"model.x{row}", 0.4 * np.pi, 2) for row in (2, 3, 4)]
    physics.near(abs(motion[1] - motion[0]), steady[2] - steady[1], relative=1e-3)
    physics.near(abs(motion[2] - motion[1]), steady[3] - steady[2], relative=1e-6)

    modes = physics.dsctl("modes", text, {})
    agree(modes["omega"], np.sqrt(scipy.linalg.eigvalsh(chain([1e6, 1e6, 1e10]), M[:3, :3])), 1e-7)
    assert modes["damping_ratio"][2] is None and "1 of its 3 modes" in modes["warnings"][0]


def test_a_massless_row_lags_as_its_damping_says():
    M, K, s = np.diag([1000, 0, 0]), CHAIN, 5j * np.pi
    expected = np.linalg.inv(M * s * s + (1 + 4e-3 * s) * K + 40 * s * M)[2, 2] * 3 / 1j
    for stated in ({"mass": 40, "stiffness": 4e-3}, 40 * M + 4e-3 * K):
        run = physics.record(describe(matrices(M, stated, K), SHAKE | {"port": "x3"}), 2, {})
        physics.near(physics.phasor(run, "model.x3", s.imag, 1), expected, relative=5e-4)


def test_any_stiffness_is_stable():
    K = chain([1e6, 1e18, 6e5])
    for more in ({}, {"cutoff": 1e9}):
        run = physics.record(describe(matrices(FLOORS, 0 * K, K) | more), 1, {})
        M = np.diag([2000, 1000])
        x = exact(M, 0 * M, chain([1e6, 6e5]), -3 * np.diag(M), run["time"])[0]
        agree(run["model.x3"], x[:, 1], 2e-3)  # a sum with 1e18 holds 1e6 only to 1e-4


def integrate(M, C, K, place, law, time):
    """One element, whose law gives the force and dz/dt from d, v and z."""
    n = len(M)

    def rates(t, y):
        force, z_rate = law(place @ y[:n], place @ y[n:-1], y[-1])
        load = -3 * np.sin(5 * np.pi * t) * np.diag(M) - C @ y[n:-1] - K @ y[:n] - place * force
        return np.r_[y[n:-1], load / np.diag(M), z_rate]

    return scipy.integrate.solve_ivp(
        rates, time[[0, -1]], np.zeros(2 * n + 1), t_eval=time, rtol=1e-8, atol=1e-11
    ).y


def bouc_wen(d, v, z):
    return 5e4 * d + 4.5e5 * z, v * (1 - (z / 4e-3) ** 2 * (0.8 * np.sign(v * z) + 0.2))


def bilinear(d, v, z):
    return 5e4 * d + 4.5e5 * z, 0 if abs(z) >= 4e-3 and v * z > 0 else v


YIELDING = {"stiffness": 5e5, "yield_force": 2000, "hardening": 0.1}
BOUC_WEN = {"type": "bouc_wen", "n": 2, "beta": 0.8} | YIELDING
ELEMENTS = [
    ({"type": "cubic", "k3": 1e10}, lambda d, v, z: (1e10 * d**3, 0), 1e-6),
    ({"type": "bilinear"} | YIELDING, bilinear, 1e-4),
    (BOUC_WEN, bouc_wen, 1e-4),
    (
        {"type": "gap", "stiffness": 1e7, "gap": 5e-3, "side": "negative"},
        lambda d, v, z: (1e7 * min(d + 5e-3, 0), 0),
        1e-3,
    ),
    (
        {"type": "viscous", "damping": 5e3, "exponent": 0.5, "linear_below": 0.01},
        lambda d, v, z: (5e3 * v / (v * v + 1e-4) ** 0.25, 0),
        1e-5,
    ),
]


def test_elements():
    C = 1e-3 * CHAIN
    for element, law, tolerance in ELEMENTS:
        model = matrices(FLOORS, C, CHAIN, elements={"link": element | {"between": [1, 2]}})
        run = physics.record(describe(model), 1, {})
        y = integrate(FLOORS, C, CHAIN, np.array([-1, 1, 0]), law, run["time"])
        forces = [law(*at)[0] for at in zip(y[1] - y[0], y[4] - y[3], y[6])]
        agree(run["model.x3"], y[2], tolerance)
        agree(run["model.link_force"], forces, 10 * tolerance)


def test_fifty_elements_in_a_structure_too_large_for_the_analysis():
    n, braced = 70, 25
    storeys = np.linspace(4e7, 2e7, n)
    K = chain(storeys)
    drift = (np.eye(n) - np.eye(n, k=-1))[:braced]
    elements = {}
    for row in range(braced):
        ends = {"between": [row or "ground", row + 1]}
        elements[f"brace{row}"] = ends | {"type": "cubic", "k3": 2e13}
        elements[f"damper{row}"] = ends | {"type": "viscous", "damping": 2e6, "exponent": 3}

    def rates(t, y, C, strength=1):
        forces = strength * (2e13 * (drift @ y[:n]) ** 3 + 2e6 * (drift @ y[n:]) ** 3)
        load = -C @ y[n:] - K @ y[:n] - drift.T @ forces
        return np.r_[y[n:], load / 1000 - 3 * np.sin(5 * np.pi * t)]

    for C in 1e-4 * K, 1e-4 * K + np.diag([1e5] + [0] * (n - 1)):
        model = matrices(1000, C, {"storeys": storeys}, elements=elements, signals=[40])
        run = physics.record(describe(model), 0.6, {})
        time = run["time"]
        y, bare = (
            scipy.integrate.solve_ivp(rates, time[[0, -1]], np.zeros(2 * n), "DOP853", time,
                                      args=(C, strength), rtol=1e-10, atol=1e-13).y
            for strength in (1, 0))
        assert np.max(abs(y[39] - bare[39])) > 0.02 * np.max(abs(y[39]))
        agree(run["model.x40"], y[39], 1e-5)
        agree(run["model.a40"], [rates(t, at, C)[n + 39] for t, at in zip(time, y.T)], 1e-3)
        agree(run["model.brace3_force"], 2e13 * (y[3] - y[2]) ** 3, 1e-4)


def test_an_element_on_a_massless_row_and_in_the_matrix():
    """Two springs in series, of which the second yields, make one weaker bilinear spring."""
    spring = {"type": "bilinear", "stiffness": 1e6, "yield_force": 2000}
    parted = matrices([0, 1000], [0, 0], chain([1e6, 1e6]))
    parted["elements"] = {"link": spring | {"between": [1, 2], "in_matrix": True}}
    whole = {"mass": 1000, "elements": {"link": spring | {"between": ["ground", 1]}}}
    expected = physics.record(describe(whole), 1, {"model.elements.link.stiffness": 5e5})
    run = physics.record(describe(parted, rate=10000), 1, {})[::10]
    agree(run["model.x2"], expected["model.x1"], 1e-3)  # the row lags by a ninth of a tick


def test_kr_alpha_follows_its_recurrence():
    h, r = 0.01, 0.5
    M, C, K = FLOORS, 1e-3 * CHAIN, chain([1e6, 1e11, 6e5])
    model = matrices(M, C, K, integrator="kr_alpha", spectral_radius=r, initial={"x3": 0.01})
    run = physics.record(describe(model, rate=1 / h), 2, {})

    am, af = (2 * r - 1) / (r + 1), r / (r + 1)
    gamma, beta = 0.5 - am + af, (1 - am + af) ** 2 / 4
    D = M + gamma * h * C + beta * h * h * K
    A1 = np.linalg.solve(D, M)
    A3 = np.linalg.solve(D, am * M + af * gamma * h * C + af * beta * h * h * K)
    x, v = np.array([0, 0, 0.01]), np.zeros(3)
    left = -K @ x
    a, expected = np.linalg.solve(M, left), [x[2]]
    for t in run["time"][1:]:
        x, v = x + h * v + (0.5 + gamma) * h * h * A1 @ a, v + h * A1 @ a
        before, left = left, -3000 * np.sin(5 * np.pi * t) - C @ v - K @ x
        a = np.linalg.solve(M - M @ A3, (1 - af) * left + af * before - M @ A3 @ a)
        expected.append(x[2])
    agree(run["model.x3"], expected, 1e-7)


def hybrid(model, specimen, delay=0.002):
    link = {"port": "x1", "command": "outputs.drive", "force": "inputs.force"}
    return describe(
        model,
        inputs={"force": {"unit": "N"}},
        transfer={"links": {"floor": link}},
        outputs={"drive": {"unit": "m", "limit": 1, "safe": {"value": 0, "slew": 1}}},
        rig={
            "actuator": {"delay": delay, "command": "drive", "port": "x1"},
            "specimen": {"type": "linear"} | specimen,
            "sensors": {"force": "actuator.force"},
        },
    )


SPECIMEN = {"mass": 30, "damping": 100, "stiffness": 3e5}


def test_the_reference_puts_back_what_was_subtracted():
    for n in (3, 36):
        M, K = 1000 * np.eye(n), chain(np.full(n, 3e5 * n * n))
        text = hybrid(matrices(M, {"ratio": 0.05}, K, subtract=SPECIMEN), SPECIMEN)
        run = physics.record(text, 0.5, {}, "--reference")
        x, v, a = exact(M, modal_damping(M, K, [0.05] * n), K, -3 * np.diag(M), run["time"])
        agree(run["model.x3"], x[:, 2], 1e-6)
        agree(run["inputs.force"], (30 * a + 100 * v + 3e5 * x)[:, 0], 1e-5)

        modes = physics.dsctl("modes", text, {})
        agree(modes["omega"], np.sqrt(scipy.linalg.eigvalsh(K, M)), 1e-9)
        agree(np.array(modes["damping_ratio"]), 0.05, 1e-7)


def test_a_specimen_yields_under_an_imposed_motion():
    specimen = {"mass": 0, "elements": {"brace": BOUC_WEN | {"between": ["ground", 1]}}}
    text = hybrid(matrices(FLOORS, 4e-3 * CHAIN, CHAIN), specimen)
    run = physics.record(text, 1, {}, "--reference")
    y = integrate(FLOORS, 4e-3 * CHAIN, CHAIN, np.array([1, 0, 0]), bouc_wen, run["time"])
    agree(run["inputs.force"], bouc_wen(y[0], y[3], y[6])[0], 1e-3)
    agree(physics.record(text, 1, {})["inputs.force"], run["inputs.force"], 0.15)


def critical_delay(M, C, K, specimen):
    """The least delay that turns the loop's gain, where that is 1, to -1."""
    omega = np.geomspace(2, 200, 8000)
    s = 1j * omega[:, None, None]
    own = np.polyval([specimen[key] for key in ("mass", "damping", "stiffness")], s[:, 0, 0])
    whole = np.linalg.inv(M * s * s + C * s + K)[:, 0, 0]
    loop = own * whole / (1 - own * whole)
    size, delays = np.log(abs(loop)), (np.angle(loop) + np.pi) % (2 * np.pi) / omega
    at = np.flatnonzero(size[:-1] * size[1:] < 0)
    return min(delays[at] + (delays[at + 1] - delays[at]) * size[at] / (size[at] - size[at + 1]))


def test_the_critical_delay_of_a_whole_and_of_a_truncated_model():
    spring = SPECIMEN | {"mass": 0, "damping": 300}
    for first, specimen in ((1000, SPECIMEN), (1e-3, spring)):
        M, C = np.diag([first, 1000, 1000]), 1e-3 * CHAIN
        text = hybrid(matrices(M, C, CHAIN, subtract=specimen), specimen)
        expected = critical_delay(M, C, CHAIN, specimen)
        sweep = ("--over", "rig.actuator.delay", "--range", f"0.002:{1.2 * expected}")
        for options in (["--ideal"], []):
            found = physics.dsctl("stability", text, {"loop.rate": 4000}, *sweep, *options)
            physics.near(found["crossings"][0]["value"], expected, 5e-5)


def test_a_branch_is_that_of_the_arm():
    """The arm as matrices, also with a spare massless row that puts it in modal form."""
    joint = {"type": "cubic", "between": [1, 2], "k3": 1}
    arm = {"mass": [1, 1], "stiffness": {"storeys": [1, 1]}, "damping": {"storeys": [0, 0.1]}}
    spare = {"mass": [1, 1, 0], "stiffness": {"storeys": [1, 1, 1]}, "ports": [1]}
    spare["damping"] = {"storeys": [0, 0.1, 0]}
    feedback = {"port": "x1", "sensor1": "model.a1", "delay": 0.1}
    search = ("--over", "kappa1", "--start", 0.44, "--ideal")
    expected = physics.dsctl("branch", "arm.yaml", {}, *search)["folds"][0]
    for model in (arm, spare):
        still = SHAKE | {"amplitude": 0}
        text = describe(model | {"elements": {"joint": joint}}, still, feedback=feedback)
        found = physics.dsctl("branch", text, {}, *search)["folds"][0]
        for key in ("value", "period", "amplitude"):
            physics.near(found[key], expected[key], relative=1e-4)


def test_files_with_massless_rows():
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(f"{folder}/M.csv", np.diag([0, 2, 0, 2]), delimiter=",")
        np.savetxt(f"{folder}/K.csv", chain([400] * 4), delimiter=",")
        files = {"model.mass": f"{folder}/M.csv", "model.stiffness": f"{folder}/K.csv"}
        for integrator in ("exact", "kr_alpha"):
            files["model.integrator"] = integrator
            modes = physics.dsctl("modes", "building.yaml", files)
            agree(modes["omega"], 10 * (np.sqrt(5) + np.array([-1, 1])) / 2, 1e-12)

    data = pathlib.Path(os.environ.get("DS_DATA", "/nonexistent"), "matrices")
    if not data.is_dir():
        print("# the finite-element frame is left out, since DS_DATA is not set")
        return
    files = {"model.mass": data / "marths_M_matrix.csv"}
    files["model.stiffness"] = data / "marths_K_matrix.csv"
    omega = physics.dsctl("modes", "building.yaml", files)["omega"]
    for found, hertz in zip(omega, (2.2913, 12.748, 26.280)):
        physics.near(found / (2 * np.pi), hertz, relative=4e-5)


physics.run(globals())
