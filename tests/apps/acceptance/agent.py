"""One MCP connection to the gateway, which has a browser of its own."""

import base64
import contextlib
import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from . import loopback

REVISION = "2025-11-25"


@dataclass(frozen=True)
class Reply:
    text: str
    failed: bool
    image: bytes = b""

    @property
    def code(self) -> str | None:
        return self.text.partition(":")[0] if self.failed else None

    @property
    def approval_id(self) -> str | None:
        """Also of a note: a new session is no failure when its first page is held."""
        found = re.search(r"approval_required: .*/ui/approvals/([\w-]+)", self.own_lines)
        return found[1] if found else None

    @property
    def session_id(self) -> str | None:
        found = re.search(r"\bs-[0-9a-f]+", self.text)
        return found[0] if found else None

    @property
    def own_lines(self) -> str:
        """What Cloche says itself. The rest comes from the page."""
        return self.text.partition("\n\n")[0]


class Agent:
    def __init__(self, port: int) -> None:
        # The session that calls go to, where that is not the connection's own.
        self.session_id: str | None = None
        self._port = port
        self._ids = itertools.count(1)
        self._headers = {"Accept": "application/json, text/event-stream"}
        client = {"name": "acceptance", "version": "1"}
        opened = self._ask("initialize", {"protocolVersion": REVISION, "capabilities": {}, "clientInfo": client})
        self._headers |= {"Mcp-Session-Id": opened.headers["Mcp-Session-Id"], "MCP-Protocol-Version": REVISION}
        self._post({"method": "notifications/initialized"})

    def _post(self, message: dict[str, Any]) -> loopback.Response:
        return loopback.request(self._port, "POST", "/mcp", {"jsonrpc": "2.0", **message}, self._headers)

    def _ask(self, method: str, params: dict[str, Any]) -> loopback.Response:
        return self._post({"id": next(self._ids), "method": method, "params": params})

    def call(self, tool: str, /, **arguments: object) -> Reply:
        if self.session_id and tool not in ("create_session", "wait_for_approval"):
            arguments = {"session_id": self.session_id, **arguments}
        response = self._ask("tools/call", {"name": f"browser_{tool}", "arguments": arguments})
        events = re.findall(r"^data: ?(\{.*)", response.text, re.MULTILINE)
        message = json.loads(events[-1]) if events else response.json()
        if "error" in message:
            raise loopback.HttpError(f"browser_{tool}: {message['error']}")
        parts = [part["text"] for part in message["result"]["content"] if part["type"] == "text"]
        image = "".join(part["data"] for part in message["result"]["content"] if part["type"] == "image")
        return Reply("\n".join(parts), message["result"].get("isError", False), base64.b64decode(image))

    def close(self) -> None:
        loopback.request(self._port, "DELETE", "/mcp", headers=self._headers)


@contextlib.contextmanager
def connected(port: int) -> Iterator[Agent]:
    with contextlib.closing(Agent(port)) as agent:
        yield agent
