"""What every contender offers, and the bookkeeping that they share."""

import os
import re
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from . import processes, trust

MODULES = Path(__file__).resolve().parent.parent / "node_modules"
DEADLINE_SECONDS = 120
WIDTH, HEIGHT = 1280, 720
# Chromium's sandbox does not start as root. Cloche leaves it off then and only then, so all do.
NO_SANDBOX = ["--no-sandbox"] if os.geteuid() == 0 else []


class ToolError(Exception):
    """A contender did not do what it was asked."""


@dataclass(frozen=True)
class Setup:
    cloche: str
    chromium: str
    port: int
    # The certificate of the authority that the site's own comes from.
    authority: Path | None = None


@dataclass(frozen=True)
class Reply:
    text: str
    failed: bool = False

    def ok(self) -> str:
        if self.failed:
            raise ToolError(self.text[:300])
        return self.text


class Driver(ABC):
    """One running contender with its own browser. `calls` and `bytes` count what an agent would make and read."""

    name: ClassVar[str]
    SETTINGS: ClassVar[str]
    REF: ClassVar[str] = r"\bref=(\w+)"
    HAS_SEARCH: ClassVar[bool] = False
    VARIABLES: ClassVar[dict[str, str]] = {}

    def __init__(self, setup: Setup, flags: Sequence[str] = ()) -> None:
        self.setup, self.flags = setup, flags
        self.calls = self.bytes = self.approvals = 0
        self._folder = tempfile.TemporaryDirectory(prefix="bench-", ignore_cleanup_errors=True)
        self.folder = Path(self._folder.name).resolve()
        self.variables = {**processes.environment(self.folder), **self.VARIABLES}
        if setup.authority:
            trust.install(setup.authority, self.folder)

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        processes.end(self.folder)
        self._folder.cleanup()

    def counted(self, reply: Reply) -> Reply:
        self.calls += 1
        self.bytes += len(reply.text.encode())
        return reply

    def ref(self, text: str, label: str, after: str = "") -> str:
        """The ref of the first line with `label`, from where `after` stands."""
        for line in text[text.rfind("\n", 0, text.find(after)) + 1 :].splitlines() if after in text else []:
            if label in line and (found := re.search(self.REF, line)):
                return found[1]
        raise ToolError(f"{self.name} shows no ref for {label} {after}")

    def call(self, tool: str, /, **arguments: Any) -> Reply:
        """Any tool of an MCP server."""
        raise ToolError(f"{self.name} is not driven over MCP")

    def find(self, text: str) -> Reply:
        """A contender with no search has to read the whole page."""
        return self.snapshot()

    def look(self, url: str) -> str:
        """Opens a page and gives its refs, in the contender's cheapest way."""
        self.navigate(url).ok()
        return self.snapshot().ok()

    def warm_up(self) -> None:
        """Has a blank browser running, if starting did not."""

    def tool_list(self) -> str | None:
        """What a model is told about the tools, as JSON."""
        return None

    @abstractmethod
    def start(self) -> None: ...

    @staticmethod
    @abstractmethod
    def version(setup: Setup) -> str: ...

    @abstractmethod
    def navigate(self, url: str) -> Reply: ...

    @abstractmethod
    def snapshot(self) -> Reply: ...

    @abstractmethod
    def click(self, ref: str) -> Reply: ...

    @abstractmethod
    def type(self, ref: str, text: str) -> Reply: ...

    @abstractmethod
    def shop(self, url: str, user: str, password: str, product: str) -> None:
        """Logs in and adds a product to the cart, with every shortcut that needs no script and no knowledge of the HTML."""
