"""The processes of one contender, found in /proc. Linux only."""

import contextlib
import os
import re
import signal
import time
from pathlib import Path


def environment(folder: Path) -> dict[str, str]:
    """No proxy, key or setting of the user's reaches a contender, and all that it writes goes into its folder."""
    return {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder), "LANG": "C.UTF-8"}


def read(pid: int, name: str) -> str:
    """Nothing, for a process that has gone."""
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except OSError:
        return ""


def stat(pid: int) -> list[str]:
    """The fields after the name: the state, the parent, and so on."""
    return read(pid, "stat").rpartition(")")[2].split()


def works_in(pid: int, folder: Path) -> bool:
    try:
        return Path(f"/proc/{pid}/cwd").readlink().is_relative_to(folder)
    except OSError:
        return False


def family(folder: Path) -> list[int]:
    """Whatever was started in this folder, a daemon too, and all that it started."""
    parents = {pid: stat(pid)[1:2] for pid in map(int, filter(str.isdigit, os.listdir("/proc")))}
    found = [pid for pid in parents if works_in(pid, folder)]
    for parent in found:
        found += [pid for pid in parents if parents[pid] == [str(parent)] and pid not in found]
    return found


def is_chromium(pid: int) -> bool:
    # The name of Debian's wrapper script is also the name of the shell that runs it.
    return re.match("chromium|chrome$|chrome[-_](headless|crashpad|sandbox)|headless", read(pid, "comm")) is not None


def pss_mib(pids: list[int]) -> float:
    sizes = (re.search(r"^Pss:\s+(\d+)", read(pid, "smaps_rollup"), re.MULTILINE) for pid in pids)
    return sum(int(size[1]) for size in sizes if size) / 1024


def own_mib(folder: Path) -> float:
    return pss_mib([pid for pid in family(folder) if not is_chromium(pid)])


def chromium_mib(folder: Path) -> float:
    return pss_mib([pid for pid in family(folder) if is_chromium(pid)])


def wait_until_quiet(folder: Path, seconds: float = 10) -> None:
    """Until the family has used at most one tick of the processor in a tenth of a second."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        pids = family(folder)
        before = sum(int(ticks) for pid in pids for ticks in stat(pid)[11:13])
        time.sleep(0.1)
        if 0 <= sum(int(ticks) for pid in pids for ticks in stat(pid)[11:13]) - before <= 1:
            return


def end(folder: Path) -> None:
    deadline = time.monotonic() + 10
    while (pids := family(folder)) and time.monotonic() < deadline:
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(0.02)
