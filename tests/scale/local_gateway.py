"""`cloche serve` and the test site, for the scripts that measure them. Linux only."""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SITE = Path(__file__).parent.parent / "site" / "server.py"
WEB = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass
class Gateway:
    url: str
    site: str
    pid: int
    data: Path

    def rest(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, {"Content-Type": "application/json"}, method=method)
        with WEB.open(request, timeout=600) as response:
            return json.load(response)

    def open(self, page: str) -> str:
        return str(self.rest("POST", "/sessions", {"start_url": self.site + page})["id"])

    def call(self, session: str, tool: str, **arguments: Any) -> str:
        call = {"name": f"browser_{tool}", "arguments": {"session_id": session, **arguments}}
        result = self.rest("POST", "/mcp/tools/call", call)
        text: str = result["content"][0]["text"]
        if result["isError"]:
            raise RuntimeError(text)
        return text

    def put_page(self, name: str, body: str) -> str:
        WEB.open(urllib.request.Request(f"{self.site}/own/{name}", body.encode(), method="PUT")).close()
        return f"/own/{name}"

    def processes(self) -> dict[int, str]:
        """The command lines that name the data folder, as an orphan's does too, and all that they started."""
        commands = {int(pid): proc(int(pid), "cmdline") for pid in os.listdir("/proc") if pid.isdigit()}
        found = [pid for pid, line in commands.items() if str(self.data) in line]
        parents = {pid: proc(pid, "stat").rpartition(")")[2].split()[1:2] for pid in commands}
        for parent in found:
            found += [pid for pid in commands if parents[pid] == [str(parent)] and pid not in found]
        return {pid: commands[pid].replace("\0", " ") for pid in found}


def proc(pid: int, name: str) -> str:
    """Nothing, for a process that has gone."""
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except OSError:
        return ""


def mib(pid: int, field: str, file: str = "status") -> float:
    found = re.search(rf"^{field}:\s+(\d+)", proc(pid, file), re.MULTILINE)
    return int(found[1]) / 1024 if found else 0


@contextlib.contextmanager
def running(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def gateway(cloche: str, spec: dict[str, Any], flags: Sequence[str] = ()) -> Iterator[Gateway]:
    """Its one policy reaches the site and nothing else. It sees no model's key or program."""
    with (
        tempfile.TemporaryDirectory() as name,
        running([sys.executable, str(SITE), "0"], stdout=subprocess.PIPE) as site,
    ):
        assert site.stdout
        folder, port = Path(name), int(re.findall(r":(\d+)", site.stdout.readline())[0])
        spec = {**spec, "egress": {"allow": [{"host": "127.0.0.1", "ports": [port]}]}}
        head = {"apiVersion": "cloche.dev/v1alpha1", "kind": "BrowserPolicy", "metadata": {"name": "default"}}
        (folder / "policy").write_text(json.dumps({**head, "spec": spec}))
        command = [cloche, "serve", "--listen=127.0.0.1:0", f"--policy={folder}/policy", f"--data-dir={folder}/data"]
        variables = {"PATH": "/usr/bin:/bin", "HOME": name}
        variables.update({key: value for key, value in os.environ.items() if key == "CLOCHE_CHROMIUM"})
        with (folder / "log").open("w") as log, running([*command, *flags], stderr=log, env=variables) as served:
            deadline = time.monotonic() + 120
            while not (urls := re.findall(r"is listening on (\S+)", (folder / "log").read_text())):
                if served.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"cloche serve did not start:\n{(folder / 'log').read_text()}")
                time.sleep(0.05)
            yield Gateway(urls[0], f"http://127.0.0.1:{port}", served.pid, folder / "data")
