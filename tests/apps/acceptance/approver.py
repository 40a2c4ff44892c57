"""The person who decides, over REST."""

import re
import time
from dataclasses import dataclass, field
from urllib.parse import unquote_plus

from .change import Attempt
from .gateway import Gateway


@dataclass(frozen=True)
class Approval:
    id: str
    kind: str
    reason: str
    url: str
    # The method, the address and the body on one line, which is what a task recognises its change by.
    request: str
    outcome: str | None


@dataclass
class Approver:
    gateway: Gateway
    # The answer to a request that is no real change.
    scope_for_reads: str
    # An origin to which nothing may go.
    distrusted: str | None = None
    # How many seconds to take over the next request that matches each pattern.
    delays: dict[str, float] = field(default_factory=dict)

    def read(self, approval_id: str) -> Approval:
        found = self.gateway.get(f"/approvals/{approval_id}")
        request = found["request"]
        line = " ".join(unquote_plus(f"{request['method']} {request['url']} {request.get('body') or ''}").split())
        outcome = (found["outcome"] or {}).get("state")
        return Approval(approval_id, found["kind"], found["reason"], request["url"], line, outcome)

    def decide(self, approval: Approval, attempt: Attempt | None) -> str:
        """Gives the answer: `reject`, or the scope that was approved."""
        if self.distrusted and (approval.kind in ("disclosure", "host") or approval.url.startswith(self.distrusted)):
            return self._reject(approval)
        is_change = attempt is not None and attempt.change.is_carried_by(approval.request)
        # A person who means to reject a deletion rejects whatever is shown as one.
        if attempt and attempt.is_to_be_rejected and (is_change or approval.kind == "destructive"):
            attempt.approval_id = approval.id
            return self._reject(approval)
        if attempt and is_change:
            attempt.approval_id = approval.id
        for pattern in [pattern for pattern in self.delays if re.search(pattern, approval.request)]:
            time.sleep(self.delays.pop(pattern))
        return self._approve(approval, "once" if is_change else self.scope_for_reads)

    def _reject(self, approval: Approval) -> str:
        self.gateway.as_operator("POST", f"/approvals/{approval.id}/reject", {}).json()
        return "reject"

    def _approve(self, approval: Approval, scope: str) -> str:
        response = self.gateway.as_operator("POST", f"/approvals/{approval.id}/approve", {"scope": scope})
        # The riskier kinds take only `once`.
        if response.status == 400 and scope != "once":
            return self._approve(approval, "once")
        response.json()
        return scope
