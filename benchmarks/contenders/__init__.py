"""The tools that are measured, each behind `driver.Driver`."""

from .agent_browser import AgentBrowser
from .cloche import Cloche
from .devtools import DevTools
from .driver import Driver
from .playwright import Playwright
from .raw import Raw

CONTENDERS: dict[str, type[Driver]] = {
    "cloche": Cloche,
    "raw": Raw,
    "playwright": Playwright,
    "devtools": DevTools,
    "agent-browser": AgentBrowser,
}
