"""What `cloche call` adds to a call: a process and a connection for each, against one kept connection.

Both make the same read of 2 KB over MCP, by turns, in one session whose pod answers at once.
"""

import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

import targets
from contenders import processes
from overhead_gateway import Case, connect, exchange, timed
from overhead_rig import CORES, DEADLINE_SECONDS, Served, free_port, serve, workplace
from page import table

CALLS = 100
IN_THE_SNAPSHOT = b"Product 63"


def command(cloche: Path, served: Served, *words: str) -> bytes:
    gateway = {"CLOCHE_URL": f"http://127.0.0.1:{served.port}", "CLOCHE_TOKEN": served.token}
    done = subprocess.run(
        [cloche, "call", *words],
        cwd=served.folder,
        env=processes.environment(served.folder) | gateway,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=DEADLINE_SECONDS,
        check=False,
    )
    if done.returncode:
        sys.exit(f"cloche call {words[0]} failed: {(done.stdout + done.stderr)[:500]!r}")
    return done.stdout


def measure(cloche: Path) -> str:
    kept, commands, site_port = [], [], free_port()
    with workplace() as folder:
        with serve(cloche, folder, site_port) as served, connect(f"127.0.0.1:{served.port}") as web:
            # A shell's command is not kept to one core.
            os.sched_setaffinity(0, CORES)
            opened = command(cloche, served, "navigate", f"http://localhost:{site_port}/")
            pod = served.newest_pod(re.findall(r"Session: ([\w-]+)", opened.decode())[0])
            request, reader = Case("", True, "snapshot", {}).request(served, pod).encode(), web.makefile("rb")
            for _ in range(CALLS):
                kept.append(timed(lambda: exchange(web, reader, request), IN_THE_SNAPSHOT))
                commands.append(timed(lambda: command(cloche, served, "snapshot"), IN_THE_SNAPSHOT))
        served.check_trail("event_type = 'call' AND status = 'ok'", 2 * CALLS)
    over_http, by_command = (statistics.median(times) * 1000 for times in (kept, commands))
    target = targets.COMMAND_ADDS
    head = ["Call", "Over a kept connection (ms)", "By `cloche call` (ms)", f"Added (target: {target})"]
    return table(head, [["A read of 2 KB", f"{over_http:.1f}", f"{by_command:.1f}", target.result(by_command - over_http)]])
