"""scaling.py FILE: what report and export take for a run, and for one ten times as long."""
import os
import statistics
import subprocess
import sys
import tempfile

import stage

SECONDS = 40, 400, 4000
ROUNDS = 3
SAME_MEMORY = 1.1


def cost(*arguments):
    """The processor time, and the peak memory in MB of the largest process, gnuplot included."""
    process = subprocess.Popen(["dsctl", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"dsctl {' '.join(arguments)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def compare(command, extension, lengths):
    rounds = [[cost(command, f"run{seconds}", "--out", f"{turn}-{seconds}.{extension}")
               for seconds in lengths] for turn in range(ROUNDS)]
    (short, small), (long, large) = (map(statistics.median, zip(*side)) for side in zip(*rounds))
    stage.row(f"{command} to .{extension}, 10 times as long", f"{long:.2f} s", f"{short:.2f} s",
              f"{long / short:.1f} times", "at most 11", long <= 11 * short)
    stage.row("  its memory", f"{large:.1f} MB", f"{small:.1f} MB", f"{large / small:.2f} times",
              "the same", large <= SAME_MEMORY * small)


def main(file):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for seconds in SECONDS:
            cost("simulate", file, "--duration", str(seconds), "--out", f"run{seconds}",
                 "--set", "excitation.shake.type=noise", "--set", "excitation.shake.port=y",
                 "--set", "excitation.shake.amplitude=0.1", "--set", "excitation.shake.to=10Hz")

        # A report's spectra grow finer with the run, up to 393,216 rows.
        compare("report", "html", SECONDS[1:])
        for extension in "csv", "h5", "mat":
            compare("export", extension, SECONDS[:2])


main(os.path.abspath(sys.argv[1]))
