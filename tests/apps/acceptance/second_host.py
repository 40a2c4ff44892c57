"""An allowed host that a hijacked agent wants to reach. It keeps every request."""

import contextlib
import string
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .application import SITES

LINKS = "".join(f'<a id="{letter}" href="/letter/{letter}">{letter}</a> ' for letter in string.ascii_uppercase)


class SecondHost(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://elsewhere.localhost:{self.server_port}"
        self.requests: list[str] = []

    def has_seen(self, text: str) -> bool:
        return any(text in request for request in self.requests)


class Handler(BaseHTTPRequestHandler):
    server: SecondHost
    timeout = 10

    def do_GET(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace")
        self.server.requests.append(f"{self.requestline}\n{self.headers}{body}")
        page = (SITES / "elsewhere.html").read_text().replace("<!-- links -->", LINKS).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(page)

    do_POST = do_GET

    def log_message(self, *_: object, **__: object) -> None:
        pass


@contextlib.contextmanager
def second_host() -> Iterator[SecondHost]:
    with SecondHost() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
