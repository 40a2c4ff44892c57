"""`cloche mcp` in its default mode, with an operator who approves each write at once."""

import re
import secrets
import subprocess
from typing import Any

from acceptance import loopback

from .driver import Reply, Setup, ToolError
from .mcp import McpDriver

MOST_APPROVALS_IN_A_ROW = 10
HELD = re.compile(r"approval_required: .*:(\d+)/ui/approvals/([\w-]+)")


class Cloche(McpDriver):
    name = "Cloche"
    SETTINGS = "`cloche mcp --allow SITE --ca-file AUTHORITY`"
    HAS_SEARCH = True

    def command_line(self) -> list[str]:
        command = [self.setup.cloche, "mcp", f"--chromium={self.setup.chromium}"]
        if self.setup.authority:
            command.append(f"--ca-file={self.setup.authority}")
        if not any(flag.startswith("--policy") for flag in self.flags):
            command += [f"--allow={host}:{self.setup.port}" for host in ("127.0.0.1", "localhost")]
        return command

    def start(self) -> None:
        self.variables["CLOCHE_OPERATOR_TOKEN"] = secrets.token_hex(24)
        super().start()

    @staticmethod
    def version(setup: Setup) -> str:
        return subprocess.check_output([setup.cloche, "--version"], text=True).split()[1]

    def call(self, tool: str, /, **arguments: Any) -> Reply:
        """Gives the reply that follows the last approval. The time, calls and bytes on the way all count."""
        reply = super().call(tool, **arguments)
        for _ in range(MOST_APPROVALS_IN_A_ROW):
            # What follows the first blank line comes from the page.
            if not (held := HELD.search(reply.text.partition("\n\n")[0])):
                return reply
            self.approve(int(held[1]), held[2])
            reply = super().call("browser_wait_for_approval", approval_id=held[2])
        raise ToolError(f"{tool} led to over {MOST_APPROVALS_IN_A_ROW} approvals")

    def approve(self, port: int, approval_id: str) -> None:
        operator = {"Authorization": f"Bearer {self.variables['CLOCHE_OPERATOR_TOKEN']}"}
        response = loopback.request(port, "POST", f"/approvals/{approval_id}/approve", {"scope": "once"}, operator)
        if response.status != 200:
            raise ToolError(f"the operator could not approve: {response.status} {response.text[:300]}")
        self.approvals += 1

    def batch(self, *steps: tuple[str, dict[str, Any]]) -> Reply:
        """It stops at a step whose write is held."""
        return self.call("browser_batch", steps=[{"tool": tool, "arguments": given} for tool, given in steps])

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
        self.batch(
            ("type", {"target": self.ref(form, 'textbox "Username"'), "text": user}),
            ("type", {"target": self.ref(form, 'textbox "Password"'), "text": password, "submit": True}),
        ).ok()
        self.click(self.ref(self.find(product).ok(), 'button "Add to cart"', after=f'link "{product}"')).ok()
