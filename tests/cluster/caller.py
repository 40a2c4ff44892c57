"""Clicks one button through the gateway's Service, again and again, and logs each attempt as JSON.

Usage: caller.py GATEWAY_URL SESSION REF     with the bearer token in TOKEN

A click that fails is repeated under the same idempotency key, as a careful client repeats it. It
runs in a pod, since a port-forward would end with one gateway, or with the API server.
"""

import http.client
import itertools
import json
import os
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

STOP = Path("/tmp/stop")


def click(gateway: str, session: str, ref: str, number: int) -> tuple[bool, str]:
    arguments = {"session_id": session, "target": ref}
    request = urllib.request.Request(
        f"{gateway}/mcp/tools/call",
        json.dumps({"name": "browser_click", "arguments": arguments}).encode(),
        {
            "Authorization": f"Bearer {os.environ['TOKEN']}",
            "Content-Type": "application/json",
            "Idempotency-Key": f"click-{number}",
            # The audit records it, which ties each event to its click.
            "X-Operator-Id": f"click-{number}",
        },
    )
    try:
        with urllib.request.urlopen(request, timeout=120) as response:
            result = json.load(response)
    except urllib.error.HTTPError as refusal:
        return False, f"status {refusal.code}: {refusal.reason}"
    except (OSError, http.client.HTTPException) as cause:
        return False, f"connection: {cause}"
    return not result["isError"], result["content"][0]["text"]


def main(gateway: str, session: str, ref: str) -> None:
    for number in itertools.count(1):
        done = False
        while not done:
            done, text = click(gateway, session, ref, number)
            print(json.dumps({"number": number, "done": done, "text": text, "at": time.monotonic()}), flush=True)
            time.sleep(0.5)
        if STOP.exists():
            return


if __name__ == "__main__":
    main(*sys.argv[1:])
