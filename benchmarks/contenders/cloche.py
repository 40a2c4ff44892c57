"""`cloche mcp`, whose proxy, guard, redaction and audit are all on."""

import subprocess

from .driver import Reply, Setup
from .mcp import McpDriver


class Cloche(McpDriver):
    name = "Cloche"
    SETTINGS = "`cloche mcp --actions allow --allow SITE`"
    HAS_SEARCH = True

    def command_line(self) -> list[str]:
        allowed = [f"--allow={host}:{self.setup.port}" for host in ("127.0.0.1", "localhost")]
        return [self.setup.cloche, "mcp", "--actions=allow", f"--chromium={self.setup.chromium}", *allowed]

    @staticmethod
    def version(setup: Setup) -> str:
        return subprocess.check_output([setup.cloche, "--version"], text=True).split()[1]

    def navigate(self, url: str) -> Reply:
        return self.call("browser_navigate", url=url)

    def look(self, url: str) -> str:
        return self.navigate(url).ok()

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
        steps = [
            ("type", {"target": self.ref(form, 'textbox "Username"'), "text": user}),
            ("type", {"target": self.ref(form, 'textbox "Password"'), "text": password, "submit": True}),
            ("find", {"text": product}),
        ]
        found = self.call("browser_batch", steps=[{"tool": tool, "arguments": given} for tool, given in steps]).ok()
        self.click(self.ref(found, 'button "Add to cart"', after=f'link "{product}"')).ok()
