"""A site that logs every TCP connection, so that a test can prove that none came.

It listens on ports 8080 and 8081, and also serves the pages that only the cluster suite needs.
"""

import html
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

# The last two are unassigned, so they show what a missing glyph looks like.
GLYPHS = "日本あ한🙂🎉\U0002fffd\U0003fffd"


def page(path: str, query: dict[str, str]) -> str:
    if path == "/embed":
        target = html.escape(query["url"])
        return f'<img src="{target}"><iframe src="{target}"></iframe><script src="{target}"></script>'
    if path == "/glyphs":
        box = "font-size:64px;width:100px;height:100px;line-height:100px"
        return "".join(
            f'<div id="g{n}" style="{box}">{g}</div>' for n, g in enumerate(GLYPHS)
        )
    if path == "/heavy":
        # Each layer is shared between Chromium's processes: 16 MB apiece, 128 MB in all.
        layer = '<canvas width="2000" height="2000" style="position:fixed;opacity:.5"></canvas>'
        paint = "c => c.getContext('2d').fillRect(0, 0, 2000, 2000)"
        return f"{layer * 8}<script>document.querySelectorAll('canvas').forEach({paint})</script>"
    return '<h1 style="font:48px sans-serif">Quarterly harvest report</h1>'


class Handler(BaseHTTPRequestHandler):
    def setup(self) -> None:
        print("connection from", self.client_address[0], flush=True)
        super().setup()

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        body = f"<!doctype html><title>Witness</title>{page(url.path, dict(parse_qsl(url.query)))}"
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(body.encode())


if __name__ == "__main__":
    for port in (8080, 8081):
        threading.Thread(
            target=ThreadingHTTPServer(("", port), Handler).serve_forever
        ).start()
    print("listening", flush=True)
