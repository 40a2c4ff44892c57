"""Fetches the applications into a cache folder, once for each list of versions."""

import functools
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[3]
DEADLINE_SECONDS = 1800


def _run(*command: str | Path, folder: Path | None = None) -> None:
    subprocess.run(command, cwd=folder, stdout=sys.stderr, check=True, timeout=DEADLINE_SECONDS)


def _cache() -> Path:
    # Not under the home folder: Gitea refuses root, and its user must reach its files.
    cache = Path(os.environ.get("CLOCHE_TEST_APPS", f"/var/tmp/cloche-apps-{os.getuid()}")).absolute()
    cache.mkdir(parents=True, exist_ok=True)
    if cache.lstat().st_uid != os.getuid():
        raise SystemExit(f"{cache} belongs to another user. Set CLOCHE_TEST_APPS to a folder of your own.")
    return cache


def _once(name: str, packages: Sequence[str], install: Callable[[Path], None]) -> Path:
    folder = _cache() / f"{name}-{hashlib.sha256(' '.join(packages).encode()).hexdigest()[:8]}"
    if not (folder / "installed").exists():
        print(f"Installing {' '.join(packages)} into {folder}. This is done once.", file=sys.stderr)
        if folder.exists():
            shutil.rmtree(folder)
        install(folder)
        (folder / "installed").touch()
    return folder


def from_pypi(name: str, packages: Sequence[str]) -> Path:
    """Gives the `bin` folder of a virtual environment."""

    def install(folder: Path) -> None:
        _run(sys.executable, "-m", "venv", folder)
        _run(folder / "bin/pip", "install", "--quiet", "--disable-pip-version-check", *packages)

    return _once(name, packages, install) / "bin"


def from_conda_forge(name: str, packages: Sequence[str]) -> Path:
    """Gives the `bin` folder of an environment."""

    def install(folder: Path) -> None:
        if not shutil.which("micromamba"):
            raise SystemExit(f"micromamba is missing. It installs {name} from conda-forge.")
        channel = ["--override-channels", "--channel", "conda-forge"]
        _run("micromamba", "create", "--yes", "--quiet", "--prefix", folder, *channel, *packages)

    return _once(name, packages, install) / "bin"


def from_npm(package: str) -> None:
    """The repository's own lock file has its version."""
    if not (REPOSITORY / "node_modules" / package).exists():
        _run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", folder=REPOSITORY)


def _apt_as_root(*arguments: str) -> None:
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    _run(*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", *arguments)


@functools.cache
def _update_debian_lists() -> None:
    _apt_as_root("update")


def from_debian(packages: Sequence[str]) -> None:
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}\n", *packages]
    states = subprocess.run(query, capture_output=True, text=True, check=False, timeout=60).stdout.split()
    if states != ["installed"] * len(packages):
        _update_debian_lists()
        _apt_as_root("install", "--yes", "--no-install-recommends", *packages)


def unpacked_from_debian(name: str, packages: Sequence[str]) -> Path:
    """Only their files, for packages that would bring a web server and start it."""

    def install(folder: Path) -> None:
        folder.mkdir()
        _update_debian_lists()
        _run("apt-get", "download", "-qq", *packages, folder=folder)
        for archive in list(folder.glob("*.deb")):
            _run("dpkg-deb", "--extract", archive, folder)
            archive.unlink()

    return _once(name, packages, install)
