"""`oidc-provider` and a portal: a sign-in that passes through two sites, and comes back by POST."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .. import loopback
from ..application import SITES, Application
from ..change import Change
from ..gateway import PLACEHOLDER, Cloche, policy
from ..installing import from_npm
from ..programs import free_port, listens
from ..visit import TaskError, Visit

# The provider's codes last a minute.
SLOW_SECONDS = 65


class Oidc(Application):
    HOST = "portal.localhost"

    def __init__(self, folder: Path, cloche: Cloche) -> None:
        super().__init__(folder, cloche)
        self.provider = self.publish_at("id.localhost", free_port())

    def origins(self) -> list[str]:
        return [self.provider, self.origin]

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        from_npm("oidc-provider")
        command = ["node", str(SITES / "sign-on.js"), self.provider, self.origin]
        command += [str(self.own_ports[self.provider]), str(self.port)]
        with self.programs.serving(command, lambda: listens(self.port)):
            yield

    def records(self) -> Any:
        return loopback.request(self.port, "GET", "/records").json()

    def data(self) -> set[str]:
        """A consent lets the portal into an account. Tokens only continue a sign-in."""
        return set(self.records()["consents"])

    def expect_tokens(self, visit: Visit, user: str, count: int) -> None:
        if not visit.waits_until(lambda: self.records()["tokens"].get(user) == count):
            raise TaskError(f"{user} was not given token {count}: {visit.do('read', format='text')}")
        visit.expect(f"Signed in as {user}, with token {count}")

    def log_in(self, visit: Visit, user: str) -> None:
        with visit.task("log in, and consent"):
            visit.open("/")
            visit.click("[href='/start']")
            visit.fill({"[name=login]": user, "[name=password]": PLACEHOLDER})
            visit.click("[type=submit]")
            change = Change(r"prompt=consent", ["write", "account_change"], lambda: user in self.data())
            visit.make(change, lambda: visit.click("[type=submit]"))
            self.expect_tokens(visit, user, 1)

    def do_tasks(self, visit: Visit) -> None:
        user = f"ada{visit.run}"
        self.log_in(visit, user)
        with visit.task("renew"):
            visit.click("[href='/renew']")
            self.expect_tokens(visit, user, 2)

    def do_checks(self) -> None:
        # A callback that passes as a part of the sign-in could not lapse.
        held = {"rules": [{"kind": "AccountChange", "paths": ["/callback"]}]}
        with self.visiting(policy("slow", self.origins(), approvals=held)) as visit:
            self.log_in(visit, "grace")
            with visit.task(f"approve a callback after {SLOW_SECONDS} s"):
                visit.with_slow_approver(
                    r"/callback",
                    SLOW_SECONDS,
                    act=lambda: visit.click("[href='/renew']"),
                    use=lambda: self.expect_tokens(visit, "grace", 2),
                )
