"""One core for what is measured, another for its load, and `cloche serve` with stand-in pods."""

import contextlib
import json
import os
import re
import secrets
import shlex
import shutil
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from contenders import processes

CORES = sorted(os.sched_getaffinity(0))
MEASURED_CORE, LOAD_CORE = CORES[-1], CORES[0]
DEADLINE_SECONDS = 60
# Gateways that share a database need the same one.
ENCRYPTION_KEY = secrets.token_hex(32)
WEB = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def program(name: str) -> str:
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    return found or sys.exit(f"{name} is missing. On Debian: apt-get install {name}")


def chromium() -> str:
    return os.environ.get("CLOCHE_CHROMIUM") or program("chromium-headless-shell")


@contextlib.contextmanager
def workplace() -> Iterator[Path]:
    """A folder whose processes end with it. Meanwhile this process keeps to the load's core."""
    if MEASURED_CORE == LOAD_CORE:
        sys.exit("this needs two cores: one for what is measured, and one for its load")
    # Not /tmp, which may be in memory, where writing the audit trail would cost nothing.
    with tempfile.TemporaryDirectory(prefix="bench-", dir="/var/tmp") as name:
        os.sched_setaffinity(0, {LOAD_CORE})
        try:
            yield Path(name)
        finally:
            os.sched_setaffinity(0, CORES)
            processes.end(Path(name))


@contextlib.contextmanager
def running(folder: Path, core: int, command: Sequence[str], **variables: str) -> Iterator[int]:
    """Gives its process id. Its output goes to FOLDER/PROGRAM.log."""
    with (folder / f"{Path(command[0]).name}.log").open("w") as log:
        pinned = ["taskset", "--cpu-list", str(core), *command]
        environment = {**processes.environment(folder), **variables}
        with subprocess.Popen(pinned, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment) as process:
            try:
                yield process.pid
            finally:
                process.terminate()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(DEADLINE_SECONDS)
                process.kill()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_for(is_there: Callable[[], object], log: Path) -> None:
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not is_there():
        if time.monotonic() > deadline:
            sys.exit(f"{log.stem} did not start:\n{log.read_text()}")
        time.sleep(0.05)


def cpu_seconds(pid: int) -> float:
    return sum(map(int, processes.stat(pid)[11:13])) / os.sysconf("SC_CLK_TCK")


def spread(values: Sequence[float], decimals: int = 0) -> str:
    """The median, with the least and the most."""
    middle, least, most = (f"{pick(values):,.{decimals}f}" for pick in (statistics.median, min, max))
    return f"{middle} ({least} to {most})"


@dataclass(frozen=True)
class Pod:
    session: str
    address: str
    proxy: str
    token: str


@dataclass(frozen=True)
class Served:
    folder: Path
    pid: int
    port: int
    token: str
    database_url: str | None

    def request(self, path: str, body: bytes | None = None) -> Any:
        headers = {"Authorization": f"Bearer {self.token}"}
        request = urllib.request.Request(f"http://127.0.0.1:{self.port}{path}", body, headers)
        with WEB.open(request, timeout=DEADLINE_SECONDS) as response:
            return json.load(response)

    def newest_pod(self, session: str) -> Pod:
        return Pod(session, **json.loads((self.folder / "pod.json").read_text()))

    def open(self) -> Pod:
        return self.newest_pod(self.request("/sessions", b"{}")["id"])

    def check_trail(self, condition: str, at_least: int, measure: str = "count(*)") -> None:
        """Once it has stopped. Nothing counts that the audit trail does not show."""
        query = f"SELECT {measure} FROM audit_events WHERE {condition}"
        if self.database_url:
            psql = [program("psql"), "-XAtc", query, self.database_url]
            count = int(subprocess.check_output(psql, timeout=DEADLINE_SECONDS))
        else:
            with contextlib.closing(sqlite3.connect(self.folder / "data" / "store" / "cloche.db")) as store:
                (count,) = store.execute(query).fetchone()
        log = (self.folder / "cloche.log").read_text().partition("is listening")[2]
        troubles = re.findall(r'"level":"(?:WARN|ERROR)".*', log)
        if count < at_least or troubles:
            sys.exit(f"the audit trail has {count} of {at_least} events where {condition}. The log: {troubles[:3]}")


@contextlib.contextmanager
def serve(
    cloche: Path, folder: Path, site_port: int | None = None, database_url: str | None = None
) -> Iterator[Served]:
    """In the default mode, with a token, a rate limit, the log and the audit trail, as in production."""
    rules = [{"host": "127.0.0.1", "ports": [site_port], "inspect": False}, {"host": "localhost", "ports": [site_port]}]
    spec = {"egress": {"allow": rules if site_port else []}, "limits": {"maxSessions": 100}}
    head = {"apiVersion": "cloche.dev/v1alpha1", "kind": "BrowserPolicy", "metadata": {"name": "default"}}
    (folder / "policy").write_text(json.dumps({**head, "spec": spec}))
    certificate = "req -x509 -newkey ed25519 -nodes -subj /CN=browser -keyout pod.key -out pod.crt"
    subprocess.run([program("openssl"), *certificate.split()], cwd=folder, check=True, capture_output=True)

    copy, port, token = Path(shutil.copy(cloche, folder / "cloche")), free_port(), secrets.token_hex(32)
    flags = [f"--listen=127.0.0.1:{port}", f"--policy={folder}/policy", f"--data-dir={folder}/data"]
    flags += ["--warm-browsers=0", "--rate-limit=6000000", f"--chromium={program('true')}"]
    variables = {"CLOCHE_TOKEN": token}
    if database_url:
        variables |= {"CLOCHE_DATABASE_URL": database_url, "CLOCHE_ENCRYPTION_KEY": ENCRYPTION_KEY}
    with running(folder, MEASURED_CORE, [str(copy), "serve", *flags], **variables) as pid:
        log = folder / "cloche.log"
        wait_for(lambda: "is listening" in log.read_text(), log)
        # It starts each browser from its own path, so the stand-in takes that place.
        stand_in = [
            sys.executable,
            str(Path(__file__).resolve().with_name("overhead_pod.py")),
            str(folder),
            str(LOAD_CORE),
        ]
        copy.unlink()
        copy.write_text(f'#!/bin/sh\nexec {shlex.join(stand_in)} "$@"\n')
        copy.chmod(0o700)
        # Or the first commits would also wait for what was written before.
        os.sync()
        yield Served(folder, pid, port, token, database_url)
