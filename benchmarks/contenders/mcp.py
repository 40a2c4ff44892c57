"""A contender that is an MCP server on stdio."""

import json
import subprocess
import time
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .driver import DEADLINE_SECONDS, MODULES, Driver, Reply, ToolError
from .pipe import Pipe


def package_version(package: str) -> str:
    return str(json.loads((MODULES / package / "package.json").read_text())["version"])


class Client:
    def __init__(self, command: Sequence[str], folder: Path, variables: dict[str, str]) -> None:
        self.log = folder / "stderr"
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, cwd=folder, env=variables
            )
        assert self.process.stdout and self.process.stdin
        self.pipe = Pipe(self.process.stdout, self.process.stdin, b"\n")
        client = {"name": "benchmarks", "version": "1"}
        self.result("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
        self.pipe.send({"jsonrpc": "2.0", "method": "notifications/initialized"})

    def request(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        deadline = time.monotonic() + DEADLINE_SECONDS
        try:
            asked = self.pipe.ask({"jsonrpc": "2.0", "method": method, "params": params})
            while (message := self.pipe.receive(deadline)).get("id") != asked or "method" in message:
                pass
        except ToolError as error:
            raise ToolError(f"{error}: {self.log.read_text()[-500:]}") from error
        return message

    def result(self, method: str, params: dict[str, Any]) -> Any:
        message = self.request(method, params)
        if "error" in message:
            raise ToolError(message["error"]["message"])
        return message["result"]

    def tool_list(self) -> str:
        page = self.result("tools/list", {})
        tools = page["tools"]
        while cursor := page.get("nextCursor"):
            page = self.result("tools/list", {"cursor": cursor})
            tools += page["tools"]
        return json.dumps(tools, ensure_ascii=False, separators=(",", ":"))

    def close(self) -> None:
        self.pipe.close()
        self.process.kill()
        self.process.wait()


class McpDriver(Driver):
    client: Client | None = None

    @abstractmethod
    def command_line(self) -> list[str]: ...

    def start(self) -> None:
        self.client = Client([*self.command_line(), *self.flags], self.folder, self.variables)

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        if self.client:
            self.client.close()

    def call(self, tool: str, /, **arguments: Any) -> Reply:
        assert self.client
        message = self.client.request("tools/call", {"name": tool, "arguments": arguments})
        if "error" in message:
            return self.counted(Reply(message["error"]["message"], failed=True))
        text = "\n".join(part["text"] for part in message["result"]["content"] if part["type"] == "text")
        return self.counted(Reply(text, message["result"].get("isError", False)))

    def tool_list(self) -> str:
        assert self.client
        return self.client.tool_list()
