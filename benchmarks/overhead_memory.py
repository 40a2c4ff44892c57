"""The resident memory of a browser pod's own process, `cloche-browser`, once it is idle after a first page."""

import re
import shutil
import sys
import tempfile
from pathlib import Path

import targets
import tasks
from contenders import processes
from contenders.cloche import Cloche
from contenders.driver import Setup
from local_site import Site, serve
from overhead_rig import chromium
from page import table
from private_https import https_before

FIELDS = {"RssAnon": "Data (MiB)", "RssFile": "Pages of the binary and its libraries (MiB)", "VmRSS": "Resident (MiB)"}


def idle_status(setup: Setup, pod_binary: Path, site: Site) -> str:
    with Cloche(setup, ["--warm-browsers=0"]) as cloche:
        # It starts each browser from its own path, so the image's binary takes that place.
        Path(setup.cloche).unlink()
        shutil.copy(pod_binary, setup.cloche)
        run = tasks.Run(site)
        tasks.rest(cloche, run)
        family = processes.family(cloche.folder)
        [pod] = [pid for pid in family if processes.read(pid, "cmdline").startswith(f"{setup.cloche}\0browser\0")]
        status = processes.read(pod, "status")
        cloche.navigate(run.basic_page()).ok()
        tasks.leave_basic_page(cloche, run)
        return status


def measure(cloche: Path) -> str:
    if not (pod_binary := cloche.with_name("cloche-browser")).exists():
        sys.exit(f"{pod_binary} is missing. Build it with: cargo build --profile dist --bin cloche-browser")
    with tempfile.TemporaryDirectory() as folder, serve() as plain, https_before(plain.port) as (port, authority):
        copy = shutil.copy(cloche, Path(folder).resolve() / "cloche")
        status = idle_status(Setup(str(copy), chromium(), port, authority), pod_binary, Site(plain.port, port))
    mib = {name: int(re.findall(rf"{name}:\s*(\d+)", status)[0]) / 1024 for name in FIELDS}
    sizes, target = [f"{size:.1f}" for size in mib.values()], targets.POD_MEMORY
    row = ["`cloche-browser`, idle", *sizes, str(target), target.result(mib["VmRSS"])]
    return table(["", *FIELDS.values(), "Target", "Result"], [row])
