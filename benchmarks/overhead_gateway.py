"""What the gateway adds to a call, and how many calls one core serves, against pods that answer at once."""

import json
import re
import socket
import ssl
import statistics
import subprocess
import sys
import time
import urllib.parse
from collections.abc import Callable
from dataclasses import dataclass, field
from io import BufferedReader
from pathlib import Path

from overhead_pod import frame, read_frame, read_head
from overhead_rig import (
    DEADLINE_SECONDS,
    Pod,
    Served,
    cpu_seconds,
    program,
    serve,
    spread,
    workplace,
)
from page import table

SESSIONS = 32
TIMED_ROUNDS, TIMED_CALLS = 5, 100
ROUNDS, ROUND_SECONDS = 3, 2
# So that each call finds the processes asleep, as an agent's call does.
PAUSE_SECONDS = 0.001
MCP_HEADERS = "Accept: application/json, text/event-stream\r\nMCP-Protocol-Version: 2025-11-25\r\n"
IN_TURN = """
local requests, last = {}, 0
function init(files) for line in io.lines(files[1]) do table.insert(requests, (line:gsub("|", "\\r\\n"))) end end
function request() last = last % #requests + 1; return requests[last] end
"""


@dataclass
class Case:
    label: str
    over_mcp: bool
    command: str
    arguments: dict[str, str]
    direct: list[float] = field(default_factory=list)
    through: list[float] = field(default_factory=list)
    rates: list[float] = field(default_factory=list)
    cpu: list[float] = field(default_factory=list)

    def request(self, served: Served, pod: Pod) -> str:
        call = {"name": f"browser_{self.command}", "arguments": {"session_id": pod.session, **self.arguments}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        path, more, body = ("/mcp", MCP_HEADERS, message) if self.over_mcp else ("/mcp/tools/call", "", call)
        text = json.dumps(body)
        return (
            f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1:{served.port}\r\nAuthorization: Bearer {served.token}\r\n"
            f"{more}Content-Type: application/json\r\nContent-Length: {len(text)}\r\n\r\n{text}"
        )

    def row(self) -> list[str]:
        direct, through = statistics.median(self.direct), statistics.median(self.through)
        times = (direct, through, through - direct, statistics.quantiles(self.through, n=100)[98])
        cpu = statistics.median(self.cpu) * 1e6
        return [self.label, *(f"{seconds * 1000:.2f}" for seconds in times), spread(self.rates), f"{cpu:.0f}"]


def connect(address: str) -> socket.socket:
    parts = urllib.parse.urlsplit(f"//{address}")
    connection = socket.create_connection((parts.hostname, parts.port or 0), DEADLINE_SECONDS)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def exchange(web: socket.socket, reader: BufferedReader, request: bytes) -> bytes:
    web.sendall(request)
    return reader.read(int(re.findall(rb"content-length: (\d+)", read_head(reader))[0]))


def timed(call: Callable[[], bytes], wanted: bytes) -> float:
    time.sleep(PAUSE_SECONDS)
    start = time.perf_counter()
    answer = call()
    took = time.perf_counter() - start
    return took if wanted in answer else sys.exit(f"a call failed: {answer[:500]!r}")


def time_calls(served: Served, pod: Pod, case: Case) -> None:
    """One at a time, by turns straight to the pod and through the gateway."""
    tls = ssl.create_default_context(cafile=served.folder / "pod.crt")
    with (
        tls.wrap_socket(connect(pod.address), server_hostname="browser") as link,
        connect(f"127.0.0.1:{served.port}") as web,
    ):
        from_link, from_web = link.makefile("rb"), web.makefile("rb")
        link.sendall(b"GET / HTTP/1.1\r\nSec-WebSocket-Key: none\r\n\r\n")
        read_head(from_link)
        command = frame(json.dumps({"id": 1, "method": f"Cloche.{case.command}", "params": case.arguments}).encode())
        request = case.request(served, pod).encode()

        def direct() -> bytes:
            link.sendall(command)
            return read_frame(from_link)

        def through() -> bytes:
            return exchange(web, from_web, request)

        for _ in range(TIMED_CALLS):
            case.direct.append(timed(direct, b'"result"'))
            case.through.append(timed(through, b'"isError":false'))


def flood(served: Served, pods: list[Pod], case: Case) -> tuple[int, float]:
    """With one caller for each pod. Gives how many calls were answered, and how many a second."""
    script, requests = served.folder / "in-turn.lua", served.folder / "requests"
    script.write_text(IN_TURN)
    requests.write_text("".join(case.request(served, pod).replace("\r\n", "|") + "\n" for pod in pods))
    load = [program("wrk"), "-t1", f"-c{len(pods)}", f"-d{ROUND_SECONDS}s", f"-s{script}"]
    load += [f"http://127.0.0.1:{served.port}", "--", str(requests)]
    said = subprocess.check_output(load, text=True, timeout=DEADLINE_SECONDS)
    if "Non-2xx" in said or "Socket errors" in said:
        sys.exit(f"calls failed under load:\n{said}")
    return int(re.findall(r"(\d+) requests in", said)[0]), float(re.findall(r"Requests/sec:\s+(\S+)", said)[0])


def run_round(served: Served, pods: list[Pod], case: Case) -> int:
    """Gives how many calls were answered."""
    before = cpu_seconds(served.pid)
    count, rate = flood(served, pods, case)
    case.rates.append(rate)
    case.cpu.append((cpu_seconds(served.pid) - before) / count)
    return count


def measure(cloche: Path) -> str:
    cases = [
        Case(f"{label}, {'MCP' if over_mcp else 'REST'}", over_mcp, command, arguments)
        for label, command, arguments in [("A read of 2 KB", "snapshot", {}), ("A click", "click", {"target": "e1"})]
        for over_mcp in (True, False)
    ]
    with workplace() as folder:
        with serve(cloche, folder) as served:
            pods = [served.open() for _ in range(SESSIONS)]
            for pod in pods[:TIMED_ROUNDS]:
                for case in cases:
                    time_calls(served, pod, case)
            flooded = sum(run_round(served, pods, case) for _ in range(ROUNDS) for case in cases)
        served.check_trail("event_type = 'call' AND status = 'ok'", flooded + sum(len(case.through) for case in cases))
    head = ["Call", "Straight to the pod (ms)", "Through the gateway (ms)", "Added (ms)", "p99 through it (ms)"]
    return table([*head, "Calls a second on one core", "CPU for a call (µs)"], (case.row() for case in cases))
