"""Generates each client in a temporary folder, runs its job, and asks the site what happened."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from local_gateway import WEB, gateway

HERE = Path(__file__).resolve().parent
DEADLINE = 300


def run(folder: Path, *command: str | Path) -> None:
    # The Python generator looks for its formatter on the PATH.
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    subprocess.run(command, cwd=folder, env={**os.environ, "PATH": path, "no_proxy": "*"}, timeout=DEADLINE, check=True)


def python_client(folder: Path) -> list[str]:
    generate = ["openapi-python-client", "generate", "--path=openapi.json", "--output-path=cloche_client"]
    run(folder, *generate, "--meta=none", "--fail-on-warning", f"--config={HERE}/python-generator.yaml")
    shutil.copy(HERE / "python_job.py", folder)
    return [sys.executable, "python_job.py"]


def typescript_client(folder: Path) -> list[str]:
    (folder / "node_modules").symlink_to(HERE / "node_modules")
    shutil.copy(HERE / "job.ts", folder)
    shutil.copy(HERE / "package.json", folder)
    run(folder, "node_modules/.bin/openapi-typescript", "openapi.json", "--output", "api.ts")
    run(folder, "node_modules/.bin/tsc", "--strict", "--module", "nodenext", "--target", "es2023", "job.ts")
    return ["node", "job.js"]


def fetch(url: str) -> bytes:
    with WEB.open(url, timeout=DEADLINE) as response:
        return bytes(response.read())


def main(binary: str) -> None:
    token = secrets.token_hex(24)
    with gateway(binary, {"actions": {"mode": "Confirm"}}, [f"--operator-token={token}"]) as cloche:
        for name, generate in {"TypeScript": typescript_client, "Python": python_client}.items():
            with tempfile.TemporaryDirectory() as temporary:
                folder = Path(temporary)
                (folder / "openapi.json").write_bytes(fetch(f"{cloche.url}/openapi.json"))
                run(folder, *generate(folder), cloche.url, token, cloche.site, name)
            events = json.loads(fetch(f"{cloche.site}/outcomes?run={name}"))["events"]
            assert events == {"login": ["ada"], "cart": [137]}, events
            print(f"The generated {name} client logged in, and added to the cart once that was approved.", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
