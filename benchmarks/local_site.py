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


@dataclass(frozen=True)
class Site:
    port: int

    def url(self, path: str, run: str = "") -> str:
        return f"http://127.0.0.1:{self.port}{path}{'&' if '?' in path else '?'}run={run}"

    def request(self, method: str, path: str, run: str = "", body: str | None = None) -> bytes:
        data = None if body is None else body.encode()
        with WEB.open(urllib.request.Request(self.url(path, run), data, method=method), timeout=60) as response:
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
