"""HTTPS and HTTP/2 before a site on loopback, with a certificate of a private authority."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from acceptance.https import make_authority, nginx
from acceptance.installing import from_debian
from acceptance.programs import free_port


@contextlib.contextmanager
def new_authority() -> Iterator[Path]:
    # For certutil, which makes the browsers trust it.
    from_debian(["libnss3-tools"])
    with tempfile.TemporaryDirectory(prefix="authority-") as folder:
        yield make_authority(Path(folder))


@contextlib.contextmanager
def https_before(own_port: int) -> Iterator[tuple[int, Path]]:
    """Gives the port of https://localhost, and the authority's certificate."""
    port = free_port()
    with new_authority() as authority, nginx(authority, {f"https://localhost:{port}": own_port}):
        yield port, authority
