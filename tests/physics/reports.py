"""dsctl report, spectrum, export and diff against NumPy, SciPy, h5py and Python's csv."""

import base64
import csv
import html.parser
import json
import os
import pathlib
import resource
import shutil
import signal
import subprocess
import tempfile
import xml.etree.ElementTree as ElementTree

import h5py
import numpy as np
import scipy.interpolate
import scipy.io
import scipy.signal

import physics
import run_folder
from physics import near

SAMPLE = physics.CONF.parent / "tests" / "samples" / "format-1"
UNCOMPENSATED = {"transfer.links.pivot.compensator.type": "none"}
FORMATS = {"csv": "csv", "hdf5": "h5", "mat": "mat", "mat73": "mat"}
SANITIZED = bool(os.environ.get("DS_SANITIZED"))
HOSTILE = "<script>alert('κ')</script>"


def attempt(*words, **options):
    return subprocess.run([physics.DSCTL, *map(str, words)], capture_output=True, text=True,
                          **options)


def dsctl(*words, **options):
    done = attempt(*words, "--json", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def simulated(name, file, duration, values, *options):
    if not os.path.exists(name):
        physics.simulate(file, duration, values, "--out", name, *options)
    return np.load(f"{name}/samples.npy")


def lab(name, values=None, *options):
    return simulated(name, "pendulum-lab.yaml", 30, values or {}, *options)


def judge(run, *options):
    return dsctl("report", run, "--no-page", *options)


def derive(source, name, rows=None, events=(), **members):
    """A copy of a run with other rows, more events, or other members of run.json."""
    samples, run, _ = run_folder.load(source)
    rows = samples if rows is None else rows
    shutil.copytree(source, name, copy_function=shutil.copyfile)
    os.chmod(name, 0o755)

    header = pathlib.Path(source, "samples.npy").read_bytes()[:-samples.nbytes]
    old, new = (b"(%-24s" % (b"%d,)," % len(them)) for them in (samples, rows))
    size = max(len(old.rstrip()), len(new.rstrip()))
    pathlib.Path(name, "samples.npy").write_bytes(header.replace(old[:size], new[:size], 1)
                                                  + rows.tobytes())
    pathlib.Path(name, "run.json").write_text(json.dumps({**run, "rows": len(rows), **members}))
    with open(f"{name}/events.jsonl", "a") as file:
        file.writelines(json.dumps(event) + "\n" for event in events)
    return name


def error(values, reference):
    return np.sqrt(np.mean((values - reference) ** 2) / np.mean(reference ** 2))


def test_the_error_against_the_reference_is_numpys():
    ideal = lab("ideal", {}, "--reference")["model.y"]
    plain, tuned = lab("plain", UNCOMPENSATED)["model.y"], lab("tuned")["model.y"]

    for name, motion, grade in ("plain", plain, "bad"), ("tuned", tuned, "good"):
        report = judge(name)
        near(report["reference_error"], error(motion, ideal), relative=1e-9)
        assert report["grade"] == grade, report["verdict"]
    near(error(plain, ideal), 0.38, absolute=0.01)
    assert error(tuned, ideal) < 0.01

    part = slice(12000, 15001)
    near(judge("plain", "--from", 12, "--to", 15)["reference_error"],
         error(plain[part], ideal[part]), relative=1e-9)
    near(dsctl("diff", "ideal", "plain", "--to", 30)["signals"][5]["difference"],
         error(plain, ideal), relative=1e-9)


def test_a_pure_delay_gives_itself():
    """Also beyond half a period, where a sine alone would show a lead."""
    for delay, added in (0.018, 0), (0.0043, 0), (0.018, 0.1):
        name = f"pure-{delay}-{added}"
        simulated(name, "pendulum.yaml", 2, {"model.initial.y": 1e-3, "rig.actuator.delay": delay,
                                             "added_delay": added})
        report = judge(name)
        near(report["delay"], delay + added, absolute=2e-5)
        near(report["amplitude_ratio"], 1, absolute=0.005)


def test_a_delay_that_the_settings_do_not_tell_is_found_under_noise():
    rows = lab("tuned").copy()
    ahead = np.interp(rows["time"] + 0.001 - 0.0314, rows["time"], rows["model.y"])
    rows["inputs.position"] = 0.9 * ahead + np.random.default_rng(1).normal(0, 5e-5, len(rows))

    report = judge(derive("tuned", "noisy", rows))
    near(report["delay"], 0.0314, absolute=2e-5)
    near(report["amplitude_ratio"], 0.9, absolute=0.002)


def test_tracking_and_energy_errors_are_numpys():
    rows = simulated("ring", "pendulum.yaml", 2, {"model.initial.y": 1e-3})
    target = scipy.interpolate.CubicSpline(rows["time"], rows["model.y"])(rows["time"] + 0.0005)
    target, position, force = (values[1:-2] for values in
                               (target, rows["inputs.position"], rows["inputs.force"]))
    work = np.sum((force[1:] + force[:-1]) / 2 * np.diff(position - target))

    report = judge("ring")
    near(report["tracking_error"], error(position, target), relative=1e-5)
    near(report["energy_error"], work, relative=1e-4)
    assert work < 0, "a delay on a mass acts as damping"


def test_decimated_rows_gaps_and_few_signals_keep_the_verdict():
    rows = lab("plain", UNCOMPENSATED)
    whole = judge("plain")

    lab("thin", {**UNCOMPENSATED, "log.decimation": 7})
    thin = judge("thin")
    for key in "reference_error", "tracking_error", "delay":
        near(thin[key], whole[key], relative=0.003)

    kept = np.r_[0:13000, 13500:len(rows)]
    holed = rows[kept]
    holed["flags"][13000] |= 128
    gap = {"tick": 13000, "event": "gap", "dropped": 500}
    report = judge(derive("plain", "holed", holed, [gap]))
    near(report["reference_error"],
         error(holed["model.y"], lab("ideal", {}, "--reference")["model.y"][kept]), relative=1e-9)
    assert (report["counts"]["gaps"], report["counts"]["dropped"]) == (1, 500)

    simulated("few", "pendulum-lab.yaml", 2, {"log.signals": "model.v"})
    report = judge("few")
    assert report["tracking_error"] is None and "model.y" in report["links"][0]["reason"]
    assert report["reference"]["signal"] == "model.v"


def test_the_reference_takes_the_fade_with_or_without_an_event_for_the_clock():
    simulated("faded", "pendulum-lab.yaml", 3, {"excitation.chirp.from": 5, "log.decimation": 5,
                                                "daq.enable_delay": 0.103}, "--fade")
    stated = judge("faded")["reference_error"]
    assert stated < 0.02

    path = pathlib.Path(derive("faded", "older"), "events.jsonl")
    path.write_text("".join(line for line in path.open() if '"begin"' not in line))
    assert judge("older")["reference_error"] == stated


def test_without_a_reference_the_report_says_why():
    rows = lab("tuned")[:2000]
    shifted = rows.copy()
    shifted["excitation.chirp"] = np.roll(rows["excitation.chirp"], 2)
    opened = {"tick": 0, "event": "set",
              "changes": [{"name": "transfer.links.pivot.gain", "value": 0.5, "unit": ""}]}
    simulated("still", "pendulum.yaml", 0.1, {})

    for run, reason in ((derive("tuned", "late", rows[500:]), "began after the test"),
                        (derive("tuned", "shifted", shifted), "excitation.chirp"),
                        (derive("tuned", "half", rows, [opened]), "0.5 times"),
                        (derive("tuned", "future", rows, configuration={"format": "99"}), "format"),
                        ("still", "at rest")):
        report = judge(run)
        assert report["reference_error"] is None and report["grade"] != "good", report["verdict"]
        assert reason in report["verdict"], report["verdict"]


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.pictures = set(), "", []
        self.feed(pathlib.Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        for name, value in attributes:
            assert name != "href" and not name.startswith("on")
            if name == "src":
                assert value.startswith("data:image/svg+xml;base64,")
                self.pictures.append(ElementTree.fromstring(base64.b64decode(value.split(",")[1])))

    def handle_data(self, data):
        self.text += data


def test_a_page_is_whole_by_itself_and_texts_stay_text():
    name = derive(SAMPLE, HOSTILE.replace("/", "|"), None,
                  [{"tick": 2500, "event": "mark", "by": HOSTILE, "text": HOSTILE}],
                  file=HOSTILE, card=HOSTILE, bench=None)
    report = dsctl("report", name)
    page = Page(report["path"])

    assert report["grade"] == "bad" and "trips.swing" in report["verdict"]
    assert "script" not in page.tags and page.text.count(HOSTILE) >= 5
    assert page.text.index(report["verdict"]) < page.text.index("Histories")
    assert len(page.pictures) == 7 and "feedback.kappa1: 0 → 0.4" in page.text
    assert HOSTILE in "".join(page.pictures[0].itertext())


def test_a_chirp_that_nears_the_resonance_is_no_instability():
    lab("tuned")
    report = judge("tuned", "--to", 14)

    assert report["grade"] == "good"
    assert any("growing at the end, as the reference" in f["text"] for f in report["findings"])


def test_a_run_whose_delay_is_varied_has_a_lag_only_in_its_parts():
    pathlib.Path("delays.yaml").write_text(
        "steps: [record: r, wait: 1, set: {added_delay: 60 ms}, wait: 3]")
    dsctl("run", "delays.yaml", physics.CONF / "pendulum-lab.yaml", "--out", "delays", "--force",
          "--set", "excitation.chirp.from=5Hz")
    whole = judge("delays/r")

    assert whole["delay"] is None and "identify" not in json.dumps(whole["findings"])
    near(judge("delays/r", "--from", 3)["delay"], 0.06, absolute=1e-3)


def test_every_kind_of_run_has_a_report():
    simulated("numerical", "arm.yaml", 2, {"model.initial.x1": 0.1})
    simulated("growing", "arm.yaml", 60,
              {"model.initial.x1": 1e-6, "kappa1": 0.7, "log.decimation": 50})
    simulated("control", "arm-control.yaml", 1, {"excitation.kick.start": 0.1})
    rows = lab("tuned")

    for run, kind, grade in (("numerical", "numerical", "good"),
                             ("growing", "numerical", "doubtful"),
                             ("control", "control", "good"),
                             (derive("tuned", "empty", rows[:0]), "hybrid", "unknown"),
                             (derive("tuned", "single", rows[:1]), "hybrid", "unknown")):
        report = dsctl("report", run)
        assert (report["kind"], report["grade"]) == (kind, grade), report["verdict"]
        assert report["tracking_error"] is report["delay"] is report["reference_error"] is None
        assert report["warnings"] == [] and "nan" not in Page(report["path"]).text.split()

    bare = dsctl("report", "numerical", env={**os.environ, "PATH": "/nonexistent"})
    assert "gnuplot" in bare["warnings"][0] and bare["verdict"] in Page(bare["path"]).text


def test_spectra_are_scipys():
    rows = lab("plain", UNCOMPENSATED)[2000:20001]
    x, y = rows["model.y"], rows["inputs.force"]
    result = dsctl("spectrum", "plain", "--input", "model.y", "--signals", "inputs.force",
                   "--from", 2, "--to", 20, "--segment", 1.5, "--csv", "spectrum.csv")
    force = result["signals"][1]

    frequencies, power = scipy.signal.welch(y, 1000, nperseg=1500)
    response = (scipy.signal.csd(x, y, 1000, nperseg=1500)[1]
                / scipy.signal.welch(x, 1000, nperseg=1500)[1])
    np.testing.assert_allclose(result["frequencies"], frequencies, rtol=1e-12)
    np.testing.assert_allclose(force["power"], power, rtol=1e-6)
    np.testing.assert_allclose(force["gain"] * np.exp(1j * np.array(force["phase"])), response,
                               rtol=1e-6)
    np.testing.assert_allclose(force["coherence"],
                               scipy.signal.coherence(x, y, 1000, nperseg=1500)[1], rtol=1e-6)
    assert (force["power_unit"], force["gain_unit"]) == ("N^2/Hz", "N/m")

    table = list(csv.DictReader(open("spectrum.csv")))
    assert [float(row["inputs.force gain (N/m)"]) for row in table] == force["gain"]


def test_the_phase_of_a_mass_is_drawn_without_jumps():
    lab("tuned")
    force = dsctl("spectrum", "tuned", "--input", "model.y", "--signals", "inputs.force", "--band",
                  "2:8Hz", "--plot", "mass.svg")["signals"][-1]
    texts = {text.strip() for text in ElementTree.parse("mass.svg").getroot().itertext()}

    assert min(force["phase"]) < -3 and max(force["phase"]) > 3
    assert texts & {"180", "−180"} and "−100" not in texts


def read_back(path, form, name):
    if form == "csv":
        header, *rows = csv.reader(open(path, encoding="utf-8", newline=""))
        place = [title.split(" (")[0] for title in header].index(name)
        return [(int if name in ("tick", "flags") else float)(row[place]) for row in rows]
    if form == "mat":
        return scipy.io.loadmat(path)[name.replace(".", "_")].ravel()
    with h5py.File(path) as file:
        return file[name if form == "hdf5" else name.replace(".", "_")][()].ravel()


def test_exports_hold_every_bit():
    rows = np.load(SAMPLE / "samples.npy")
    rows["model.y"][:7] = np.nan, np.inf, -np.inf, -0.0, 5e-324, 1.7976931348623157e308, 0.1
    derive(SAMPLE, "odd", rows)
    chosen = ["--signals", "model.y,inputs.force", "--from", 0.02, "--to", "1 s"]

    for form, extension in FORMATS.items():
        for options, expected in ([], rows), (chosen, rows[["tick", "time", "model.y"]][2:101]):
            dsctl("export", "odd", "--format", form, "--force", *options)
            for name in expected.dtype.names if form != "csv" or options else ("flags", "model.y"):
                values = np.array(read_back(f"odd.{extension}", form, name), expected[name].dtype)
                assert values.tobytes() == expected[name].tobytes(), (form, name)


def test_exports_of_many_blocks_and_of_none():
    rows = lab("tuned")
    derive("tuned", "nothing", rows[:0])

    for form in "hdf5", "mat", "mat73":
        path = dsctl("export", "tuned", "--format", form, "--force")["path"]
        for name in "tick", "flags", "outputs.drive":
            assert np.array_equal(read_back(path, form, name), rows[name]), (form, name)
    for form in FORMATS:
        path = dsctl("export", "nothing", "--format", form, "--force")["path"]
        assert form == "mat73" or len(read_back(path, form, "model.y")) == 0


def test_exports_hold_units_settings_and_events_as_text():
    marks = ["=1+1", " @SUM(A1)", '-2,"x"\nκ', HOSTILE]
    derive(SAMPLE, "marked", None, [{"tick": 2100 + 100 * i, "event": "mark", "text": text}
                                    for i, text in enumerate(marks)])
    for extension in "csv", "h5", "mat":
        dsctl("export", "marked", "--events", "--out", f"marked.{extension}")

    table = list(csv.DictReader(open("marked.csv", encoding="utf-8", newline="")))
    assert [row["events"] for row in table if row["events"]][1:5] == [
        "'=1+1", "' @SUM(A1)", "'-2,\"x\"\nκ", HOSTILE]
    assert "model.a (m/s2)" in table[0]

    with h5py.File("marked.h5") as file:
        assert file["model.a"].attrs["units"] == "m/s2"
        assert file["settings"].attrs["model.K"] == 6250
        assert [label.decode() for label in file["events"]["label"][2:6]] == marks
        assert json.loads(file.attrs["run_json"])["decimation"] == 20

    file = scipy.io.loadmat("marked.mat", simplify_cells=True)
    assert (file["units"]["model_a"], file["names"]["model_a"]) == ("m/s2", "model.a")
    assert file["settings"]["model_K"] == 6250 and file["rate"] == 2000
    assert [event["label"] for event in file["events"][2:6]] == marks


def limit(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


def test_a_failed_export_leaves_the_old_file_and_nothing_else():
    lab("tuned")
    os.mkdir("out")
    old = pathlib.Path("out/old")
    old.write_text("old")

    done = attempt("export", "tuned", "--format", "csv", "--out", old)
    assert done.returncode == 1 and "--force" in done.stderr
    for form in FORMATS:
        for size in 100, 500000:
            done = attempt("export", "tuned", "--format", form, "--out", old, "--force",
                           preexec_fn=limit(resource.RLIMIT_FSIZE, size),
                           env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
            assert done.returncode == 1, (form, done)
            assert done.stderr == f"dsctl: cannot write {old}: File too large\n", (form, done)
    assert os.listdir("out") == ["old"] and old.read_text() == "old"


def long_run():
    """100 MB, most of it at rest."""
    if not os.path.exists("long"):
        start = lab("tuned")[:3000]
        rows = np.zeros(10 ** 8 // start.itemsize, start.dtype)
        rows[:len(start)] = start
        rows["tick"] = np.arange(len(rows))
        derive("tuned", "long", rows)
    return "long"


def test_an_interrupted_export_leaves_nothing():
    os.mkdir("cut")
    with subprocess.Popen([physics.DSCTL, "export", long_run(), "--out", "cut/long.csv"],
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as job:
        while not os.listdir("cut") and job.poll() is None:
            os.sched_yield()
        job.send_signal(signal.SIGINT)
    assert job.returncode == -signal.SIGINT and os.listdir("cut") == []


def test_a_run_may_be_larger_than_memory():
    capped = {} if SANITIZED else {"preexec_fn": limit(resource.RLIMIT_DATA, 48 << 20)}
    run = long_run()
    rows = len(np.load(f"{run}/samples.npy", mmap_mode="r"))

    assert dsctl("report", run, "--no-page", **capped)["rows"] == rows
    spectrum = dsctl("spectrum", run, "--band", "1:2", "--segment", 10, **capped)
    assert spectrum["segments"] == rows // 5000 - 1
    export = dsctl("export", run, "--signals", "model.y", "--out", "long.mat", **capped)
    assert export["rows"] == len(read_back("long.mat", "mat", "model.y")) == rows
    assert not dsctl("diff", run, "tuned", **capped)["identical"]


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    os.environ["DYNSUB_SOCKET"] = f"{scratch}/socket"
    physics.run(globals())
