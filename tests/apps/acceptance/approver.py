"""The person who decides, over REST."""

import time
from dataclasses import dataclass
from urllib.parse import unquote_plus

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

    def read(self, approval_id: str) -> Approval:
        found = self.gateway.get(f"/approvals/{approval_id}")
        request = found["request"]
        line = " ".join(unquote_plus(f"{request['method']} {request['url']} {request.get('body') or ''}").split())
        outcome = (found["outcome"] or {}).get("state")
        return Approval(approval_id, found["kind"], found["reason"], request["url"], line, outcome)

    def reject(self, approval: Approval) -> None:
        self.gateway.as_operator("POST", f"/approvals/{approval.id}/reject", {}).json()

    def approve(self, approval: Approval, scope: str, after_seconds: float = 0) -> str:
        """Gives the scope that was taken: the riskier kinds take only `once`."""
        time.sleep(after_seconds)
        response = self.gateway.as_operator("POST", f"/approvals/{approval.id}/approve", {"scope": scope})
        if response.status == 400 and scope != "once":
            return self.approve(approval, "once")
        response.json()
        return scope
