"""The live page: a read-only server for one study, on this machine alone."""

import json
import threading
import time
import uuid
import zlib
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

from markupsafe import Markup

from feasarm.errors import FeasarmError, InputError
from feasarm.messages import answers
from feasarm.report import html
from feasarm.study.watched import Watched

_HOST = "127.0.0.1"
_FIRST_PORT, _PORTS = 20_000, 10_000  # below those that systems hand out by themselves
_REST = 4  # after drawing, wait so many times as long, and leave the processor to the study
_STALE = 10  # seconds after which the ages of pending trials are drawn again
_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Allow": "GET, HEAD",
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; "
        "img-src data:; connect-src 'self'; frame-ancestors 'none'"
    ),
}


class _View:
    """The page's content, drawn once for all who watch."""

    def __init__(self, path: Path) -> None:
        self._watched, self._lock = Watched(path), threading.Lock()
        self._seen, self._next, self._stale = ("", ""), 0.0, float("inf")
        self._drawn = {"version": "", "title": "feasarm", "content": ""}

    def current(self) -> dict[str, str]:
        with self._lock:
            try:
                version, now = self._watched.version(), time.monotonic()
                seen = (version, self._watched.state())
                has_rested = now >= self._next or seen[1] != "measuring"
                if (seen != self._seen or now > self._stale) and has_rested:
                    # The first drawing loads the libraries, and says nothing of the next.
                    rest = _REST if self._drawn["version"] else 0
                    self._seen = (version, self._draw())
                    self._next = now + (1 + rest) * (time.monotonic() - now)
            except FeasarmError as error:
                return self._drawn | {"trouble": f"{error} This is the last that could be shown."}
            return self._drawn | {"trouble": ""}

    def _draw(self) -> str:
        """Returns the state that it shows."""
        sight = self._watched.look()
        content = html.body(sight.findings, html.activity(sight.activity))
        title = answers.title(sight.findings)
        self._drawn = {"version": uuid.uuid4().hex, "title": title, "content": content}
        self._stale = time.monotonic() + _STALE if sight.activity.pending else float("inf")
        return sight.activity.state


class Server(ThreadingHTTPServer):
    """With no port, a study tries the same one each time, so that a page left open recovers."""

    def __init__(self, path: Path, port: int | None) -> None:
        self.view = _View(path)
        usual = _FIRST_PORT + zlib.crc32(bytes(path.expanduser().resolve())) % _PORTS
        for each in (usual, 0) if port is None else (port,):
            try:
                super().__init__((_HOST, each), _Handler)
                break
            except OSError as error:
                if port is not None or not each:
                    raise InputError(
                        f"Cannot listen on port {each}: {error.strerror}. Choose another, or "
                        "--port 0."
                    ) from None
        self.address = f"http://{_HOST}:{self.server_port}/"


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30

    def parse_request(self) -> bool:
        """Another site could reach this port under a name of its own, so that is checked."""
        if not super().parse_request():
            return False
        port = self.server.server_port
        own = [f"{name}:{port}".removesuffix(":80") for name in (_HOST, "localhost")]
        if self.headers.get("Host", "").lower() not in own:
            self._send(HTTPStatus.FORBIDDEN, f"Open {self.server.address}")
        elif self.command not in ("GET", "HEAD"):
            self._send(HTTPStatus.METHOD_NOT_ALLOWED, "This page only reads.")
        else:
            return True
        return False

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        if path == "/":
            view = self.server.view.current()
            page = html.frame(view["title"], Markup(view["content"]), live=True)
            self._send(HTTPStatus.OK, page, "text/html")
        elif path == "/live":
            view = self.server.view.current()
            if parse_qs(query).get("shown") == [view["version"]]:
                view["content"] = ""
            self._send(HTTPStatus.OK, json.dumps(view), "application/json")
        else:
            self._send(HTTPStatus.NOT_FOUND, "There is only one page here.")

    def do_HEAD(self) -> None:
        self.do_GET()

    def _send(self, status: HTTPStatus, text: str, kind: str = "text/plain") -> None:
        data = text.encode(errors="replace")
        own = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(data))}
        with suppress(ConnectionError):  # the reader has closed the tab
            self.send_response(status)
            for name, value in (_HEADERS | own).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else data)

    def log_message(self, format: str, *args: Any) -> None:
        """A request every second is not worth a line."""
