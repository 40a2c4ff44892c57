"""JSON messages over a pair of pipes, as both MCP's stdio and Chromium's debugging pipe carry them."""

import json
import select
import time
from typing import IO, Any

from .driver import DEADLINE_SECONDS, ToolError


class Pipe:
    """Both files must be unbuffered."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes], end: bytes) -> None:
        self.reader, self.writer, self.end = reader, writer, end
        self.buffer = bytearray()
        self.last_id = 0

    def send(self, message: dict[str, Any]) -> None:
        try:
            self.writer.write(json.dumps(message).encode() + self.end)
        except BrokenPipeError as error:
            raise ToolError("it has exited") from error

    def ask(self, message: dict[str, Any]) -> int:
        self.last_id += 1
        self.send({"id": self.last_id, **message})
        return self.last_id

    def receive(self, deadline: float) -> dict[str, Any]:
        searched = 0
        while (at := self.buffer.find(self.end, searched)) < 0:
            searched = len(self.buffer)
            if not select.select([self.reader], [], [], max(0, deadline - time.monotonic()))[0]:
                raise ToolError(f"no answer in {DEADLINE_SECONDS} s")
            if not (chunk := self.reader.read(65536)):
                raise ToolError("it has exited")
            self.buffer += chunk
        message: dict[str, Any] = json.loads(self.buffer[:at])
        del self.buffer[: at + 1]
        return message

    def close(self) -> None:
        self.reader.close()
        self.writer.close()
