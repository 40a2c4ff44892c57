"""A throwaway PostgreSQL on loopback, with its default durability."""

import contextlib
import os
import pwd
import secrets
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from acceptance.programs import Programs, free_port


@dataclass(frozen=True)
class Postgres:
    programs: Programs
    binaries: Path
    port: int
    password: str

    def url(self, database: str, port: int | None = None) -> str:
        return f"postgres://cloche:{self.password}@127.0.0.1:{port or self.port}/{database}"

    def new_database(self) -> str:
        name = f"bench_{secrets.token_hex(4)}"
        self.programs.output(self.binaries / "psql", "-Xc", f"CREATE DATABASE {name}", self.url("postgres"))
        return name

    def is_ready(self) -> bool:
        said = self.programs.output(self.binaries / "pg_isready", "-d", self.url("postgres"), codes=(0, 1, 2))
        return "accepting" in said


@contextlib.contextmanager
def postgres() -> Iterator[Postgres]:
    versions = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    if not versions:
        sys.exit("PostgreSQL is missing. On Debian: apt-get install postgresql")
    # Not /tmp, which may be in memory, where a commit would cost nothing.
    with tempfile.TemporaryDirectory(prefix="bench-", dir="/var/tmp") as name:
        programs = Programs(Path(name))
        server = Postgres(programs, versions[-1].parent, free_port(), secrets.token_hex(16))
        Path(name, "password").write_text(server.password)
        # It refuses to run as root.
        if os.geteuid() == 0:
            programs.user = pwd.getpwnam("nobody").pw_uid
            for path in (name, Path(name, "password")):
                os.chown(path, programs.user, -1)
        settings = "-D data -U cloche -A password --pwfile=password --no-sync --no-locale -E UTF8"
        programs.output(server.binaries / "initdb", *settings.split())
        listen = ["-h", "127.0.0.1", "-k", "", "-p", str(server.port)]
        with programs.serving([server.binaries / "postgres", "-D", "data", *listen], server.is_ready):
            yield server
