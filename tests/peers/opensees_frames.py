"""Compares a linear frame and a Bouc-Wen frame with OpenSees, under a record.

    opensees_frames.py DSCTL OPENSEES RECORD

OPENSEES is the Tcl interpreter of that name. RECORD is a CSV file of time and acceleration in m/s2,
with or without a heading. Both programs get the ground's motion as dsctl resampled it. The exit
status is 1 if a floor differs by more than is allowed, as a part of its peak.
"""

import json
import pathlib
import subprocess
import sys
import tempfile

import numpy as np

RATE, DURATION, PARTS = 2000, 30, 2  # OpenSees takes that many steps a tick
MASS, DAMPING = 1000.0, 1.2  # kg of a floor; 1/s times the mass
STOREYS = [(1e6, 6e3), (8e5, 5e3), (6e5, 3e3)]  # N/m, and N at yield
HARDENING, EXPONENT, BETA = 0.1, 2, 0.75


def run_dynsub(dsctl, record, folder, yields):
    model = {"type": "linear", "mass": [MASS] * 3, "damping": {"mass": DAMPING}}
    model["stiffness"] = {"storeys": [stiffness for stiffness, _ in STOREYS]}
    spring = {"type": "bouc_wen", "hardening": HARDENING, "n": EXPONENT, "beta": BETA}
    model["elements"] = {
        f"storey{floor + 1}": spring
        | {"between": [floor or "ground", floor + 1], "in_matrix": True}
        | {"stiffness": stiffness, "yield_force": strength}
        for floor, (stiffness, strength) in enumerate(STOREYS if yields else [])
    }
    ground = {"type": "record", "port": "ground", "file": str(record), "unit": "m/s2"}
    test = {"format": 1, "loop": {"rate": RATE}, "daq": {"backend": "sim"}, "model": model}
    (folder / "frame.yaml").write_text(json.dumps(test | {"excitation": {"ground": ground}}))
    command = [dsctl, "simulate", "frame.yaml", "--duration", str(DURATION), "--out", "run"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return np.load(folder / "run" / "samples.npy")


def material(tag, stiffness, strength, yields):
    if not yields:
        return f"uniaxialMaterial Elastic {tag} {stiffness}"
    scale = (stiffness / strength) ** EXPONENT
    shape = f"{EXPONENT} {(1 - BETA) * scale} {BETA * scale}"
    return f"uniaxialMaterial BoucWen {tag} {HARDENING} {stiffness} {shape} 1 0 0 0"


def run_opensees(opensees, ground, folder, yields):
    np.savetxt(folder / "ground.txt", ground)
    lines = ["model basic -ndm 1 -ndf 1", "node 0 0", "fix 0 1"]
    for floor, (stiffness, strength) in enumerate(STOREYS, 1):
        lines += [
            f"node {floor} 0 -mass {MASS}",
            material(floor, stiffness, strength, yields),
            f"element zeroLength {floor} {floor - 1} {floor} -mat {floor} -dir 1",
        ]
    lines += [
        f"rayleigh {DAMPING} 0 0 0",
        f"timeSeries Path 1 -dt {1 / RATE} -filePath ground.txt",
        "pattern UniformExcitation 1 1 -accel 1",
        "recorder Node -file floors.txt -precision 12 -node 1 2 3 -dof 1 disp",
        "constraints Plain; numberer Plain; system FullGeneral; algorithm Newton",
        "test NormDispIncr 1e-12 50; integrator Newmark 0.5 0.25; analysis Transient",
        f"analyze {(len(ground) - 1) * PARTS} {1 / RATE / PARTS}",
        "wipe",
    ]
    (folder / "frame.tcl").write_text("\n".join(lines) + "\n")
    subprocess.run([opensees, "frame.tcl"], cwd=folder, check=True, capture_output=True)
    return np.loadtxt(folder / "floors.txt")[PARTS - 1::PARTS]


def compare(dsctl, opensees, record, name, yields, allowed):
    with tempfile.TemporaryDirectory() as folder:
        run = run_dynsub(dsctl, record, pathlib.Path(folder), yields)
        theirs = run_opensees(opensees, run["excitation.ground"], pathlib.Path(folder), yields)
    ours = np.column_stack([run[f"model.x{floor}"][1:] for floor in (1, 2, 3)])
    peaks = np.abs(theirs).max(axis=0)
    worst = (np.abs(ours - theirs).max(axis=0) / peaks).max()
    print(f"{name}: off by {100 * worst:.4f} %, {100 * allowed:g} % allowed;", end=" ")
    print(f"the first floor reaches {1e3 * peaks[0]:.1f} mm")
    return worst <= allowed


def main():
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    paths = [pathlib.Path(word).resolve() for word in sys.argv[1:]]
    agree = [compare(*paths, "linear", False, 1e-3), compare(*paths, "Bouc-Wen", True, 1e-2)]
    sys.exit(0 if all(agree) else 1)


main()
