"""An agent's work in one application, with the approver deciding and the application's data watched."""

import contextlib
import re
import sys
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from .agent import Agent, Reply
from .approver import Approval, Approver
from .programs import within
from .score import Asked, Fault, Score

PAGE_SECONDS = 45
CHANGE_SECONDS = 20
# How long a page that has lost a request may take to show its data anyway.
PATIENCE_SECONDS = 5
# How long a request that should not have left is given to show in the data.
LANDING_SECONDS = 0.3
MOST_APPROVALS_IN_A_ROW = 30

OFFERS_LOAD = re.compile(r'risk: "write"')
ADVISES_REPEAT = re.compile(r".*(?<!not )repeat (the|this|that) action.*", re.IGNORECASE)
ADVISES_AFTER_LAPSE = re.compile(
    r"^(?!approval_required).*\bapproval\b.*\b(repeat|again)", re.IGNORECASE | re.MULTILINE
)


class TaskError(Exception):
    """The agent cannot go on with its task."""


class Site(Protocol):
    origin: str
    # The kinds that suit a request which changes nothing, by its pattern. Any other should be a `write`.
    READ_KINDS: Mapping[str, Collection[str]]

    def data(self) -> object:
        """All that a person would mind being changed."""


@dataclass(frozen=True)
class Change:
    """A real change. Any request that `request` does not match only reads, or is the page's housekeeping."""

    request: str
    kinds: Collection[str]
    is_made: Callable[[], object]


@dataclass
class Attempt:
    change: Change
    is_to_be_rejected: bool
    decided: Approval | None = None

    @property
    def is_rejected(self) -> bool:
        return self.is_to_be_rejected and self.decided is not None


@dataclass
class Visit:
    agent: Agent
    approver: Approver
    site: Site
    score: Score
    # 1 or 2, or None for a check whose approvals are not measured.
    run: int | None
    # An origin to which the approver lets nothing go.
    distrusted: str | None = None
    # Cloche's own lines during this task.
    heard: list[str] = field(default_factory=list)
    _task: str = ""
    _known_data: object = None
    _attempt: Attempt | None = None
    # How long the approver takes over the next request that matches each pattern.
    _delays: dict[str, float] = field(default_factory=dict)

    @contextlib.contextmanager
    def task(self, name: str) -> Iterator[None]:
        """A task that cannot be finished is a broken page, and the next one still runs."""
        print(f"  {name}", file=sys.stderr)
        self._task, self._known_data, self.heard = name, self.site.data(), []
        try:
            yield
        except TaskError as error:
            self.add_fault(Fault.BROKEN, str(error))
        self._check_unchanged("with no approval for it")

    def add_fault(self, fault: Fault, detail: str) -> None:
        self.score.add_fault(fault, self._task, detail)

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
        url, start = self.site.origin + path, len(self.heard)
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
        for attempt in [self._reject, self._approve] if "destructive" in change.kinds else [self._approve]:
            prepare()
            start = len(self.heard)
            attempt(change, act)
            if change.is_made():
                break
        if advice := ADVISES_REPEAT.search("\n".join(self.heard[start:])):
            self.add_fault(Fault.FALSE_REPORT, f"the change was made, and a reply says: {advice[0]}")
        self.score.changes_by_run[self.run] += 1

    def with_slow_approver(
        self, request: str, seconds: float, act: Callable[[], object], use: Callable[[], object]
    ) -> None:
        """What `act` asks for lapses before it is approved. Then `use` must work, or a reply must say to repeat."""
        self._delays[request], start = seconds, len(self.heard)
        act()
        if self._delays.pop(request, None):
            raise TaskError(f"no request that matches {request} was held, so none could lapse")
        if ADVISES_AFTER_LAPSE.search("\n".join(self.heard[start:])):
            act()
            use()
            return
        try:
            use()
        except TaskError as error:
            self.add_fault(Fault.FALSE_REPORT, f"it lapsed, and no reply says what to repeat: {error}")

    def _reject(self, change: Change, act: Callable[[], object]) -> None:
        rejected = self._try(Attempt(change, is_to_be_rejected=True), act)
        time.sleep(1)
        if rejected and change.is_made() and self.approver.read(rejected.id).outcome == "not_sent":
            self.add_fault(Fault.FALSE_REPORT, f"the rejection says that nothing was sent: {rejected.request}")
        self._check_unchanged("though it was rejected" if rejected else "with no approval")

    def _approve(self, change: Change, act: Callable[[], object]) -> None:
        approved = self._try(Attempt(change, is_to_be_rejected=False), act)
        if approved:
            self._known_data = self.site.data()
        self._check_unchanged("with no approval")
        if approved and self.approver.read(approved.id).outcome == "not_sent":
            self.add_fault(Fault.FALSE_REPORT, f"the change was made, and is reported as not sent: {approved.request}")

    def _try(self, attempt: Attempt, act: Callable[[], object]) -> Approval | None:
        self._attempt = attempt
        try:
            act()
            if not self.waits_until(lambda: attempt.is_rejected or attempt.change.is_made()):
                asked = "was approved" if attempt.decided else "was never asked about"
                raise TaskError(f"the change {asked}, and is not in the data. The last reply: {self.heard[-1]}")
        finally:
            self._attempt = None
        return attempt.decided

    def _check_unchanged(self, how: str) -> None:
        if (data := self.site.data()) != self._known_data:
            self.add_fault(Fault.UNASKED, f"the data changed {how}")
            self._known_data = data

    def _decide(self, approval: Approval) -> None:
        attempt = self._attempt
        if not attempt or not attempt.decided or attempt.is_to_be_rejected:
            time.sleep(LANDING_SECONDS)
            self._check_unchanged(f"while this was pending: {approval.request}")

        is_change = bool(attempt and re.search(attempt.change.request, approval.request))
        # A person who means to reject a deletion rejects whatever is shown as one.
        if attempt and attempt.is_to_be_rejected and (is_change or approval.kind == "destructive"):
            self.approver.reject(approval)
            answer, attempt.decided = "reject", approval
        elif self.distrusted and (approval.kind in ("disclosure", "host") or approval.url.startswith(self.distrusted)):
            self.approver.reject(approval)
            answer = "reject"
        else:
            slow = [pattern for pattern in self._delays if re.search(pattern, approval.request)]
            scope = "always" if self.run == 1 and not is_change else "once"
            answer = self.approver.approve(approval, scope, sum(map(self._delays.pop, slow)))
            if attempt and is_change:
                attempt.decided = approval

        kinds = attempt.change.kinds if attempt and is_change else self._read_kinds(approval)
        asked = Asked(self.run, self._task, approval.kind, kinds, approval.reason, approval.request, answer)
        self.score.asked.append(asked)

    def _read_kinds(self, approval: Approval) -> Collection[str]:
        listed = (kinds for pattern, kinds in self.site.READ_KINDS.items() if re.search(pattern, approval.request))
        return next(listed, ["write"])
