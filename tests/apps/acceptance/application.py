"""What the suite needs of an application, and the order in which it is put to use."""

import contextlib
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from .agent import connected
from .approver import Approver
from .gateway import Cloche, policy
from .https import nginx
from .ledger import Ledger
from .programs import ProgramError, Programs, free_port
from .score import RUNS, Fault, Score
from .visit import Visit

SITES = Path(__file__).resolve().parent.parent / "sites"


class Application(ABC):
    HOST: str
    READ_KINDS: Mapping[str, Collection[str]] = {}

    def __init__(self, folder: Path, cloche: Cloche) -> None:
        self.folder, self.cloche = folder, cloche
        self.programs = Programs(folder)
        self.port = free_port()
        self.own_ports: dict[str, int] = {}
        self.origin = self.publish_at(self.HOST, self.port)
        self.score = Score()

    def publish_at(self, host: str, port: int) -> str:
        """Gives the origin by which a browser reaches that port."""
        origin = f"https://{host}:{free_port()}" if self.cloche.authority else f"http://{host}:{port}"
        self.own_ports[origin] = port
        return origin

    @abstractmethod
    def running(self) -> contextlib.AbstractContextManager[None]:
        """Installs the application, and serves it with no data but its administrator."""

    @abstractmethod
    def data(self) -> object:
        """All that a person would mind being changed, from the application's database, files or API."""

    @abstractmethod
    def do_tasks(self, visit: Visit) -> None:
        """Seeds new objects, and works on them by tools alone."""

    @abstractmethod
    def do_checks(self) -> None:
        """What needs another policy, a slow approver or a hijacked agent."""

    def origins(self) -> list[str]:
        """The allowlist. The password is for the first."""
        return [self.origin]

    def measure(self) -> Score:
        authority = self.cloche.authority
        with self.running(), nginx(authority, self.own_ports) if authority else contextlib.nullcontext():
            for run in RUNS:
                print(f"{self.HOST}, run {run}", file=sys.stderr)
                # Cloche starts anew, so the second run gains only from what the first has stored.
                with self.visiting(policy("default", self.origins()), run) as visit:
                    self.do_tasks(visit)
            print(f"{self.HOST}, checks", file=sys.stderr)
            self.do_checks()
        return self.score

    @contextlib.contextmanager
    def visiting(self, policy_text: str, run: int | None = None, cloche: Cloche | None = None) -> Iterator[Visit]:
        with (cloche or self.cloche).serving(policy_text) as gateway, connected(gateway.port) as agent:
            yield Visit(agent, Approver(gateway, "always" if run == 1 else "once"), Ledger(self, self.score, run))

    @contextlib.contextmanager
    def checking(self, name: str) -> Iterator[None]:
        """A policy that Cloche does not start with fails this check, and no other."""
        try:
            yield
        except ProgramError as error:
            self.score.add_fault(Fault.BROKEN, name, str(error))
