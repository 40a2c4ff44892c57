"""Playwright MCP."""

import re

from .driver import HEIGHT, MODULES, NO_SANDBOX, WIDTH, Reply, Setup, ToolError
from .mcp import McpDriver, package_version


class Playwright(McpDriver):
    name = "Playwright MCP"
    SETTINGS = "`--headless --isolated`"
    HAS_SEARCH = True

    def command_line(self) -> list[str]:
        return [
            "node",
            str(MODULES / "@playwright/mcp/cli.js"),
            "--headless",
            "--isolated",
            *(NO_SANDBOX or ["--sandbox"]),
            f"--executable-path={self.setup.chromium}",
            f"--viewport-size={WIDTH}x{HEIGHT}",
        ]

    @staticmethod
    def version(setup: Setup) -> str:
        return package_version("@playwright/mcp")

    def warm_up(self) -> None:
        self.call("browser_tabs", action="list").ok()

    def linked(self, reply: Reply) -> str:
        """The snapshot that a reply leaves in a file. An agent reads it with a call of its own."""
        link = re.search(r"\[Snapshot\]\((.+)\)", reply.ok())
        if not link:
            raise ToolError("the reply links to no snapshot")
        return self.counted(Reply((self.folder / link[1]).read_text())).text

    def navigate(self, url: str) -> Reply:
        return self.call("browser_navigate", url=url)

    def look(self, url: str) -> str:
        return self.linked(self.navigate(url))

    def snapshot(self) -> Reply:
        return self.call("browser_snapshot")

    def find(self, text: str) -> Reply:
        return self.call("browser_find", text=text)

    def click(self, ref: str) -> Reply:
        return self.call("browser_click", target=ref)

    def type(self, ref: str, text: str) -> Reply:
        return self.call("browser_type", target=ref, text=text)

    def shop(self, url: str, user: str, password: str, product: str) -> None:
        form = self.look(url)
        self.type(self.ref(form, 'textbox "Username"'), user).ok()
        self.call("browser_type", target=self.ref(form, 'textbox "Password"'), text=password, submit=True).ok()
        # The search shows three lines on each side of a match, and the button is the fourth.
        above = self.find(product).ok().partition(f'link "{product}"')[0]
        item = self.call("browser_snapshot", target=self.ref(above[above.rfind("listitem") :], "listitem")).ok()
        self.click(self.ref(item, 'button "Add to cart"')).ok()
