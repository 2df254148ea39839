"""panel.py CONF_DIR: the loop's timing with and without an open panel, and the page's frame rate.

The browser runs on this computer and draws without a graphics card, which is the worst case. Each
round has a daemon of its own, and the two kinds of round alternate.
"""
import pathlib
import statistics
import sys

import stage

sys.path.append(str(pathlib.Path(__file__).parent.parent / "panel"))
import desk  # noqa: E402

ROUNDS = 3
SECONDS = 4
ALLOWED = 1.25  # rounds of one kind differ by about as much


def counts(daemon):
    timing = daemon.call("status", histograms=True)["timing"]
    return {key: dict(map(tuple, timing[key]["histogram"])) for key in ("wakeup_ns", "compute_ns")}


def percentile(before, after, fraction):
    added = [(edge, count - before.get(edge, 0)) for edge, count in sorted(after.items())]
    left = fraction * sum(count for _, count in added)
    for edge, count in added:
        left -= count
        if left <= 0:
            return edge
    sys.exit("the loop did not tick")


def measure(daemon):
    """The 99th percentiles of the next seconds alone, in microseconds."""
    daemon.call("start")
    daemon.call("wait", settled=True)
    daemon.call("kick")
    before = counts(daemon)
    daemon.call("wait", duration=SECONDS)
    after = counts(daemon)
    return {key: percentile(before[key], after[key], 0.99) / 1000 for key in before}


def watched(daemon, browser):
    def text(name):
        return browser.find_element("id", name).text

    with desk.Panel(daemon) as panel:
        browser.get(panel.url)
        desk.until(lambda: text("chart-key"), "the chart")
        times = measure(daemon)
        times["frames"] = int(desk.until(lambda: text("frames").strip("—"), "the frame rate"))
        browser.get("about:blank")
    return times


def main():
    file = pathlib.Path(sys.argv[1], "arm-hybrid.yaml")
    alone, shown = [], []
    with desk.open_browser() as browser:
        for _ in range(ROUNDS):
            with desk.Daemon(file) as daemon:
                alone.append(measure(daemon))
            with desk.Daemon(file) as daemon:
                shown.append(watched(daemon, browser))

    for key, what in (("wakeup_ns", "wake-up"), ("compute_ns", "compute")):
        ours, theirs = (statistics.median(it[key] for it in rounds) for rounds in (shown, alone))
        stage.row(f"{what} p99, panel open", f"{ours:.1f} us", f"closed {theirs:.1f} us",
                  f"{ours / theirs:.2f} times", f"at most {ALLOWED}", ours <= ALLOWED * theirs)
    frames = statistics.median(it["frames"] for it in shown)
    stage.row("panel, frames a second", frames, "", "", "at least 30", frames >= 30)


main()
