#!/usr/bin/env python3
"""Real browsers on one machine: many at once, or many in turn. Fails if anything grows or is left.

Usage: local_sessions.py CLOCHE crowd [BROWSERS]     30 by default
       local_sessions.py CLOCHE soak [SESSIONS]      1000 by default
"""

import os
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from local_gateway import WEB, Gateway, gateway, mib, proc

PAGE = "<input id=name><button onclick=\"fetch('/sink/' + $('name').value); this.textContent = 'Sent'\">Send</button>"
FLAGS = ["--warm-browsers=0"]
# How far the last fifth of a soak may be above its second. The first fills caches and pools.
MEMORY_SLACK_MIB = 10
DESCRIPTOR_SLACK = 5


def policy(sessions: int) -> dict[str, Any]:
    return {"limits": {"maxSessions": sessions, "actionTimeout": "60s"}}


def use(served: Gateway, session: str) -> None:
    served.call(session, "type", target="#name", text=session)
    served.call(session, "click", target="button")


def check_the_end(served: Gateway, sessions: list[str], seen: dict[int, str]) -> None:
    """The site has heard from each session, and no process or folder is left of any."""
    with WEB.open(f"{served.site}/outcomes") as response:
        heard = response.read().decode()
    if silent := [session for session in sessions if heard.count(f"/sink/{session}") != 1]:
        sys.exit(f"The site did not hear once from {silent}.")
    deadline = time.monotonic() + 60

    def processes() -> set[int]:
        orphans = {pid for pid, line in seen.items() if line and proc(pid, "cmdline").replace("\0", " ") == line}
        return (served.processes().keys() | orphans) - {served.pid}

    while left := [*processes(), *served.data.glob("cloche-*")]:
        if time.monotonic() > deadline:
            sys.exit(f"Left over: {left}")
        time.sleep(0.2)
    print(f"All {len(sessions)} sessions reached the site. No process or folder is left.")


def crowd(cloche: str, count: int = 30) -> None:
    with gateway(cloche, policy(count), FLAGS) as served, ThreadPoolExecutor(count) as pool:
        page, started = served.put_page("form", PAGE), time.monotonic()
        sessions = list(pool.map(served.open, [page] * count))
        opened = time.monotonic()
        list(pool.map(use, [served] * count, sessions))
        print(f"{count} browsers opened in {opened - started:.0f} s, and acted in {time.monotonic() - opened:.0f} s.")
        seen = served.processes()
        shares = sum(mib(pid, "Pss", "smaps_rollup") for pid in seen)
        print(f"Memory: {shares:.0f} MiB in all (PSS), and {mib(served.pid, 'VmRSS'):.0f} MiB in the gateway (RSS).")
        list(pool.map(lambda session: served.call(session, "close"), sessions))
        check_the_end(served, sessions, seen)


def soak(cloche: str, count: int = 1000) -> None:
    with gateway(cloche, policy(5), FLAGS) as served:
        page, started = served.put_page("form", PAGE), time.monotonic()
        sessions, memory, descriptors = [], [], []
        seen: dict[int, str] = {}
        for _ in range(count):
            sessions.append(served.open(page))
            use(served, sessions[-1])
            seen |= served.processes()
            served.call(sessions[-1], "close")
            memory.append(mib(served.pid, "RssAnon"))
            descriptors.append(float(len(os.listdir(f"/proc/{served.pid}/fd"))))
        print(f"{count} sessions in {time.monotonic() - started:.0f} s. The gateway's medians, for each fifth:")
        faults = []
        for what, samples, slack in [("MiB", memory, MEMORY_SLACK_MIB), ("open files", descriptors, DESCRIPTOR_SLACK)]:
            fifths = [statistics.median(samples[count * at // 5 : count * (at + 1) // 5]) for at in range(5)]
            print(f"  {what}: {', '.join(f'{value:.1f}' for value in fifths)}")
            faults += [what] if fifths[4] > fifths[1] + slack else []
        check_the_end(served, sessions, seen)
        if faults:
            sys.exit(f"These grew: {faults}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case [binary, "crowd" | "soak" as mode, *size] if len(size) <= 1:
            (crowd if mode == "crowd" else soak)(binary, *map(int, size))
        case _:
            sys.exit(__doc__)
