"""Reads and seeds an application's SQLite file while it runs."""

import contextlib
import sqlite3
from pathlib import Path
from typing import Any


def sqlite(file: Path, statement: str, *values: object) -> list[Any]:
    with contextlib.closing(sqlite3.connect(file, timeout=30)) as database, database:
        return database.execute(statement, values).fetchall()
