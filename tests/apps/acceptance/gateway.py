"""`cloche serve` under one policy, and the operator's REST calls to it."""

import contextlib
import json
import os
import secrets
import tempfile
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from . import loopback
from .programs import Programs, free_port, listens

PASSWORD = f"Pw-{secrets.token_urlsafe(15)}"
PLACEHOLDER = "{{secret:password}}"


def policy(name: str, origins: Sequence[str], *, mode: str | None = None, **fields: object) -> str:
    """What a new user would write: an allowlist, one secret, and the two grants for files."""
    sites = [urlsplit(origin) for origin in origins]
    secret = {"name": "password", "secretKeyRef": {"name": "login", "key": "password"}, "hosts": [sites[0].hostname]}
    spec = {
        "egress": {"allow": [{"host": site.hostname, "ports": [site.port]} for site in sites]},
        "actions": {"grants": ["Downloads", "Uploads"], **({"mode": mode} if mode else {})},
        "secrets": [secret],
        "authProfiles": ["*"],
        **fields,
    }
    documents = [
        {"apiVersion": "cloche.dev/v1alpha1", "kind": "BrowserPolicy", "metadata": {"name": name}, "spec": spec},
        {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"}, "stringData": {"password": PASSWORD}},
    ]
    return "\n---\n".join(map(json.dumps, documents))


@dataclass(frozen=True)
class Gateway:
    port: int
    operator_token: str

    def as_operator(self, method: str, path: str, body: object = None) -> loopback.Response:
        return loopback.request(self.port, method, path, body, {"Authorization": f"Bearer {self.operator_token}"})

    def get(self, path: str) -> Any:
        return self.as_operator("GET", path).json()


@dataclass(frozen=True)
class Cloche:
    """The binary under test, with one data folder for all its starts."""

    binary: Path
    folder: Path
    # With one, the applications are served over HTTPS.
    authority: Path | None = None

    def _programs(self, **variables: str) -> Programs:
        chromium = {name: value for name, value in os.environ.items() if name == "CLOCHE_CHROMIUM"}
        return Programs(self.folder, {"CLOCHE_DATA_DIR": str(self.folder / "data"), **chromium, **variables})

    @contextlib.contextmanager
    def serving(self, policy_text: str) -> Iterator[Gateway]:
        gateway = Gateway(free_port(), secrets.token_hex(24))
        file = self.folder / "policy.yaml"
        file.write_text(policy_text)
        command = [str(self.binary), "serve", f"--listen=127.0.0.1:{gateway.port}", f"--policy={file}"]
        command += [f"--ca-file={self.authority}"] if self.authority else []
        programs = self._programs(CLOCHE_OPERATOR_TOKEN=gateway.operator_token)
        with programs.serving([*command, "--warm-browsers=0"], lambda: listens(gateway.port)):
            yield gateway

    def output(self, *arguments: str, codes: Collection[int] = (0,)) -> str:
        return self._programs().output(self.binary, *arguments, codes=codes)

    def with_new_data(self) -> "Cloche":
        return Cloche(self.binary, Path(tempfile.mkdtemp(dir=self.folder)), self.authority)
