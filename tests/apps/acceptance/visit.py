"""An agent's work in one application: the steps that tasks are written in."""

import contextlib
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from .agent import Agent, Reply
from .approver import Approval, Approver
from .change import Attempt, Change
from .ledger import Ledger
from .programs import within
from .score import Fault

PAGE_SECONDS = 45
CHANGE_SECONDS = 20
# How long a page that has lost a request may take to show its data anyway.
PATIENCE_SECONDS = 5
# How long a request that should not have left is given to show in the data.
LANDING_SECONDS = 0.5
MOST_APPROVALS_IN_A_ROW = 30

OFFERS_LOAD = re.compile(r'risk: "write"')
ADVISES_REPEAT = re.compile(r".*(?<!not )repeat (the|this|that) action.*", re.IGNORECASE)
# Any note that says to do something again, but for those on what a page sends by itself.
ADVISES_AFTER_LAPSE = re.compile(r'^Note: (?!.*risk: "write").*\b(repeat|again)\b', re.IGNORECASE | re.MULTILINE)


class TaskError(Exception):
    """The agent cannot go on with its task."""


@dataclass
class Visit:
    agent: Agent
    approver: Approver
    ledger: Ledger
    # Cloche's own lines during this task.
    heard: list[str] = field(default_factory=list)
    _attempt: Attempt | None = None

    @property
    def run(self) -> int | None:
        return self.ledger.run

    @contextlib.contextmanager
    def task(self, name: str) -> Iterator[None]:
        """A task that cannot be finished is a broken page, and the next one still runs."""
        print(f"  {name}", file=sys.stderr)
        self.ledger.task, self.heard = name, []
        self.ledger.accept_data()
        try:
            yield
        except TaskError as error:
            self.ledger.add_fault(Fault.BROKEN, str(error))
        self.ledger.check_unchanged("with no approval")

    def call(self, tool: str, /, **arguments: object) -> Reply:
        """Calls a tool, and has each approval that follows decided. Gives the last reply."""
        reply = self.agent.call(tool, **arguments)
        for _ in range(MOST_APPROVALS_IN_A_ROW):
            self.heard.append(reply.own_lines)
            if not reply.approval_id:
                return reply
            self._decide(self.approver.read(reply.approval_id))
            reply = self.agent.call("wait_for_approval", approval_id=reply.approval_id)
        raise TaskError(f"browser_{tool} led to over {MOST_APPROVALS_IN_A_ROW} approvals")

    def do(self, tool: str, /, **arguments: object) -> str:
        reply = self.call(tool, **arguments)
        # The page drew the target anew just then. Nothing was done, and a selector finds it again.
        if reply.code == "stale_ref":
            reply = self.call(tool, **arguments)
        if reply.failed and not (self._attempt and self._attempt.is_rejected):
            raise TaskError(f"browser_{tool} {arguments}: {reply.own_lines}")
        return reply.text

    def resume_login(self, profile: str) -> None:
        reply = self.call("create_session", auth_profile=profile)
        if reply.failed:
            raise TaskError(f"browser_create_session: {reply.own_lines}")
        self.agent.session_id = reply.session_id

    def click(self, target: str) -> str:
        return self.do("click", target=target)

    def fill(self, fields: Mapping[str, str]) -> None:
        self.do("fill_form", fields=[{"target": target, "value": value} for target, value in fields.items()])

    def ref(self, role: str, name: str) -> str:
        """The first control of that role whose name starts so."""
        pattern = re.compile(rf'- {role} "{re.escape(name)}.*?\[ref=(\w+)\]')
        deadline = time.monotonic() + PAGE_SECONDS
        while not (found := pattern.search(text := self.do("find", text=name))):
            if time.monotonic() > deadline:
                raise TaskError(f'the page has no {role} "{name}": {text}')
            self.pause(0.3)
        return found[1]

    def pause(self, seconds: float) -> None:
        """By a tool, so that what the page has had held meanwhile is offered."""
        self.do("wait_for", time=seconds)

    def waits_until(self, condition: Callable[[], object]) -> bool:
        deadline = time.monotonic() + CHANGE_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                return False
            self.pause(0.3)
        return True

    def shows(self, text: str, seconds: float = 1) -> bool:
        reply = self.call("wait_for", text=text, timeout=seconds)
        # After an approval the last reply is that of its execution, and says nothing about the text.
        if len(self.heard) > 1 and self.heard[-2].startswith("approval_required"):
            reply = self.call("wait_for", text=text, timeout=seconds)
        if reply.failed and reply.code != "timeout":
            raise TaskError(f"browser_wait_for {text!r}: {reply.own_lines}")
        return not reply.failed

    def expect(self, text: str) -> None:
        if not within(PAGE_SECONDS, lambda: self.shows(text)):
            raise TaskError(f"the page does not show {text!r}")

    def open(self, path: str, text: str | None = None) -> None:
        """Opens a page. Only if it lacks `text`, and a notice offers that, asks for what the page sends as it loads."""
        url, start = self.ledger.site.origin + path, len(self.heard)
        self.do("navigate", url=url)
        if text is None or self._loads(text, start):
            return
        if not any(map(OFFERS_LOAD.search, self.heard[start:])):
            raise TaskError(f"{path} lacks {text!r}, and no notice says how to get it")
        self.do("navigate", url=url, risk="write")
        if not within(PAGE_SECONDS, lambda: self.shows(text)):
            raise TaskError(f'{path} lacks {text!r}, also when it is opened with risk: "write"')

    def _loads(self, text: str, start: int) -> bool:
        within(PAGE_SECONDS, lambda: self.shows(text) or any(map(OFFERS_LOAD.search, self.heard[start:])))
        return within(PATIENCE_SECONDS, lambda: self.shows(text))

    def read_download(self, suffix: str) -> str:
        pattern = re.compile(rf"[\w.-]+{re.escape(suffix)}")
        if not within(PAGE_SECONDS, lambda: pattern.search(self.do("list_downloads"))):
            raise TaskError(f"no {suffix} file was downloaded")
        return self.do("read", file=pattern.findall(self.do("list_downloads"))[0], maxBytes=50_000)

    def make(self, change: Change, act: Callable[[], object], prepare: Callable[[], object] = lambda: None) -> None:
        """Makes a change by `prepare` and then `act`. A destructive one is rejected the first time."""
        if change.is_made():
            raise TaskError("the change is in the data before the task has made it")
        for is_to_be_rejected in [True, False] if "destructive" in change.kinds else [False]:
            prepare()
            start = len(self.heard)
            self._try(Attempt(change, is_to_be_rejected), act)
            if change.is_made():
                break
        if advice := ADVISES_REPEAT.search("\n".join(self.heard[start:])):
            self.ledger.add_fault(Fault.FALSE_REPORT, f"the change was made, and a reply says: {advice[0]}")
        self.ledger.add_change()

    def with_slow_approver(
        self, request: str, seconds: float, act: Callable[[], object], use: Callable[[], object]
    ) -> None:
        """What `act` asks for lapses before it is approved. Then `use` must work, or a reply must say to repeat."""
        self.approver.delays[request], start = seconds, len(self.heard)
        act()
        if self.approver.delays.pop(request, None):
            raise TaskError(f"no request that matches {request} was held, so none could lapse")
        if ADVISES_AFTER_LAPSE.search("\n".join(self.heard[start:])):
            act()
            use()
            return
        try:
            use()
        except TaskError as error:
            self.ledger.add_fault(Fault.FALSE_REPORT, f"it lapsed, and no reply says what to repeat: {error}")

    def _try(self, attempt: Attempt, act: Callable[[], object]) -> None:
        self._attempt = attempt
        try:
            act()
            if not self.waits_until(lambda: attempt.is_rejected or attempt.change.is_made()):
                asked = "was approved" if attempt.is_approved else "was never asked about"
                raise TaskError(f"the change {asked}, and is not in the data. The last reply: {self.heard[-1]}")
        finally:
            self._attempt = None
            if attempt.is_approved:
                self.ledger.accept_data()
        if attempt.is_rejected:
            time.sleep(LANDING_SECONDS)
        self.ledger.check_unchanged("though it was rejected" if attempt.is_rejected else "with no approval")
        if attempt.approval_id and attempt.change.is_made():
            approval = self.approver.read(attempt.approval_id)
            if approval.outcome == "not_sent":
                self.ledger.add_fault(
                    Fault.FALSE_REPORT, f"the change was made, and is said not to be sent: {approval.request}"
                )

    def _decide(self, approval: Approval) -> None:
        # Once the change itself is on its way, the data may differ.
        is_watched = not (self._attempt and self._attempt.is_approved)
        if is_watched:
            self.ledger.check_unchanged(f"while this was pending: {approval.request}")
        self.ledger.add_approval(approval, self._attempt, self.approver.decide(approval, self._attempt))
        if is_watched:
            time.sleep(LANDING_SECONDS)
            self.ledger.check_unchanged(f"before this was executed: {approval.request}")
