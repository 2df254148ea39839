"""The analysis of a rig that has measured responses and no model, against that rig's model."""

import re

import numpy as np
from physics import CONF, dsctl, near, record, run
from scipy.linalg import expm


def with_responses(file, responses, actuator=""):
    """The file without its rig's model. `responses` maps (output, input) to (Hz, values)."""
    text = re.sub(r"^rig:.*", "", (CONF / file).read_text(), flags=re.S | re.M)
    text += f"rig:\n  {actuator}\n  responses:\n"
    for (output, name), (hertz, values) in responses.items():
        text += f"    {name}:\n      output: {output}\n      input: inputs.{name}\n"
        for key, items in [("frequencies", hertz), ("real", values.real),
                           ("imaginary", values.imag)]:
            text += f"      {key}: [{', '.join(f'{item:.6g}' for item in items)}]\n"
    return text


def arm_response(hertz, sensor):
    """From a held force to an acceleration that is read just before the next one, at 1 kHz."""
    a = np.zeros((5, 5))
    a[:2, 2:4] = np.eye(2)
    a[2:4] = [[-2, 1, -0.1, 0.1, 1], [1, -1, 0.1, -0.1, 0]]
    step = expm(a / 1000)[:4]
    row = a[1 + sensor]
    return np.array([
        row[:4] @ np.linalg.solve(z * np.eye(4) - step[:, :4], step[:, 4]) + row[4] / z
        for z in np.exp(2j * np.pi * hertz / 1000)
    ])


def measured_arm(hertz=np.geomspace(0.02, 3, 600), sensors=(1, 2), noise=0):
    random = np.random.default_rng(1)
    error = 1 + noise * (random.normal(size=len(hertz)) + 1j * random.normal(size=len(hertz)))
    return with_responses(
        "arm-control.yaml",
        {("force", f"a{k}"): (hertz, arm_response(hertz, k) * error) for k in sensors})


def sweep(file, values, name, span):
    return dsctl("stability", file, values, "--over", name, "--range", span)


def compare(measured, modelled, values, name, span, relative):
    expected = sweep(modelled, values, name, span)["crossings"]
    assert expected
    for found, crossing in zip(sweep(measured, values, name, span)["crossings"], expected,
                               strict=True):
        assert (found["kind"], found["stable_below"]) == ("hopf", crossing["stable_below"])
        near(found["value"], crossing["value"], relative=relative)
        near(found["omega"], crossing["omega"], relative=relative)


def refusal(*arguments):
    try:
        dsctl(*arguments)
    except AssertionError as failure:
        return str(failure)
    raise AssertionError(f"{arguments[0]} gave an answer")


def test_the_arms_crossings_are_those_of_its_model():
    arm = measured_arm()
    compare(arm, "arm-control.yaml", {}, "kappa1", "-0.7:0.7", 1e-3)
    compare(arm, "arm-control.yaml", {"tau": 0.8, "kappa1": -0.1}, "kappa2", "-1:1", 2e-3)
    compare(arm, "arm-control.yaml", {"kappa1": -0.5}, "tau", "0.01:5", 1e-3)
    compare(measured_arm(noise=0.005), "arm-control.yaml", {}, "kappa1", "0:0.7", 0.03)


def test_the_verdict_counts_the_growing_roots_and_names_the_band():
    arm = measured_arm()
    for values in [{}, {"kappa1": 0.42}, {"kappa1": 0.45}, {"kappa1": 0.6, "tau": 7},
                   {"kappa2": -4, "tau": 0.15}]:
        found = dsctl("stability", arm, values, "--roots-only")
        assert found["growing"] == dsctl("stability", "arm-control.yaml", values,
                                         "--roots-only")["growing"], values
        assert (found["measured"]["from"], found["measured"]["to"], found["roots"]) == (0.02, 3, [])


def test_it_cannot_tell_what_the_measurement_leaves_open():
    gain = {"kappa1": 0.4}
    for arm, values, words in [
        (measured_arm(), {"kappa1": -0.9}, "ends at 3 Hz, where the loop's gain is 0.9"),
        (measured_arm(np.geomspace(0.02, 0.27, 300)), gain, "measure further up"),
        (measured_arm(np.geomspace(0.25, 3, 300)), gain, "measure further down"),
        (measured_arm(np.geomspace(0.02, 3, 25)), gain, "leaps between"),
        (measured_arm(sensors=[2]), gain, "from outputs.force to inputs.a1"),
        (measured_arm(), gain | {"rig.responses.a1.rate": 500}, "measure it again"),
        (with_responses("arm-control.yaml", {}), gain, "no model of the hardware"),
    ]:
        text = refusal("stability", arm, values)
        assert "cannot tell" in text and words in text, text
    assert "--ideal" in refusal("stability", measured_arm(), gain, "--ideal")
    assert "large motions" in refusal("branch", measured_arm(), gain, "--over", "kappa1", "--start",
                                      0.44)


def test_the_nearest_boundary_is_sought_only_as_far_as_it_can_tell():
    margin = dsctl("stability", measured_arm(sensors=[1]), {"kappa1": 0.3})["margins"][0]
    near(margin["above"]["value"], 0.43676, relative=1e-3)
    near(margin["none_down_to"], -0.8 / abs(arm_response(np.array([3]), 1)[0]), relative=1e-3)


def test_a_hybrid_test_from_the_spectra_of_a_record():
    quiet = {f"rig.sensors.{name}.{key}": 0 for name in ("force", "position", "angle")
             for key in ("noise", "bits")}
    quiet |= {"rig.actuator.bits": 0, "excitation.chirp.amplitude": 0, "excitation.kick.start": 0,
              "excitation.kick.width": 0.01}
    rows = record("pendulum-lab.yaml", 10, quiet)[:10000]
    hertz = np.fft.rfftfreq(len(rows), 1e-3)
    values = np.fft.rfft(rows["inputs.force"]) / np.fft.rfft(rows["outputs.drive"])

    def measured(low, high):
        band = (hertz >= low) & (hertz <= high)
        return with_responses("pendulum-lab.yaml",
                              {("drive", "force"): (hertz[band], values[band])},
                              "actuator: {command: drive, delay: 3 ms, bandwidth: 15 Hz}")

    compare(measured(1, 40), "pendulum-lab.yaml", {}, "added_delay", "0:300ms", 1e-4)

    # The gain is small at both edges, but the model's own resonance lies below the band.
    assert "may reach 1" in refusal("stability", measured(12, 40), {})


def test_a_chart_has_the_models_boundary():
    options = ["--over", "tau", "--range", "0.1:2", "--and", "kappa1", "--and-range", "-0.7:0.7",
               "--grid", 12]
    found = dsctl("chart", measured_arm(), {}, *options)
    expected = dsctl("chart", "arm-control.yaml", {}, *options)
    assert found["nodes"] == expected["nodes"] and found["measured"]["to"] == 3
    for point, other in zip(found["boundary"], expected["boundary"], strict=True):
        near(complex(point["x"], point["y"]), complex(other["x"], other["y"]), absolute=3e-3)


def test_a_model_of_the_whole_loop_comes_first():
    text = (CONF / "arm-control.yaml").read_text() + """
  responses:
    a1: {output: force, input: a1, frequencies: [1, 2, 3, 4], real: [9, 9, 9, 9],
         imaginary: [0, 0, 0, 0]}
"""
    result = dsctl("stability", text, {"kappa1": 0.4}, "--roots-only")
    assert result["stable"] and result["measured"] is None

    for key, value, words in [("frequencies", "1,3,2,4", "item 3 is 2"),
                              ("real", "1,2,3,4,5", "5 numbers for 4 frequencies"),
                              ("real", "1,2,nan,4", "'nan', is not a bare number"),
                              ("imaginary", "1,2", "at least 4"), ("input", "a3", "a1, a2, x1")]:
        failure = refusal("check", text, {f"rig.responses.a1.{key}": value})
        assert words in failure, failure


run(globals())
