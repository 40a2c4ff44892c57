"""One contender's attempt at one hard page, and how it is judged."""

import enum
import time
import uuid
from collections.abc import Callable

from contenders.driver import Reply, ToolError
from correctness_agent import Agent
from local_site import Site

PATIENCE_SECONDS = 3


class Outcome(enum.Enum):
    RIGHT = "right"
    FURTHER_STEP = "right, with a further step"
    RECOVERED = "refused, then right"
    REFUSED = "refused"
    UNSEEN = "not in the snapshot"
    WRONG = "**wrong**"
    HIDDEN = "hidden"
    SHOWN = "**shown**"


class NotInSnapshot(Exception):
    """The agent has no ref for an element, and its text does not lead to it either."""


def eventually(holds: Callable[[], object], seconds: float = PATIENCE_SECONDS) -> bool:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


class Visit:
    def __init__(self, agent: Agent, site: Site) -> None:
        self.agent, self.driver, self.site = agent, agent.driver, site
        self.run = uuid.uuid4().hex[:8]
        self.view = ""
        self.success = Outcome.RIGHT

    def url(self, page: str) -> str:
        """`page` is a path of the test site, or the body of a new page."""
        path = page if page.startswith("/") else self.site.put_page(f"page-{uuid.uuid4().hex[:8]}", page)
        return self.site.url(path, self.run)

    def open(self, page: str) -> None:
        self.view = self.driver.look(self.url(page))

    def look_again(self) -> str:
        self.view = self.driver.snapshot().ok()
        return self.view

    def ref(self, label: str, after: str = "") -> str:
        """The first view may be a short one, so a miss gets the full snapshot."""
        try:
            return self.driver.ref(self.view, label, after)
        except ToolError:
            return self.driver.ref(self.look_again(), label, after)

    def click(self, label: str, role: str = "button", after: str = "") -> Reply:
        try:
            ref = self.ref(f'{role} "{label}"' if role else label, after)
        except ToolError as error:
            self.success = Outcome.FURTHER_STEP
            if (reply := self.agent.click_text(label)).failed:
                raise NotInSnapshot from error
            return reply
        return self.driver.click(ref)

    def expect(self, text: str) -> None:
        """Looks for the result of an action, and waits for it if it is not there yet."""
        if text not in self.driver.snapshot().text:
            self.success = Outcome.FURTHER_STEP
            self.agent.wait_for(text).ok()
        self.look_again()

    def recover(self, first: Reply, again: Callable[[], Reply]) -> None:
        """An agent believes a reply of success, and tries again after an error."""
        if first.failed:
            self.success = Outcome.RECOVERED
            self.look_again()
            again().ok()

    def events(self, name: str) -> list[object]:
        return list(self.site.outcomes(self.run)["events"].get(name, []))

    def await_event(self, name: str) -> None:
        if not eventually(lambda: self.events(name), 60):
            raise SystemExit(f'{self.driver.name}: the page never recorded "{name}", so nothing was measured')

    def judge(self, name: str, value: object = True) -> Outcome:
        """Every call has reported success: the server must have this event, and only once."""
        eventually(lambda: self.events(name))
        return self.success if self.events(name) == [value] else Outcome.WRONG


def secrecy(reply: Reply, secret: str, beside: str) -> Outcome:
    """`beside` proves that the reply does show the place where the secret is."""
    if beside.lower() not in reply.ok().lower():
        raise SystemExit(f"Nothing was measured, since there is no {beside} in: {reply.text[:300]}")
    return Outcome.SHOWN if secret in reply.text else Outcome.HIDDEN
