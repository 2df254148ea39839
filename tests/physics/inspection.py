"""dsctl inspect on the files that NumPy and SciPy write."""

import json
import os
import pathlib
import subprocess
import tempfile

import h5py
import numpy as np
import scipy.io
import scipy.sparse
from physics import DSCTL, near, run

SCRATCH = tempfile.TemporaryDirectory()
os.chdir(SCRATCH.name)

TIME = 0.02 * np.arange(50)
WAVE = -np.exp(-(((TIME - 0.3) / 0.1) ** 2)) * 2.5 + 0.25 * np.sin(40 * (TIME - 0.3))
CHAIN = np.array([[55, -25, 0], [-25, 44, -19], [0, -19, 19]])


def inspect(*words):
    done = subprocess.run([DSCTL, "inspect", "--json", *words], capture_output=True, text=True)
    return done.returncode, done.stdout


def read(*words):
    status, text = inspect(*words)
    assert status == 0, text
    return json.loads(text)


def refused(cause, *words):
    status, text = inspect(*words)
    assert status == 1 and cause in text, text


def is_wave(*words):
    result = read(*words)
    peak = np.argmax(np.abs(WAVE))
    assert (result["kind"], result["samples"], result["step"]) == ("record", 50, 0.02), result
    near(result["peak"], WAVE[peak], relative=1e-7)
    near(result["peak_time"], TIME[peak], absolute=1e-9)
    return result


def is_chain(*words):
    result = read(*words)
    assert (result["rows"], result["nonzeros"], result["diagonal"]) == (3, 7, [55, 44, 19]), result
    assert result["definiteness"] == "definite"
    return result


def cut(name, count):
    path = pathlib.Path(name)
    path.write_bytes(path.read_bytes()[:-count])


def test_numpy_arrays():
    for array in np.stack([TIME, WAVE]), np.stack([TIME, WAVE]).T.astype(">f4"):
        np.save("a.npy", array)
        is_wave("a.npy")
    np.save("a.npy", WAVE)
    is_wave("a.npy", "--step", "20ms")
    refused("--step", "a.npy")
    cut("a.npy", 8)
    refused("promises 50 numbers, but the file holds 49", "a.npy")

    np.save("a.npy", CHAIN.astype("<i2"))
    is_chain("a.npy")
    np.save("a.npy", CHAIN * 1j)
    refused("plain real numbers", "a.npy")


def test_matlab_arrays():
    scipy.io.savemat("a.mat", {"note": "text", "gain": 2.0, "a": np.stack([TIME, WAVE], 1)})
    is_wave("a.mat")
    cut("a.mat", 16)
    refused("cut short", "a.mat")

    scipy.io.savemat("a.mat", {"a": np.stack([TIME, WAVE])}, format="4")
    is_wave("a.mat")
    cut("a.mat", 16)
    refused("damaged", "a.mat")

    both = {"M": np.triu(CHAIN), "K": scipy.sparse.csc_matrix(CHAIN * 1.0)}
    scipy.io.savemat("a.mat", both, do_compression=True)
    is_chain("a.mat", "--variable", "K")
    refused("M (3 x 3), K (3 x 3)", "a.mat")
    refused("row 2: the matrix is not symmetric", "a.mat", "--variable", "M")


def test_matlab_version_7_3():
    with h5py.File("a.mat", "w", userblock_size=512) as file:
        array = file.create_dataset("a", data=np.stack([TIME, WAVE]))
        array.attrs.create("MATLAB_class", b"double", dtype="S7")
    with open("a.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    is_wave("a.mat")
    cut("a.mat", 1000)
    refused("damaged", "a.mat")


def test_matrix_market():
    for matrix in CHAIN, scipy.sparse.coo_matrix(CHAIN * 1.0):
        for symmetry in "general", "symmetric":
            scipy.io.mmwrite("a.mtx", matrix, symmetry=symmetry)
            is_chain("a.mtx")


def test_a_record_is_told_from_a_matrix():
    np.savetxt("a.txt", np.stack([TIME, WAVE], 1))
    np.savetxt("k.txt", CHAIN)
    assert is_wave("a.txt", "--plot", "a.svg").keys() == is_chain("k.txt").keys()
    assert "a.txt" in pathlib.Path("a.svg").read_text()
    refused("must be square", "a.txt", "--as", "matrix")
    assert read("k.txt", "--as", "record", "--column", "all", "--step", "1")["samples"] == 9

    np.savetxt("a.txt", [[0, 1], [0.01, 2], [0.03, 1], [0.04, 0]])
    refused("line 3: the time is uneven", "a.txt")

    np.savetxt("k.txt", CHAIN - np.diag([0, 0, 18]))
    result = read("k.txt")
    assert (result["definiteness"], result["indefinite_row"]) == ("indefinite", 3)


run(globals())
