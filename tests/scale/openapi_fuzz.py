#!/usr/bin/env python3
"""Runs Schemathesis against a local gateway that has a live session. It installs it in a temporary folder.

Usage: openapi_fuzz.py CLOCHE [SCHEMATHESIS ARGUMENT...]

The policy reaches only the test site and lists no persona, and no model is set up. So no generated
address is ever dialled.
"""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from local_gateway import gateway

VERSION = "4.32.5"
TOKEN = "the-operator-token-of-the-fuzzer"
SPEC = {
    "actions": {"mode": "Allow", "grants": ["Uploads", "Downloads", "Storage"]},
    "authProfiles": ["*"],
    "limits": {"maxSessions": 1, "actionTimeout": "1s", "idleTimeout": "1h"},
}
# The document gives types and not every rule, so input that fits it may still be refused. Other
# spellings are taken on purpose, so input that does not fit may pass.
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# These would end or replace the session, or take minutes to return.
LEFT_OUT = "^DELETE /sessions/[{]id[}]$|/sessions/.*/(events|wait|execute|suspend|shadow-browse)$"
CONFIG = """
[[operations]]
include-path-regex = "^/(sessions|artifacts)/"
parameters = { "path.id" = "%s" }
# 503 is the answer for a model that is not set up.
checks.not_a_server_error.expected-statuses = ["2xx", "4xx", "503"]

[[operations]]
include-name = "POST /crons"
checks.not_a_server_error.expected-statuses = ["2xx", "4xx", "503"]
"""


def install(folder: Path) -> str:
    venv.create(folder, with_pip=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", f"schemathesis=={VERSION}"], check=True)
    return str(folder / "bin/schemathesis")


def main(cloche: str, *more: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        program = os.environ.get("SCHEMATHESIS") or install(Path(folder, "venv"))
        with gateway(cloche, SPEC, ["--warm-browsers=0", "--queue-length=0", f"--operator-token={TOKEN}"]) as served:
            session = served.open("/basic")
            Path(folder, "schemathesis.toml").write_text(CONFIG % session)
            options = [f"--checks={CHECKS}", "--max-examples=15", "--seed=1", "--max-redirects=0", "--warnings=off"]
            options += [f"--exclude-name-regex={LEFT_OUT}", f"--header=Authorization: Bearer {TOKEN}"]
            command = [program, "run", f"{served.url}/openapi.json", "--phases=examples,coverage,fuzzing", *options]
            variables = {**os.environ, "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
            code = subprocess.run([*command, *more], cwd=folder, env=variables, check=False).returncode
            served.call(session, "snapshot")
    sys.exit(code)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
