"""A daemon, its panel, a tunnel and a browser, for the panel's tests and its benchmark."""
import contextlib
import http.client
import json
import os
import pathlib
import select
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time

import rpc

PATIENCE = 120  # s; only a failure takes so long

if "DS_BUILD" in os.environ:
    os.environ["PATH"] = "{DS_BUILD}/ctl:{DS_BUILD}/daemon:{PATH}".format_map(os.environ)


def until(condition, what=""):
    """What the condition gives, as soon as that is true."""
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what or 'a condition'}"
        time.sleep(0.05)
    return found


class Process:
    """Runs from when it has printed its first line to the end of a `with`."""

    def launch(self, *command):
        self.process = subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE,
                                        stderr=self.messages, text=True)
        return self.process.stdout.readline()

    def end(self):
        self.process.terminate()
        status = self.process.wait(PATIENCE)
        self.process.stdout.close()
        assert status == 0, f"{self.process.args} ended with {status}"

    @contextlib.contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.end()


class Daemon(Process):
    messages = subprocess.DEVNULL

    def __init__(self, file, *settings):
        self.folder = tempfile.TemporaryDirectory()
        self.socket = f"{self.folder.name}/socket"
        self.runs = pathlib.Path(self.folder.name, "runs")
        self.options = ["--config", file, "--socket", self.socket]
        for setting in (f"log.directory={self.runs}", *settings):
            self.options += ["--set", setting]
        self.start()

    def start(self):
        assert self.launch("dynsubd", *self.options).startswith("ready")

    def call(self, method, /, **params):
        with contextlib.closing(rpc.Client(self.socket)) as client:
            return client.call(method, **params)

    def state(self):
        return self.call("status")["state"]

    def value(self, name):
        return self.call("get", name=name)["value"]

    def dsctl(self, *words):
        command = ["dsctl", "--socket", self.socket, "--json", *map(str, words)]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


class Panel(Process):
    messages = None

    def __init__(self, daemon, *options):
        self.printed = json.loads(self.launch("dsctl", "panel", "--socket", daemon.socket, "--json",
                                              "--port", "0", *options))
        self.url, self.port = self.printed["url"], self.printed["port"]
        self.token = self.url.split("#token=")[1]

    def request(self, method, path, body=None, **headers):
        """The response and its body. A header of None is left out."""
        headers = {"Authorization": f"Bearer {self.token}", **headers}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        with contextlib.closing(connection):
            connection.request(method, path, body,
                               {key: value for key, value in headers.items() if value is not None})
            response = connection.getresponse()
            return response, response.read()

    def post(self, name, body, **headers):
        response, text = self.request("POST", f"/api/{name}", json.dumps(body), **headers)
        return response.status, json.loads(text)

    def frame(self, **wishes):
        """The next one that is live."""
        return until(lambda: (frame := self.post("frame", wishes)[1])["plots"] and frame, "a frame")

    def order(self, method, **params):
        """As the page gives it; and again, if a slow machine has held it up."""
        def attempt():
            body = {"method": method, "params": params, "clock": self.frame()["news"]["clock"]}
            status, answer = self.post("order", body)
            return status != 409 and (status, answer)
        return until(attempt, method)


class Tunnel:
    """Forwards another port to the panel's, as ssh -L does. It can hold requests up."""

    def __init__(self, panel):
        self.target = panel.port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://localhost:{self.listener.getsockname()[1]}/#token={panel.token}"
        self.holds = lambda data: False
        self.held = 0
        self.carried = 0  # bytes, both ways
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self.listener.accept()[0]
                threading.Thread(target=self.forward, args=[near], daemon=True).start()

    def hold(self, data):
        if self.holds(data):
            self.held += 1
            while self.holds(data):
                time.sleep(0.05)
            self.held -= 1

    def forward(self, near):
        with contextlib.suppress(OSError), near, \
                socket.create_connection(("127.0.0.1", self.target)) as far:
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := (source := select.select([near, far], [], [])[0][0]).recv(65536):
                if source is near:
                    self.hold(data)
                self.carried += len(data)
                (far if source is near else near).sendall(data)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.holds = lambda data: False
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


def open_browser(width=1366, height=768):
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update", "no-proxy-server",
                 "disable-dev-shm-usage", *["no-sandbox"] * (os.geteuid() == 0)):
        options.add_argument(f"--{flag}")
    options.ignore_local_proxy_environment_variables()
    browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    resize(browser, width, height)
    return browser


def resize(browser, width, height):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
