"""A real change to an application's data, and one attempt at making it."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class Change:
    # A pattern. Any request that it does not match only reads, or is the page's housekeeping.
    request: str
    # The kinds that suit its approval.
    kinds: Collection[str]
    is_made: Callable[[], object]

    def is_carried_by(self, request: str) -> bool:
        return re.search(self.request, request) is not None


@dataclass
class Attempt:
    change: Change
    is_to_be_rejected: bool
    # The approval on which the approver decided this attempt.
    approval_id: str | None = None

    @property
    def is_rejected(self) -> bool:
        return self.is_to_be_rejected and self.approval_id is not None

    @property
    def is_approved(self) -> bool:
        return not self.is_to_be_rejected and self.approval_id is not None
