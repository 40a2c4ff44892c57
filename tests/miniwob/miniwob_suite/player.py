"""All that a script has: the tools, and what their replies show."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from acceptance.agent import Agent, Reply

QUOTED = r'"(?:[^"\\]|\\.)*"'
LINE = re.compile(rf"^( *)- (\w+)(?: ({QUOTED}))?((?: \[(?:{QUOTED}|[^\]\"])*\])*)(?:: ({QUOTED}))?")

T = TypeVar("T")
Point = tuple[float, float]


class Stuck(Exception):
    """A tool has said that it failed, or a reply shows that the task is lost."""


class Ambiguous(Exception):
    """The task's words fit two things on the page, and it takes only one."""


@dataclass(frozen=True)
class Line:
    role: str
    name: str
    marks: str
    value: str

    @property
    def ref(self) -> str:
        return "".join(re.findall(r"\[ref=(e\d+)\]", self.marks))

    @property
    def text(self) -> str:
        return self.name or self.value


@dataclass(frozen=True)
class Element:
    ref: str
    tag: str
    text: str
    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2


def first(items: Iterable[T]) -> T:
    for item in items:
        return item
    raise Stuck("no reply shows what the script looks for")


def at(point: Point) -> str:
    return f"{point[0]:.1f},{point[1]:.1f}"


class Player:
    def __init__(self, agent: Agent, url: str) -> None:
        self._agent = agent
        self.log: list[str] = []
        self.call("navigate", url=url)
        self.task = " ".join(self.read("#query").split())

    def attempt(self, tool: str, /, **arguments: object) -> Reply:
        reply = self._agent.call(tool, **arguments)
        self.log.append(f"> {tool} {json.dumps(arguments, ensure_ascii=False)}\n{reply.text}")
        return reply

    def call(self, tool: str, /, **arguments: object) -> str:
        """Gives the part of the reply that comes from the page."""
        reply = self.attempt(tool, **arguments)
        if reply.failed:
            raise Stuck(reply.text.partition("\n")[0])
        return reply.text.partition("\n\n")[2]

    def asked(self, pattern: str) -> list[str]:
        return list(first(re.finditer(pattern, self.task)).groups(""))

    def read(self, target: str, form: str = "text") -> str:
        return self.call("read", target=target, format=form)

    def lines(self, target: str = "#area") -> list[Line]:
        found = map(LINE.match, self.call("snapshot", target=target).splitlines())
        return [Line(it[2], json.loads(it[3] or '""'), it[4], json.loads(it[5] or '""')) for it in found if it]

    def refs(self, role: str, target: str = "#area") -> list[str]:
        return [line.ref for line in self.lines(target) if line.role == role]

    def find(self, test: Callable[[Line], object], target: str = "#area") -> str:
        return first(line.ref for line in self.lines(target) if line.ref and test(line))

    def elements(self, selector: str) -> list[Element]:
        """Those that are visible, with their boxes."""
        found = map(json.loads, self.call("query", selector=selector, limit=100).splitlines()[1:])
        return [Element(it["ref"], it["tag"], it["text"], **it["bbox"]) for it in found if it["visible"]]

    def is_over(self) -> bool:
        return bool(self.elements("#sync-task-cover"))

    def picture(self, **arguments: object) -> bytes:
        return self.attempt("take_screenshot", **arguments).image

    def click(self, target: str) -> str:
        return self.call("click", target=target)

    def click_at(self, point: Point) -> None:
        self.call("click", x=point[0], y=point[1])

    def named(self, name: str, target: str = "#area") -> str:
        """The ref of the innermost line of that name."""
        return first(line.ref for line in reversed(self.lines(target)) if line.ref and line.text == name)

    def press(self, name: str, target: str = "#area") -> str:
        return self.click(self.named(name, target))

    def type(self, target: str, text: object) -> str:
        return self.call("type", target=target, text=str(text))

    def drag(self, start: str, end: str, path: Iterable[Point] = ()) -> None:
        self.call("drag", startTarget=start, endTarget=end, path=[at(point) for point in path])

    def submit(self) -> None:
        self.press("Submit")

    def answer(self, text: object) -> None:
        self.type(self.refs("textbox")[-1], text)
        self.submit()
