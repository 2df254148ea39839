"""The page in Chromium, through a tunnel, against the daemon. The scenarios follow each other.

On a slow machine the page may lose its connection at any moment, and dsctl may drop an order that
was held up. So these tests do what a user would: they wait for a button, and give such an order
again.
"""
import os
import pwd
import re

from desk import Daemon, Panel, Tunnel, open_browser, resize, until
from physics import CONF, run

USER = pwd.getpwuid(os.geteuid()).pw_name
MARKUP = "<img src=x onerror=alert(1)>&amp; \"κ\""
NO_MODEL = """
format: 1
daq: {backend: sim}
inputs: {a: {unit: m/s2}}
feedback: {unit: N, sensor1: inputs.a, delay: 10 ms, kappa1: 0.1}
outputs: {force: {unit: N, source: feedback.out, limit: 1 N, safe: {value: 0 N}}}
rig: {sensors: {a: {noise: 0.1}}}
"""


def script(code, *arguments):
    return browser.execute_script(f"const $ = it => document.querySelector(it); {code}", *arguments)


def text(selector):
    return script("const it = $(arguments[0]); return it && !it.closest('[hidden]') ? "
                  "it.textContent : ''", selector)


def shows(selector, words):
    until(lambda: words in text(selector), f"'{words}' in {selector}")


def press(selector):
    until(lambda: script("const it = $(arguments[0]); return it.matches(':enabled') && "
                         "!it.closest('[hidden]') && !it.click()", selector), selector)


def give(selector, effect):
    def has_acted():
        if re.search("held up|Nothing was sent", text("#notice-text")):
            press(selector)
        return effect()

    press(selector)
    until(has_acted, f"the effect of {selector}")


def enter(selector, value):
    script("const it = $(arguments[0]); it.value = arguments[1]; "
           "it.dispatchEvent(new Event('change'))", selector, value)


def propose(name, value, words):
    """Gives the label of the button. Asks again if a slow guard could not tell."""
    def verdict():
        said, label = script("return [$('#verdict').textContent, $('#apply').textContent]")
        return not re.search("Asking|cannot be asked", said) and (said, label)

    def judged():
        script("$('#discard').click()")
        enter(f"[name='{name}']", value)
        said, label = until(verdict, "a verdict")
        return words in said and label

    return until(judged, f"'{words}' from the guard")


def field(name):
    return script("const it = $(`[name='${arguments[0]}']`); return it && it.value", name)


def visit(url, state):
    browser.get("about:blank")
    browser.get(url)
    shows("#state-name", state)


def is_lost(words):
    return words in text("#lost-banner") and script(
        "return document.body.matches('.lost') && $('#start').disabled && $('#parameters').disabled"
        " && [...document.querySelectorAll('.readout b, footer b')].every(it => "
        "it.textContent === '—') && $('#state-name').textContent === 'unknown'")


def test_the_token_is_needed_and_leaves_the_address_bar():
    browser.get(tunnel.url.split("#")[0])
    shows("#lost-banner", "open the whole address")

    visit(tunnel.url, "idle")
    assert panel.token not in browser.current_url
    browser.refresh()
    shows("#state-name", "idle")
    assert text("#file") == "arm.yaml"


def test_start_kick_and_record():
    press("#windows button:nth-child(2)")
    give("#start", lambda: daemon.state() == "running")
    daemon.call("wait", settled=True)
    give("#record", lambda: daemon.call("status")["log"]["active"])
    give("#kick", lambda: "Kick" in text("#events"))
    shows("#record", "End recording")
    give("#record", lambda: "Recorded" in text("#notice-text"))
    assert any('"kick"' in file.read_text() for file in daemon.runs.glob("*/events.jsonl"))


def test_the_plots_and_values_move():
    def picture(selector):
        return script("return $(arguments[0]).toDataURL()", f"{selector} canvas")

    until(lambda: re.search("[1-9]", text(".readout b")), "a reading")
    for selector in (".strip", "#path", "#spectrum"):
        before = picture(selector)
        until(lambda: picture(selector) != before, f"a change in {selector}")
    shows("#spectrum-note", "lowest bin")  # the arm swings once in ten seconds
    shows("#rate", "1 kHz")

    press("#picker-list [value='model.a2']")
    until(lambda: re.search("[1-9]", text(".readout[title='model.a2'] b")), "the added signal")


def test_a_users_text_stays_text():
    enter("#mark-text", MARKUP)
    give("#mark", lambda: f"Mark: {MARKUP}" in text("#events"))
    daemon.call("claim", note=MARKUP)
    shows("#owner-banner", f"Claimed by {USER}: {MARKUP}")
    daemon.call("release")
    assert script("return document.images.length") == 1


def test_the_guard_speaks_before_a_change_is_applied():
    assert propose("feedback.kappa1", "0.9", "unstable above kappa1 = 0.4") == "Apply anyway"
    propose("feedback.delay", "3 kg", "feedback.delay = 3 kg")
    assert script("return $('#apply').disabled")
    assert propose("feedback.kappa1", "0.2", "Guard: stable") == "Apply"
    assert daemon.value("kappa1") == 0

    give("#apply", lambda: daemon.value("kappa1") == 0.2)
    shows("#events", "kappa1: 0 → 0.2")
    until(lambda: not text("#proposal"), "the end of the proposal")


def test_a_change_made_elsewhere_shows_with_its_maker_and_moves_the_point():
    daemon.dsctl("set", "kappa1", "-0.25")
    until(lambda: field("feedback.kappa1") == "-0.25")
    shows("#events", f"kappa1: 0.2 → -0.25 {USER} (pid")
    until(lambda: script("return $('#chart').dataset.point") == "0.1,-0.25", "the point")
    assert "■ stable" in text("#chart-key") and not text("#chart-note")


def test_a_long_number_is_shown_with_its_exponent():
    daemon.dsctl("set", "kappa_nl2", "-1.234567e-12")
    until(lambda: field("feedback.kappa_nl2") == "-1.234567e-12")
    assert script("""return [...document.querySelectorAll('.parameter input')]
        .filter(input => input.value === '-1.234567e-12')
        .map(input => input.clientWidth > 0 && input.scrollWidth <= input.clientWidth)""") == [True]
    daemon.dsctl("set", "kappa_nl2", "0")
    until(lambda: field("feedback.kappa_nl2") == "0")


def test_the_chart_is_marked_until_it_has_caught_up():
    tunnel.holds = lambda data: b"/api/chart" in data
    daemon.dsctl("set", "model.chi", "0.1")
    shows("#chart-note", "Out of date")
    tunnel.holds = lambda data: False
    until(lambda: not text("#chart-note"), "the new chart")


def test_the_gentle_stop_ends_at_rest_and_the_guard_can_refuse():
    press("#stop")
    shows("#state-name", "idle")
    daemon.call("set", values={"guard": "refuse"})
    assert propose("feedback.kappa1", "0.9", "refuses: unstable") == "Override the guard"
    press("#discard")
    assert field("feedback.kappa1") == "-0.25"
    daemon.call("set", values={"guard": "warn"})


def test_the_emergency_stop_passes_a_browser_full_of_requests():
    tunnel.holds = lambda data: b"/api/chart" in data
    script("window.jam = new AbortController(); return import('./api.js').then(api => {"
           "for (let i = 0; i < 12; i++) api.fetchChart({axes: [], ranges: []}, jam.signal)})")
    until(lambda: tunnel.held >= 6, "all the browser's connections")
    browser.find_element("id", "estop").click()
    until(lambda: daemon.state() == "fault", "the emergency stop")

    script("jam.abort()")
    tunnel.holds = lambda data: False
    shows("#fault-banner", "estop")
    give("#reset", lambda: daemon.state() == "idle")


def test_the_emergency_stop_is_in_view_in_any_window():
    for size in ((400, 600), (800, 400), (1366, 768)):
        resize(browser, *size)
        until(lambda: script("return innerWidth") == size[0], "the new size")
        assert script("const {left, top, right, bottom} = $('#estop').getBoundingClientRect();"
                      "return right <= innerWidth && bottom <= innerHeight && $('#estop') === "
                      "document.elementFromPoint((left + right) / 2, (top + bottom) / 2)"), size


def test_every_kind_of_loss_shows_and_heals():
    for process, words in ((daemon, "the daemon does not answer"), (panel, "dsctl panel")):
        with process.frozen():
            until(lambda: is_lost(words), words)
        shows("#state-name", "idle")

    daemon.end()
    until(lambda: is_lost("no daemon is at"), "the daemon's end")
    daemon.start()
    shows("#state-name", "idle")
    until(lambda: field("feedback.kappa1") == "0", "the new daemon's values")


def test_a_stop_in_a_stalled_tunnel_is_not_taken_for_done():
    tunnel.holds = lambda data: True
    until(lambda: is_lost("tunnel"), "the stall")
    browser.find_element("id", "estop").click()
    shows("#estop-banner", "NOT confirmed")

    tunnel.holds = lambda data: False
    shows("#state-name", "fault")
    until(lambda: not text("#estop-banner"), "the confirmation")
    daemon.call("reset")


def test_another_test_brings_its_own_signals_and_parameters():
    daemon.dsctl("load", CONF / "link.yaml")
    shows("#file", "link.yaml")
    until(lambda: re.search(r"\d", text(".readout[title='model.tip'] b")), "the link's tip")
    assert field("excitation.torque.amplitude") and field("model.chi") is None


def test_the_chart_says_so_where_the_file_has_no_model():
    daemon.call("load", file="unknown.yaml", text=NO_MODEL)
    shows("#chart-note", "the file has no model of the hardware")


def test_a_read_only_page_offers_only_the_emergency_stop():
    with Panel(daemon, "--read-only") as viewer:
        visit(viewer.url, "idle")
        assert text("#read-only") and not text("#controls")
        assert script("return $('#parameters').disabled")
        browser.find_element("id", "estop").click()
        shows("#state-name", "fault")
    until(lambda: is_lost("has ended"), "the panel's end")


def test_the_page_broke_no_rule_and_threw_nothing():
    assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []


with Daemon(CONF / "arm.yaml", "loop.fade_in=50ms", "loop.fade_out=50ms") as daemon, \
        Panel(daemon) as panel, Tunnel(panel) as tunnel, open_browser() as browser:
    run(globals())
