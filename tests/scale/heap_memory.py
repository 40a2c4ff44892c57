#!/usr/bin/env python3
"""Measures each process's peak memory while a large heap snapshot is taken and fetched.

Usage: heap_memory.py CLOCHE [OBJECTS]
"""

import re
import sys
import time

from local_gateway import WEB, Gateway, gateway, mib

PAGE = """<script>
class Row { constructor(at) { this.name = 'row ' + at; this.cells = [at, at + 1]; } }
const rows = Array.from({length: %d}, (_, at) => new Row(at));
</script>"""
KINDS = {
    " serve ": "gateway",
    " browser --child": "cloche browser",
    "--type=renderer": "Chromium's renderer",
    "--type=": "Chromium's helpers",
    "": "Chromium's main process",
}


def peaks(served: Gateway) -> dict[str, float]:
    """The highest resident memory so far of one process of each kind."""
    found: dict[str, float] = {}
    for pid, command in served.processes().items():
        kind = next(kind for sign, kind in KINDS.items() if sign in command)
        found[kind] = max(found.get(kind, 0), mib(pid, "VmHWM"))
    return found


def main(cloche: str, objects: str = "1000000") -> None:
    with gateway(cloche, {"actions": {"grants": ["Diagnostics"]}, "limits": {"actionTimeout": "30s"}}) as served:
        session = served.open(served.put_page("heap", PAGE % int(objects)))
        served.call(session, "snapshot")
        before, started = peaks(served), time.monotonic()
        reply = served.call(session, "heap_snapshot")
        print(f"{reply}\n\nTaken in {time.monotonic() - started:.0f} s.")
        with WEB.open(re.findall(r"\S+/artifacts/\S+", reply)[0], timeout=600) as file:
            print(f"Fetched {sum(map(len, iter(lambda: file.read(1 << 20), b'')))} bytes.")
        for kind, after in peaks(served).items():
            print(f"{kind}: {before.get(kind, 0):.0f} MiB before, {after:.0f} MiB at its peak")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
