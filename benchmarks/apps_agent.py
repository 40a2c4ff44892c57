"""The steps of a real task, in each contender's own words.

An agent knows what it wants, and not the page's HTML. So it looks once at each page that it acts on, in
its tool's smallest view that has all the controls, and uses refs from that. It fills a form in as few calls
as the tool allows, and checks the result in the cheapest way. No script is run in the page.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from acceptance.gateway import PASSWORD, PLACEHOLDER, policy
from contenders.agent_browser import AgentBrowser
from contenders.cloche import Cloche
from contenders.driver import Driver, Setup, ToolError
from contenders.playwright import Playwright


@dataclass(frozen=True)
class Control:
    role: str
    # How its name starts.
    name: str
    # For a field: its text, its option, or "true" to tick it.
    value: str = ""


class Agent(ABC):
    PASSWORD: ClassVar[str] = PASSWORD
    driver: Driver
    view = ""

    @abstractmethod
    def __init__(self, setup: Setup, origin: str) -> None: ...

    def open(self, url: str) -> None:
        self.view = self.driver.look(url)

    def ref(self, control: Control) -> str:
        """A whole name is preferred to a longer one. Some tools give a name in the case that CSS shows it in."""
        view, label = self.view.lower(), f'{control.role} "{control.name}'.lower()
        return self.driver.ref(view, f'{label}"' if f'{label}"' in view else label)

    @abstractmethod
    def submit(self, fields: Sequence[Control], button: Control, result: str, goes_on: bool = False) -> None:
        """Fills the fields, clicks, and sees the text `result`. With `goes_on`, it also looks at that page."""


class ClocheAgent(Agent):
    """With the policy of tests/apps/run: the default mode, and the password as a secret."""

    PASSWORD = PLACEHOLDER
    driver: Cloche

    def __init__(self, setup: Setup, origin: str) -> None:
        self.driver = Cloche(setup, ["--policy=policy.yaml"])
        (self.driver.folder / "policy.yaml").write_text(policy("default", [origin]))

    def ref(self, control: Control) -> str:
        """Its view is bounded, so what is not in it has to be searched for."""
        try:
            return super().ref(control)
        except ToolError:
            self.view += "\n" + self.driver.find(control.name).ok()
            return super().ref(control)

    def submit(self, fields: Sequence[Control], button: Control, result: str, goes_on: bool = False) -> None:
        values = [{"target": self.ref(field), "value": field.value} for field in fields]
        target = self.ref(button)
        if values:
            self.view = self.driver.batch(("fill_form", {"fields": values}), ("click", {"target": target})).ok()
        else:
            self.view = self.driver.click(target).ok()
        if result not in self.view:
            self.view += "\n" + self.driver.call("browser_wait_for", text=result).ok()


class PlaywrightAgent(Agent):
    driver: Playwright

    def __init__(self, setup: Setup, origin: str) -> None:
        self.driver = Playwright(setup)

    def ref(self, control: Control) -> str:
        """A disabled control has no ref. A selector made of its role and name saves a second look."""
        if f'{control.role} "{control.name}" [disabled]' in self.view:
            return f'role={control.role}[name="{control.name}"]'
        return super().ref(control)

    def submit(self, fields: Sequence[Control], button: Control, result: str, goes_on: bool = False) -> None:
        values = [{"name": it.name, "type": it.role, "target": self.ref(it), "value": it.value} for it in fields]
        if values:
            self.driver.call("browser_fill_form", fields=values).ok()
        clicked = self.driver.click(self.ref(button))
        self.view = self.driver.linked(clicked) if goes_on else clicked.ok()
        if result not in self.view:
            self.driver.call("browser_wait_for", text=result).ok()


class AgentBrowserAgent(Agent):
    driver: AgentBrowser

    def __init__(self, setup: Setup, origin: str) -> None:
        self.driver = AgentBrowser(setup)

    def fill(self, field: Control) -> list[str]:
        ref = f"@{self.ref(field)}"
        if field.role == "checkbox":
            return ["check", ref]
        return ["select" if field.role == "combobox" else "fill", ref, field.value]

    def submit(self, fields: Sequence[Control], button: Control, result: str, goes_on: bool = False) -> None:
        commands = [*map(self.fill, fields), ["click", f"@{self.ref(button)}"], ["wait", "--text", result]]
        self.view = self.driver.batch(*commands, *([["snapshot", "-i"]] if goes_on else [])).ok()


AGENTS: dict[str, type[Agent]] = {
    "cloche": ClocheAgent,
    "playwright": PlaywrightAgent,
    "agent-browser": AgentBrowserAgent,
}
