"""A client of dynsubd's socket, on the standard library. Copy it beside your own scripts."""

import collections
import contextlib
import json
import os
import select
import socket
import sys
import time
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

LEASE = 5.0  # s: the daemon stops the test if the script hangs for this long
PATIENCE = 60.0  # s: of silence from the daemon


class Refused(Exception):
    """The daemon did not do what was asked, and says why."""


def socket_path() -> str:
    """Where dsctl looks: DYNSUB_SOCKET, else your own daemon's, else the service's."""
    folder = os.environ.get("XDG_RUNTIME_DIR") or f"/tmp/dynsub-{os.getuid()}"
    own = f"{folder}/dynsub.sock"
    is_own = os.path.exists(own) and os.lstat(folder).st_uid == os.getuid()
    return os.environ.get("DYNSUB_SOCKET") or (own if is_own else "/run/dynsub/dynsub.sock")


class Client:
    def __init__(self, path: str) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(path)
        self.unread = b""
        self.last_id = 0
        self.notifications: collections.deque[Json] = collections.deque()
        self.renew_at: float | None = None
        self.call("alerts")

    def call(self, method: str, /, **params: Any) -> Json:
        """Gives the method's result. Quantities are SI numbers, or strings such as "18 ms"."""
        self.last_id += 1
        self._send(id=self.last_id, method=method, params=params)
        while "id" not in (message := self._receive()):
            self.notifications.append(message)
        if "error" in message:
            raise Refused(message["error"]["message"])

        result: Json = message["result"]
        return result

    def rows(self) -> Iterator[list[Any]]:
        """After `stream`: tick, time, flags and the signals, which are None where not finite."""
        while True:
            message = self.notifications.popleft() if self.notifications else self._receive()
            if message["method"] == "rows":
                yield from message["params"]["rows"]
            elif message["method"] == "stream.end":
                if (reason := message["params"]["reason"]) != "count":
                    raise Refused(f"the stream was ended by a {reason}")
                return

    @contextlib.contextmanager
    def lease(self, label: str) -> Iterator[None]:
        """Keeps others from changing the rig, and keeps it safe.

        If the block ends early, by an error, Ctrl-C, a kill or a hang, the daemon itself stops the
        test, closes the run and puts the settings back. Only `call` and `rows` renew the lease, so
        wait with the method `wait`, not with time.sleep.
        """
        self.call("lease", label=label, timeout=LEASE, restore=self.call("save")["text"])
        self.renew_at = time.monotonic()
        try:
            yield
        except BaseException:
            self.socket.close()
            raise
        self.renew_at = None
        self.call("lease.end")

    def _send(self, **message: Any) -> None:
        self.socket.sendall(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def _read_line(self) -> bytes:
        deadline = time.monotonic() + PATIENCE
        while True:
            if self.renew_at is not None and time.monotonic() >= self.renew_at:
                self.renew_at = time.monotonic() + LEASE / 10
                self._send(method="lease")  # without an id it gets no answer
            if b"\n" in self.unread:
                line, self.unread = self.unread.split(b"\n", 1)
                return line

            if select.select([self.socket], [], [], LEASE / 10)[0]:
                if not (data := self.socket.recv(65536)):
                    raise ConnectionError("the daemon closed the connection")
                self.unread += data
            elif time.monotonic() > deadline:
                raise TimeoutError(f"the daemon has been silent for {PATIENCE:g} s")

    def _receive(self) -> Json:
        """The next message. An alert may come at any time, and is for the user."""
        while True:
            message: Json = json.loads(self._read_line())
            if message.get("method") != "alert":
                return message
            print("warning:", message["params"]["text"], file=sys.stderr)
