"""Measures the applications one at a time, and prints the table."""

import argparse
import os
import signal
import sys
import tempfile
from pathlib import Path

from . import report
from .applications import APPLICATIONS
from .gateway import Cloche
from .https import make_authority
from .score import Score


def measure(name: str, binary: Path, https: bool) -> Score:
    with tempfile.TemporaryDirectory(prefix="cloche-") as gateway, tempfile.TemporaryDirectory(prefix=name) as folder:
        authority = make_authority(Path(gateway)) if https else None
        return APPLICATIONS[name](Path(folder), Cloche(binary, Path(gateway), authority)).measure()


def main() -> int:
    parser = argparse.ArgumentParser("tests/apps/run", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="APP", help=f"{', '.join(APPLICATIONS)}; all by default")
    parser.add_argument("--verbose", action="store_true", help="list each approval, with its kind and reason")
    parser.add_argument("--https", action="store_true", help="through nginx, with HTTP/2 and a private authority")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in APPLICATIONS]:
        parser.error(f"no such application: {', '.join(unknown)}. Choose from {', '.join(APPLICATIONS)}.")
    # As an exception, so that the programs that were started are ended.
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    binary = Path(os.environ["CLOCHE_BINARY"])
    scores = {name: measure(name, binary, arguments.https) for name in arguments.names or APPLICATIONS}
    parts = [report.approvals(scores) if arguments.verbose else [], report.faults(scores), report.table(scores)]
    print("\n\n".join(filter(None, map("\n".join, parts))))
    return int(any(score.has_failed for score in scores.values()))


sys.exit(main())
