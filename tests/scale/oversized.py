#!/usr/bin/env python3
"""Sends input past each limit of size to a gateway whose memory is capped, and times the refusals.

Usage: oversized.py CLOCHE
"""

import http.client
import itertools
import json
import resource
import select
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from local_gateway import Gateway, gateway, mib

MIB = 1 << 20
# Of writable memory, threads' stacks included. The endless bodies are several times as large.
CAP_MIB = 256
# Generous, since an upload is taken up to its limit first.
QUICK_SECONDS = 60


def send(served: Gateway, path: str, body: Iterable[bytes], headers: dict[str, str]) -> str:
    """The status and the answer. Sends in chunks, with no length, until the gateway answers."""
    connection = http.client.HTTPConnection(served.url.removeprefix("http://"), timeout=120)
    connection.connect()
    socket = connection.sock
    pieces = itertools.takewhile(lambda _: not select.select([socket], [], [], 0)[0], body)
    usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    try:
        connection.request("POST", path, pieces, {**usual, **headers})
    except ConnectionError:
        pass  # The answer came first, and is still there to read.
    response = connection.getresponse()
    return f"{response.status} {response.read(2000).decode()}"


def cases(session: str) -> list[tuple[str, str, Iterable[bytes], dict[str, str], str]]:
    """What is sent, its path, body and headers, and a part of the refusal."""

    def endless() -> Iterable[bytes]:
        return itertools.repeat(b" " * MIB, 1024)

    def tool(name: str, **arguments: Any) -> Iterable[bytes]:
        return [json.dumps({"name": f"browser_{name}", "arguments": {"session_id": session, **arguments}}).encode()]

    call, profile = "/mcp/tools/call", "/auth-profiles/big/import"
    cookies = {"cookies": [{"name": f"c{at}", "value": "", "domain": "127.0.0.1"} for at in range(10_001)]}
    store = b'{"origins":[{"indexedDB":[{"stores":[{"records":[%b0]}]}]}]}'
    field = {"target": "input", "value": "x"}
    return [
        ("1 GiB body", "/sessions", endless(), {}, "413"),
        ("1 GiB announced", "/sessions", endless(), {"Content-Length": str(1024 * MIB)}, "413"),
        ("1 GiB to MCP", "/mcp", endless(), {}, "413"),
        ("1 GiB profile", profile, endless(), {}, "413"),
        ("1 GiB upload", f"/sessions/{session}/uploads?name=big", endless(), {}, "limit_exceeded"),
        ("1 MiB header", "/sessions", [b"{}"], {"X-Filler": "x" * MIB}, "431"),
        ("100,000 levels", call, [b'{"name":' + b"[" * 100_000], {}, "400"),
        ("100,000 levels to MCP", "/mcp", [b'{"params":' + b"[" * 100_000], {}, "400"),
        ("1,000,000 levels in a profile", profile, [b'{"origins":' + b"[" * 1_000_000], {}, "error"),
        ("2,000,000 origins", profile, [b'{"origins":[' + b'{"origin":""},' * 2_000_000 + b"{}]}"], {}, "500000 items"),
        ("15,000,000 records", profile, [store % (b"0," * 15_000_000)], {}, "500000 items"),
        ("10,001 cookies", profile, [json.dumps(cookies).encode()], {}, "error"),
        ("51 steps", call, tool("batch", steps=[{"tool": "snapshot"}] * 51), {}, "1 to 50"),
        ("101 fields", call, tool("fill_form", fields=[field] * 101), {}, "100"),
        ("40 kB address", call, tool("navigate", url="http://127.0.0.1/" + "x" * 40_000), {}, "longer than"),
        ("500 kB search", call, tool("find", text="x" * 500_000), {}, "invalid_argument"),
    ]


def main(cloche: str) -> None:
    spec = {"actions": {"mode": "Allow", "grants": ["Uploads", "Storage"]}, "authProfiles": ["*"]}
    with gateway(cloche, spec, ["--warm-browsers=0"]) as served:
        # The browser starts first, so that it does not inherit the cap.
        session = served.open("/basic")
        resource.prlimit(served.pid, resource.RLIMIT_DATA, (CAP_MIB * MIB, CAP_MIB * MIB))
        faults = 0
        for what, path, body, headers, refusal in cases(session):
            started = time.monotonic()
            answer = send(served, path, body, headers)
            seconds = time.monotonic() - started
            is_right = refusal in answer and not answer.startswith("5") and seconds < QUICK_SECONDS
            faults += not is_right
            print(f"{'ok' if is_right else 'WRONG'} {what}: {seconds:.2f} s, {answer[:150]}")
        with ThreadPoolExecutor(50) as pool:
            flood = [itertools.repeat(b" " * MIB, 1024) for _ in range(50)]
            answers = list(pool.map(lambda body: send(served, "/sessions", body, {}), flood))
        print(f"50 bodies of 1 GiB at once: {sorted({answer[:3] for answer in answers})}")
        faults += any(not answer.startswith("413") for answer in answers)
        served.call(session, "snapshot")
        print(f"The session still works. The gateway's peak was {mib(served.pid, 'VmHWM'):.0f} MiB resident.")
        sys.exit(1 if faults else 0)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
