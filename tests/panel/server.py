"""dsctl panel without a browser: who may do what, and the numbers that a page gets."""
import json
import pathlib
import socket
import subprocess

from desk import Daemon, Panel, until
from physics import CONF, near, run

CHART = {"x": "tau", "x_range": "0.1:0.5", "y": "kappa1", "y_range": "0:0.9"}
TONE = ["excitation.tone.type=sine", "excitation.tone.port=x1", "excitation.tone.amplitude=0.001",
        "excitation.tone.frequency=125Hz"]


def marks():
    events = daemon.call("events")["events"]
    return [event["text"] for event in events if event["event"] == "mark"]


def test_it_listens_on_loopback_only():
    rows = [line.split() for line in pathlib.Path("/proc/net/tcp").read_text().splitlines()[1:]]
    listening = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{panel.port:04X}")]

    assert listening == [f"{socket.htonl(0x7F000001):08X}:{panel.port:04X}"]
    assert panel.printed == {"url": f"http://127.0.0.1:{panel.port}/#token={panel.token}",
                             "port": panel.port, "read_only": False}


def test_a_taken_port_or_a_missing_daemon_is_explained():
    for options, status, words in [
        (["--socket", daemon.socket, "--port", str(panel.port)], 1, "another with --port"),
        (["--socket", daemon.socket, "--port", "65536"], 2, "65535"),
        (["--socket", f"{daemon.socket}-none"], 3, "cannot reach the daemon"),
    ]:
        done = subprocess.run(["dsctl", "panel", *options], capture_output=True, text=True)
        assert done.returncode == status and words in done.stderr, done


def test_every_request_needs_the_whole_token():
    other = panel.token[:-1] + ("0" if panel.token[-1] != "0" else "1")

    assert len(panel.token) == 32
    for name in ("frame", "order", "estop", "chart"):
        for given in (None, "Bearer ", f"Bearer {panel.token[:-1]}", f"Bearer {other}",
                      f"Bearer {panel.token}0", panel.token):
            assert panel.post(name, {}, Authorization=given)[0] == 401, (name, given)
        assert panel.request("GET", f"/api/{name}")[0].status == 404
    assert daemon.state() == "idle"


def test_host_and_origin_must_be_this_computer_at_any_port():
    for host in ("localhost:9", "127.0.0.1:65000", "[::1]:8470", "localhost"):
        assert panel.post("frame", {}, Host=host, Origin=f"http://{host}")[0] == 200, host
    for host in ("rig.example", "localhost.example", "127.0.0.1.example:80", "localhost:80@x", ""):
        assert panel.post("estop", {}, Host=host)[0] == 403, host
        assert panel.request("GET", "/", Host=host)[0].status == 403, host
    for origin in ("http://rig.example", "null", "http://localhost:10", "https://localhost:9", ""):
        assert panel.post("estop", {}, Host="localhost:9", Origin=origin)[0] == 403, origin
    assert daemon.state() == "idle"


def test_it_serves_its_own_files_only_under_a_strict_policy():
    response, page = panel.request("GET", "/", Authorization=None)
    policy = response.getheader("Content-Security-Policy")

    assert response.status == 200 and panel.token.encode() not in page
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    for path in ("/../local.mk", "/%2e%2e/local.mk", "/types.d.ts", "//", "/main.js/"):
        assert panel.request("GET", path)[0].status == 404, path


def test_only_listed_methods_are_passed_on():
    for method in ("load", "save", "remove", "fetch", "claim", "lease", "data.put", "", None):
        assert panel.order(method)[0] == 403, method
    assert "result" in panel.order("mark", text="listed")[1] and "listed" in marks()
    assert "kappa9" in panel.order("set", values={"feedback.kappa9": 1})[1]["error"]["message"]


def test_bad_requests_get_an_error_and_do_no_harm():
    for body, status in (("", 400), ("[]", 400), ("{", 400), (" " * 100000, 413)):
        assert panel.request("POST", "/api/order", body)[0].status == status
    panel.frame(window=-1, traces=[1, None, "model.*", "model.x1"], path="x", spectrum=[])
    panel.frame(window=1e300, traces=["model.x1"] * 99, path=[], epoch=1, **{"from": -2**62})
    assert "colon" in panel.post("chart", {**CHART, "y_range": "1"})[1]["error"]["message"]
    assert "no parameter" in panel.post("chart", {})[1]["error"]["message"]


def test_an_order_that_was_held_up_is_dropped_but_a_stop_is_not():
    clock = panel.frame()["news"]["clock"] - 10
    late = {"method": "mark", "params": {"text": "late"}, "clock": clock}

    assert panel.post("order", late)[0] == 409 and "late" not in marks()
    assert panel.post("order", {"method": "start"})[0] == 409 and daemon.state() == "idle"
    assert "result" in panel.post("order", {"method": "stop", "clock": clock})[1]


def test_nothing_is_left_waiting_for_a_frozen_daemon():
    with daemon.frozen():
        news = until(lambda: (it := panel.post("frame", {})[1]["news"])["problem"] and it)
        order = {"method": "mark", "params": {"text": "frozen"}, "clock": news["clock"]}
        assert panel.post("order", order)[0] == 409
    panel.frame()
    assert "frozen" not in marks()


def test_a_kick_of_two_ticks_survives_and_the_spectrum_has_every_row():
    wishes = {"window": 60, "traces": ["excitation.kick"]}
    daemon.call("start")
    daemon.call("wait", settled=True)

    def peak_after_kick():
        tick = daemon.call("kick", amplitude=0.25, width="2ms")["tick"]
        plots = until(lambda: (it := panel.frame(**wishes)["plots"])["to"] > tick + 3 and it)
        trace = plots["traces"].get("excitation.kick", {"values": []})
        assert len(trace["values"]) <= 5 * ((plots["to"] - plots["from"]) / 60 + 1)
        return max(filter(None, trace["values"]), default=0)

    def steady_spectrum():
        """Past the fade, a segment of 256 rows has the tone on a bin."""
        plots = panel.frame(window=0.6, spectrum="excitation.tone")["plots"]
        spectrum = plots.get("spectrum")
        return plots["from"] > began and spectrum and spectrum["resolution"] < 4 and spectrum

    began = daemon.call("status")["tick"]
    near(until(peak_after_kick), 0.25, relative=1e-6)
    spectrum = until(steady_spectrum)
    density, frequency = max(zip(spectrum["densities"], spectrum["frequencies"]))
    assert frequency == 125
    near(density**2 * 1.5 * 1000 / 256, 0.001**2 / 2, relative=1e-5)


def test_a_frame_holds_only_what_is_new():
    def next_frame():
        first = panel.frame(window=60, traces=["model.x1"])
        had = {"version": first["news"]["version"], "epoch": first["plots"]["epoch"],
               "from": first["plots"]["to"]}
        second = panel.frame(window=60, traces=["model.x1"], **had)
        return had["from"] and second["plots"]["epoch"] == had["epoch"] and (first, second)

    first, second = until(next_frame)
    assert second["plots"]["from"] == first["plots"]["to"]
    assert "catalog" in first["news"] and "catalog" not in second["news"]


def test_the_chart_is_of_the_present_values():
    def boundary():
        points = [point for loop in panel.post("chart", CHART)[1]["stable"] for point in loop]
        return min((it for it in points if it["kind"] == "hopf"), key=lambda it: abs(it["x"] - 0.3))

    daemon.call("set", values={"model.chi": 0.08})
    point = boundary()
    crossings = daemon.dsctl("stability", CONF / "arm.yaml", "--set", "model.chi=0.08", "--set",
                             f"tau={point['x']}", "--over", "kappa1", "--range", "0:0.9")
    near(point["y"], crossings["crossings"][0]["value"], absolute=1e-4)


def test_a_read_only_panel_can_only_make_an_emergency_stop():
    with Panel(daemon, "--read-only") as viewer:
        assert viewer.token != panel.token and viewer.frame()["news"]["read_only"]
        for method in ("set", "start", "stop", "reset", "kick", "mark", "log.start", "log.stop"):
            status, answer = viewer.order(method)
            assert status == 403 and "read-only" in json.dumps(answer), method
        assert daemon.state() == "running"
        assert viewer.post("estop", {})[0] == 200
        until(lambda: daemon.state() == "fault")


with Daemon(CONF / "arm.yaml", "loop.fade_in=50ms", *TONE) as daemon, Panel(daemon) as panel:
    run(globals())
