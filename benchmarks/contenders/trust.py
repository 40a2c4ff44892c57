"""Has a contender's Chromium trust a private authority, as it would a company's own."""

import functools
import shutil
import subprocess
from pathlib import Path


@functools.cache
def _database(authority: Path) -> Path:
    folder = authority.with_name("nssdb")
    folder.mkdir()
    for words in (["-N", "--empty-password"], ["-A", "-n", "benchmarks", "-t", "C,,", "-i", str(authority)]):
        subprocess.run(["certutil", "-d", f"sql:{folder}", *words], check=True, timeout=60)
    return folder


def install(authority: Path, home: Path) -> None:
    shutil.copytree(_database(authority), home / ".pki/nssdb")
