"""Starts the packages as a user would: from files, with an empty home and no registry. Argument: BINARY"""

import contextlib
import json
import os
import platform
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from local_site import ROOT, Site, serve

DEADLINE = 180
SERVE = ("serve", "--listen=127.0.0.1:0", "--warm-browsers=0")
LISTENING = r"is listening on http://127.0.0.1:(\d+)\n"
NOBODY = 65534
AS_ROOT = os.geteuid() == 0
USER: dict[str, Any] = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if AS_ROOT else {}


def wait_for(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)


@dataclass
class Running:
    process: "subprocess.Popen[bytes]"
    stdout: Path
    stderr: Path

    def send(self, **message: Any) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def read(self, stream: Path, pattern: str) -> re.Match[str]:
        wait_for(pattern, lambda: re.search(pattern, stream.read_text()) or self.process.poll() is not None)
        found = re.search(pattern, stream.read_text())
        assert found, f"it ended with {self.process.returncode}"
        return found

    def request(self, number: int, method: str, **params: Any) -> Any:
        self.send(id=number, method=method, params=params)
        return json.loads(self.read(self.stdout, rf'.*"id":{number}\b.*\n')[0])["result"]

    def descendants(self) -> list[tuple[int, str]]:
        """The user id and the command line of each."""
        table = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,uid=,args="], text=True, timeout=DEADLINE)
        rows = [line.split(maxsplit=3) for line in table.splitlines()]
        found = [row for row in rows if int(row[0]) == self.process.pid]
        for parent in found:
            found += [row for row in rows if row[1] == parent[0]]
        return [(int(uid), command) for _, _, uid, command in found]


@dataclass
class Launcher:
    command: list[str]
    home: Path
    path: str

    @contextlib.contextmanager
    def start(self, *arguments: str, **variables: str) -> Iterator[Running]:
        variables.update(HOME=str(self.home), PATH=self.path, UV_OFFLINE="1", npm_config_offline="true")
        variables.update({name: value for name, value in os.environ.items() if name == "CLOCHE_CHROMIUM"})
        # A copied Node would look for this in its first place, which this user may not read.
        variables["OPENSSL_CONF"] = os.devnull
        stdout, stderr = self.home / "stdout", self.home / "stderr"
        with stdout.open("w") as out, stderr.open("w") as err:
            process = subprocess.Popen(
                [*self.command, *arguments],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=err,
                cwd=self.home,
                env=variables,
                start_new_session=True,
                **USER,
            )
        try:
            yield Running(process, stdout, stderr)
        except BaseException:
            print(stdout.read_text(), stderr.read_text(), file=sys.stderr)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise


def loads_a_first_page(launcher: Launcher, site: Site) -> float:
    name, started = launcher.command[0], time.monotonic()
    with launcher.start("mcp", f"--allow=127.0.0.1:{site.port}") as cloche:
        client = {"name": "cloche-test", "version": "1"}
        cloche.request(1, "initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        cloche.send(method="notifications/initialized")
        page = site.url(site.put_page(name, f"<p>Started by {name}"))
        result = cloche.request(2, "tools/call", name="browser_navigate", arguments={"url": page})
        seconds = time.monotonic() - started
        assert f"Started by {name}" in result["content"][0]["text"], result

        processes = cloche.descendants()
        assert any("--type=renderer" in command for _, command in processes), processes
        assert all(uid != 0 and "--no-sandbox" not in command for uid, command in processes), processes

        assert cloche.process.stdin
        cloche.process.stdin.close()
        assert cloche.process.wait(DEADLINE) == 0
        assert all(json.loads(line)["jsonrpc"] == "2.0" for line in cloche.stdout.read_text().splitlines())
    return seconds


def passes_the_exit_code_on(launcher: Launcher) -> None:
    with launcher.start("--no-such-flag") as cloche:
        assert cloche.process.wait(DEADLINE) == 2
        assert "Usage: cloche" in cloche.stderr.read_text()


def listens(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(DEADLINE)
        return probe.connect_ex(("127.0.0.1", port)) == 0


def stops_on_ctrl_c(launcher: Launcher) -> None:
    with launcher.start(*SERVE) as cloche:
        port = int(cloche.read(cloche.stderr, LISTENING)[1])
        os.killpg(cloche.process.pid, signal.SIGINT)
        cloche.process.wait(DEADLINE)
        wait_for("the gateway to stop", lambda: not listens(port))


def passes_sigterm_on(launcher: Launcher) -> None:
    # npx signals only the shell that it starts. bash replaces itself with the command, and Debian's sh does not.
    with launcher.start(*SERVE, npm_config_script_shell="bash") as cloche:
        port = int(cloche.read(cloche.stderr, LISTENING)[1])
        cloche.process.terminate()
        assert cloche.process.wait(DEADLINE) == 0
        assert not listens(port)


def reachable_tools(work: Path) -> str:
    """A PATH with uvx and npx. Another user may not be let into the folders where they are."""
    (work / "uv").mkdir()
    for name in ("uv", "uvx"):
        shutil.copy(Path(sys.executable).with_name(name), work / "uv")
    node = Path(shutil.which("node") or sys.exit("node is missing. Run tests/install")).resolve()
    if AS_ROOT and not all(folder.stat().st_mode & 0o001 for folder in node.parents):
        node = shutil.copytree(node.parents[1], work / "node", symlinks=True) / "bin/node"
    return f"{work}/uv:{node.parent}:/usr/bin:/bin"


def main(binary: str) -> None:
    system = "macos" if sys.platform == "darwin" else "linux"
    machine = "amd64" if platform.machine() == "x86_64" else "arm64"
    os.umask(0o022)
    with tempfile.TemporaryDirectory() as temporary, serve() as site:
        work = Path(temporary)
        work.chmod(0o755)
        print("Building the wheel and the npm package", flush=True)
        build = [sys.executable, str(ROOT / "packaging/build"), binary, f"{system}-{machine}", temporary]
        wheel, package = subprocess.check_output(build, text=True, timeout=1800).splitlines()
        path = reachable_tools(work)
        for command in (["uvx", "--from", wheel, "cloche"], ["npx", "--yes", "--package", package, "cloche"]):
            launcher = Launcher(command, work / f"{command[0]}-home", path)
            launcher.home.mkdir()
            if AS_ROOT:
                os.chown(launcher.home, NOBODY, NOBODY)
            first, again = loads_a_first_page(launcher, site), loads_a_first_page(launcher, site)
            passes_the_exit_code_on(launcher)
            stops_on_ctrl_c(launcher)
            passes_sigterm_on(launcher)
            print(f"{command[0]}: a first page in {first:.1f} s, and in {again:.1f} s once installed", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
