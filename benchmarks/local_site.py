"""The test site, which says what really happened in a browser."""

import contextlib
import json
import subprocess
import sys
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parent.parent
WEB = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def with_run(path: str, run: str) -> str:
    return f"{path}{'&' if '?' in path else '?'}run={run}"


@dataclass(frozen=True)
class Site:
    port: int
    # Where browsers reach it, if not at its own port.
    https_port: int | None = None

    def _own_url(self, path: str, run: str) -> str:
        return f"http://127.0.0.1:{self.port}{with_run(path, run)}"

    def url(self, path: str, run: str = "") -> str:
        if self.https_port:
            return f"https://localhost:{self.https_port}{with_run(path, run)}"
        return self._own_url(path, run)

    def request(self, method: str, path: str, run: str = "", body: str | None = None) -> bytes:
        data = None if body is None else body.encode()
        with WEB.open(urllib.request.Request(self._own_url(path, run), data, method=method), timeout=60) as response:
            return bytes(response.read())

    def outcomes(self, run: str) -> Any:
        return json.loads(self.request("GET", "/outcomes", run))

    def post(self, path: str, run: str) -> None:
        self.request("POST", path, run, "")

    def put_page(self, name: str, body: str) -> str:
        self.request("PUT", f"/own/{name}", body=body)
        return f"/own/{name}"


@contextlib.contextmanager
def serve() -> Iterator[Site]:
    command = [sys.executable, str(ROOT / "tests/site/server.py"), "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            port = urlsplit(server.stdout.readline().strip()).port
            assert port
            yield Site(port)
        finally:
            server.terminate()
