"""The link's motion in the engine, against an independent integration of the same equations."""

import numpy as np
from physics import near, peak, record, run, simulate
from link_theory import HANGING, under

FILE = "link.yaml"
AMPLITUDE = "excitation.torque.amplitude"
EQUATIONS = ["lin_i", "lin_ii", "lin_ii_nomass", "nl", "nl_nomass"]

# The largest deflection either way, by modes and amplitude, for each of EQUATIONS.
PEAKS = {
    (1, 1): [0.139101895, 0.139069835, 0.138994525, 0.139109169, 0.139126014],
    (1, 2): [0.27820379, 0.277951791, 0.2773401, 0.278262225, 0.278396475],
    (1, 4): [0.556407581, 0.55451207, 0.549389469, 0.556883199, 0.557939876],
    (1, 6): [0.834611371, 0.828680086, 0.810750913, 0.836266564, 0.839724494],
    (2, 1): [0.139079289, 0.139051854, 0.138964928, 0.139077518, 0.139095727],
    (2, 2): [0.278158578, 0.277932855, 0.277239539, 0.278141553, 0.278287652],
    (2, 4): [0.556317157, 0.554432228, 0.548873314, 0.556084413, 0.557268787],
    (2, 6): [0.834475735, 0.828281694, 0.809252699, 0.833086389, 0.837198348],
    (4, 1): [0.139165736, 0.139139336, 0.139051704, 0.139164354, 0.139182679],
    (4, 2): [0.278331472, 0.278113023, 0.277414925, 0.278317256, 0.27846431],
    (4, 4): [0.556662944, 0.55481111, 0.549234717, 0.556442938, 0.557635148],
    (4, 6): [0.834994416, 0.828848743, 0.809803706, 0.833594836, 0.837727518],
}

# The largest positive one, with two modes.
POSITIVE_PEAKS = {
    1: [0.12022124, 0.118275832, 0.118970532, 0.12060298, 0.120473026],
    2: [0.24044248, 0.224248698, 0.230477577, 0.243460997, 0.242450701],
    4: [0.48088496, 0.340318907, 0.4055424, 0.503885811, 0.49675033],
    6: [0.72132744, 0.782488836, 0.644990523, 0.79237446, 0.773690996],
}

# Speed and deflection at 2 s and at 5 s, the peak deflection, and its mean from 4 s on.
SPIN_UP = {
    "lin_i": [3.61213078, -0.651814273, 10.7422497, -0.67296527, 0.693020846, -0.367681967],
    "lin_ii": [4.12454268, -1.08147456, 3.76473349, -3.08281877, 3.10061636, -2.93688567],
    "lin_ii_nomass": [3.27081657, -1.33971275, 3.47480693, -3.11854868, 3.11854868, -2.87728782],
    "nl": [2.9338492, -0.30004841, 10.4405222, 0.129169747, 0.694942998, -0.163362799],
    "nl_nomass": [3.0313957, -0.369404329, 10.1915994, 0.121435005, 0.699439805, -0.161818105],
}
CONSTANT_TORQUE = {"excitation.torque.type": "step", "excitation.torque.frequency": "null",
                   "excitation.torque.cycles": "null"}


def imbalance(samples):
    """The worst gap in the energy balance, in J."""
    gain = samples["model.energy"] - samples["model.energy"][0]
    return np.abs(gain + samples["model.dissipated"] - samples["model.work"]).max()


def gap(samples, others, signal):
    """The worst difference, as a fraction of the others' peak."""
    return np.abs(samples[signal] - others[signal]).max() / np.abs(others[signal]).max()


def test_peak_deflections_under_a_period_of_sine_torque():
    for (modes, amplitude), peaks in PEAKS.items():
        for index, equations in enumerate(EQUATIONS):
            result = simulate(FILE, 4, {"model.modes": modes, "model.equations": equations,
                                        AMPLITUDE: amplitude})
            near(peak(result, "model.tip"), peaks[index], relative=1e-4)
            if modes == 2:
                near(result["signals"]["model.tip"]["max"], POSITIVE_PEAKS[amplitude][index],
                     relative=1e-4)
    near(peak(simulate(FILE, 4, {"model.modes": 12, AMPLITUDE: 6}), "model.tip"), 0.833602,
         relative=1e-4)


def test_the_gap_between_linear_and_nonlinear_kinematics():
    for modes, amplitude, percent in [(2, 2, 1.42065573), (2, 4, 5.72363635), (2, 6, 13.0219571),
                                      (1, 6, 14.4993926)]:
        values = {"model.modes": modes, AMPLITUDE: amplitude}
        linear = record(FILE, 2, {**values, "model.equations": "lin_i"})
        near(100 * gap(linear, record(FILE, 2, values), "model.tip"), percent, absolute=0.02)


def test_spinning_up_under_a_constant_torque():
    for equations, expected in SPIN_UP.items():
        samples = record(FILE, 5, {**CONSTANT_TORQUE, "model.equations": equations})
        speed, tip = samples["model.omega"], samples["model.tip"]
        found = [speed[2000], tip[2000], speed[5000], tip[5000], np.abs(tip).max(),
                 (tip[4000:-1] + tip[4001:]).mean() / 2]
        for actual, value in zip(found, expected):
            near(actual, value, absolute=1e-4)


def test_swinging_in_the_vertical_plane():
    samples = record(FILE, 6, {**under("model", HANGING), "model.modes": 3})
    near(np.abs(samples["model.tip"]).max(), 0.476031072, relative=1e-5)
    for signal, tick, value in [("theta", 2000, -0.697570466), ("tip", 2000, -0.0293342693),
                                ("theta", 6000, 0.777054961), ("tip", 6000, -0.00107652248),
                                ("work", 6000, 4.83478687), ("dissipated", 6000, 0.62303946),
                                ("energy", 6000, 4.21174741)]:
        near(samples[f"model.{signal}"][tick], value, relative=1e-5)


def test_the_energy_balance_closes():
    hanging = under("model", HANGING)
    short = under("model", {"l": 0.7, "EI": 2, "mass_per_length": 0.2, "I_m": 0.05, "m_p": 0.3,
                            "r_p": 0.1, "I_p": 0.01, "g": 9.81, "b_m": 0.02, "kappa_e": 2e-4})
    cases = [{AMPLITUDE: 6}, CONSTANT_TORQUE, hanging, {**short, AMPLITUDE: 1},
             {"model.EI": 3000, "model.b_m": 0.05, "excitation.torque.frequency": 20},
             {**hanging, "model.equations": "lin_i"}, {**hanging, "model.equations": "lin_ii"},
             {**hanging, "model.g": -1, "model.initial.theta": 0.5, "model.initial.omega": 1},
             {**hanging, "excitation.torque.port": "tip", AMPLITUDE: 2},
             {**hanging, "kappa1": -0.05, "kappa2": 0.02}]
    cases += [{**hanging, "model.shapes": family} for family in ["bp", "cp", "cf"]]
    for values in cases:
        for modes in [1, 3, 12]:
            samples = record(FILE, 4, {**values, "model.modes": modes})
            work = np.abs(samples["model.work"]).max()
            assert imbalance(samples) < 1e-6 * work, (values, modes, imbalance(samples), work)


def test_dropping_the_mass_term_breaks_the_balance():
    for equations, joules, digit in [("nl_nomass", 0.069, 0.001), ("lin_ii_nomass", 0.28, 0.01)]:
        samples = record(FILE, 4, {"model.equations": equations, AMPLITUDE: 6})
        near(imbalance(samples), joules, absolute=digit / 2)


def test_the_reduced_equations_differ_from_nl_nomass_only_by_gravity():
    reduced = record(FILE, 4, {"model.equations": "reduced", AMPLITUDE: 6})
    near(reduced["model.tip"].max(), POSITIVE_PEAKS[6][-1], relative=1e-4)


def test_a_stiff_link_is_sub_stepped_at_any_rate():
    for damping in [0, 0.002]:
        values = {**under("model", HANGING), "model.modes": 12, "model.kappa_e": damping}
        fine = record(FILE, 4, {**values, "loop.rate": 20000})
        for rate in [1000, 100]:
            samples = record(FILE, 4, {**values, "loop.rate": rate})
            for signal, allowed in [("theta", 1e-6), ("tip", 1e-6), ("strain", 1e-5),
                                    ("tip_acceleration", 1e-3)]:
                found = gap(samples, fine[::20000 // rate], f"model.{signal}")
                assert found < allowed, (damping, rate, signal, found)
            assert imbalance(samples) < 1e-6 * samples["model.work"].max()


def test_sub_steps_keep_up_as_spinning_stiffens_it():
    """Once the beam has settled, the speed is the torque's impulse over the rigid inertia."""
    for modes in [6, 8, 12]:
        for rate in [100, 330]:
            result = simulate(FILE, 60, {**CONSTANT_TORQUE, "model.modes": modes,
                                         "model.kappa_e": 0.002, "loop.rate": rate})
            near(result["signals"]["model.omega"]["final"], 4 * 60 / 1.919676, relative=1e-3)

            free = record(FILE, 60, {**CONSTANT_TORQUE, "model.modes": modes, "loop.rate": rate})
            assert imbalance(free) < 1e-6 * free["model.work"][-1]


def test_losing_the_hubs_inertia_is_a_fault():
    for rate in [100, 1000, 10000]:
        for amplitude in np.arange(14, 20.1, 0.5):
            result = simulate(FILE, 4, {AMPLITUDE: amplitude, "loop.rate": rate})
            assert result["state"] == "fault", (rate, amplitude)
            assert "mass matrix" in result["fault"]["reason"]
            assert all(None not in signal.values() for signal in result["signals"].values())


def test_just_short_of_that_fault_the_motion_is_still_right():
    for amplitude in [12, 13]:
        samples = record(FILE, 4, {AMPLITUDE: amplitude})
        fine = record(FILE, 4, {AMPLITUDE: amplitude, "loop.rate": 20000})
        assert gap(samples, fine[::20], "model.tip") < 1e-5
        assert imbalance(samples) < 1e-6 * samples["model.work"].max()


run(globals())
