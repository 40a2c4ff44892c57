"""HTTP to a port of this machine, past any proxy that the user has set."""

import contextlib
import http.client
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

DEADLINE_SECONDS = 180


class HttpError(Exception):
    """A server answered with an error's status."""


@dataclass(frozen=True)
class Response:
    status: int
    headers: http.client.HTTPMessage
    text: str

    def json(self) -> Any:
        if self.status >= 400:
            raise HttpError(f"HTTP {self.status}: {self.text[:500]}")
        return json.loads(self.text) if self.text else None


def request(port: int, method: str, path: str, body: object = None, headers: Mapping[str, str] = {}) -> Response:
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=DEADLINE_SECONDS)) as connection:
        payload = None if body is None else json.dumps(body)
        connection.request(method, path, payload, {"Content-Type": "application/json", **headers})
        response = connection.getresponse()
        return Response(response.status, response.headers, response.read().decode())
