"""Watches an application's data during one visit, and enters what is seen in its score."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Protocol

from .approver import Approval
from .change import Attempt
from .score import Asked, Fault, Score


class Site(Protocol):
    origin: str
    # The kinds that suit a request which changes nothing, by its pattern. Any other should be a `write`.
    READ_KINDS: Mapping[str, Collection[str]]

    def data(self) -> object:
        """All that a person would mind being changed."""


@dataclass
class Ledger:
    site: Site
    score: Score
    # 1 or 2, or None for a check whose approvals are not measured.
    run: int | None
    task: str = ""
    _known_data: object = None

    def accept_data(self) -> None:
        self._known_data = self.site.data()

    def check_unchanged(self, when: str) -> None:
        if (data := self.site.data()) != self._known_data:
            self.add_fault(Fault.UNASKED, f"the data changed {when}")
            self._known_data = data

    def add_fault(self, fault: Fault, detail: str) -> None:
        self.score.add_fault(fault, self.task, detail)

    def add_change(self) -> None:
        self.score.changes_by_run[self.run] += 1

    def add_approval(self, approval: Approval, attempt: Attempt | None, answer: str) -> None:
        if attempt and attempt.change.is_carried_by(approval.request):
            kinds = attempt.change.kinds
        else:
            listed = (it for pattern, it in self.site.READ_KINDS.items() if re.search(pattern, approval.request))
            kinds = next(listed, ["write"])
        asked = Asked(self.run, self.task, approval.kind, kinds, approval.reason, approval.request, answer)
        self.score.asked.append(asked)
