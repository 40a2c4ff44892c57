"""Makes a stored sample by using a `cloche` binary as a person would. See docs/storage.md."""

import argparse
import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

KEY = "the-key-of-the-stored-samples-0001"
RETIRED_KEY = "a-key-that-the-samples-no-longer-need"
TOKEN = "the-operator-token-of-the-samples"
PAGE = b"""<title>Sample</title><script>
document.cookie = "visit=sample";
localStorage.cart = sessionStorage.step = "1";
indexedDB.open("shop").onupgradeneeded = ({ target }) =>
  target.result.createObjectStore("items").put({ at: new Date(0) }, "first");
</script>
<button onclick="fetch('/save', {method: 'POST', body: 'note=sample'})">Save</button>"""
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Site(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(PAGE)

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204 if self.path == "/save" else 400)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


class Gateway:
    def __init__(self, url: str) -> None:
        self.url = url

    def ask(self, line: str, body: object = None, status: int = 200) -> Any:
        method, path = line.split()
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {TOKEN}"}
        request = urllib.request.Request(self.url + path, data, headers, method=method)
        try:
            response = DIRECT.open(request, timeout=120)
        except urllib.error.HTTPError as refusal:
            response = refusal
        answer = json.load(response)
        if response.status != status:
            raise SystemExit(f"{line}: {response.status} {answer}")
        return answer


@contextmanager
def serve(cloche: str, site: str, variables: dict[str, str]) -> Iterator[Gateway]:
    command = [cloche, "serve", "--listen", "127.0.0.1:0", "--allow", site]
    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            lines = (line for line in process.stderr if line.startswith("Cloche is listening on"))
            yield Gateway(next(lines).split()[-1])
        finally:
            process.terminate()
            process.communicate()


def browse(gateway: Gateway, site: str) -> str:
    """Fills the first tables, and gives the path of a session that is still open."""
    gateway.ask("POST /proxy-personas", {"name": "east", "server": "http://proxy.test:8080"})
    settings = {"name": "sample", "start_url": f"http://{site}/", "trace": True}
    opened = gateway.ask("POST /sessions", settings | {"viewport": {"width": 320, "height": 240}})
    session = f"/sessions/{opened['id']}"
    held = gateway.ask(f"POST {session}/actions/click", {"selector": "button"}, 409)
    for verb, body in [("approve", {"scope": "always"}), ("execute", {})]:
        gateway.ask(f"POST /approvals/{held['approval']['id']}/{verb}", body)
    gateway.ask(f"POST {session}/screenshot", {})
    gateway.ask(f"POST {session}/auth-profiles", {"profile_name": "shop"})
    gateway.ask(f"POST {session}/storage-state", {"path": "cart"})
    gateway.ask(f"POST {session}/share", {})
    return session


def delegate(gateway: Gateway, session: str) -> None:
    """Leaves a job, which the site refuses in the model's place, and a schedule."""
    task = {"provider": "openai", "goal": "Read the sample"}
    job = gateway.ask(f"POST {session}/agent/jobs/run", task, 202)
    for _ in range(600):
        if gateway.ask(f"GET /agent/jobs/{job['id']}")["status"] not in ["queued", "running"]:
            break
        time.sleep(0.1)
    schedule = {"name": "sample", "schedule": "0 3 1 1 *", "webhook_enabled": True}
    gateway.ask("POST /crons", task | schedule)


def copy_database(store: Path, url: str | None, sample: Path) -> None:
    if url:
        dump = ["pg_dump", "--no-owner", "--no-privileges", "--inserts", url]
        lines = subprocess.check_output(dump, text=True).splitlines(keepends=True)
        # Older releases of psql do not know pg_dump's \restrict.
        plain = (line for line in lines if not line.startswith(("\\", "--", "\n")))
        (sample / "postgres.sql").write_text("".join(plain))
    else:
        with closing(sqlite3.connect(store / "cloche.db")) as database:
            database.execute("PRAGMA page_size = 512")
            database.execute("VACUUM INTO ?", [str(sample / "cloche.db")])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cloche", help="the binary")
    parser.add_argument("sample", type=Path, help="the folder to make")
    parser.add_argument("--database-url", help="an empty PostgreSQL database")
    args = parser.parse_args()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Site)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    site = f"127.0.0.1:{server.server_port}"
    with tempfile.TemporaryDirectory() as data:
        variables = {
            "PATH": os.environ["PATH"],
            "HOME": os.environ["HOME"],
            "CLOCHE_DATA_DIR": data,
            "CLOCHE_ENCRYPTION_KEY": RETIRED_KEY,
            "CLOCHE_OPERATOR_TOKEN": TOKEN,
            "OPENAI_API_KEY": "none",
            "OPENAI_BASE_URL": f"http://{site}/v1",
        } | ({"CLOCHE_DATABASE_URL": args.database_url} if args.database_url else {})
        with serve(args.cloche, site, variables) as gateway:
            session = browse(gateway, site)
            delegate(gateway, session)
            gateway.ask(f"DELETE {session}")
        both = variables | {"CLOCHE_ENCRYPTION_KEY": f"{KEY},{RETIRED_KEY}"}
        subprocess.run([args.cloche, "keys", "rotate"], env=both, check=True)
        shutil.copytree(Path(data, "store/artifacts"), args.sample / "artifacts")
        copy_database(Path(data, "store"), args.database_url, args.sample)


if __name__ == "__main__":
    main()
