"""Has a binary log in and add to the cart over stdio, from an empty home. Argument: BINARY"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from local_site import ROOT, serve


def main(binary: Path) -> None:
    with tempfile.TemporaryDirectory() as home, serve() as site:
        variables = {name: os.environ[name] for name in ("PATH", "CLOCHE_CHROMIUM") if name in os.environ}
        server = [str(binary), "mcp", f"--allow=127.0.0.1:{site.port}", "--actions=allow", "--log=warn"]
        task = ["node", str(ROOT / "tests/mcp/task.js"), "2025-11-25", site.url("/"), *server]
        subprocess.run(task, cwd=home, env={**variables, "HOME": home}, timeout=300, check=True)
        events = site.outcomes("")["events"]
        assert events == {"login": ["ada"], "cart": [137]}, events
    print("It logged in and added to the cart.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
