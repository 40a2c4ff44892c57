"""agent-browser's native command line, which talks to a daemon that its first command starts."""

import platform
import shlex
import subprocess
from typing import ClassVar

from .driver import (
    DEADLINE_SECONDS,
    MODULES,
    NO_SANDBOX,
    Driver,
    Reply,
    Setup,
    ToolError,
)
from .mcp import Client, package_version

PROGRAM = MODULES / f"agent-browser/bin/agent-browser-linux-{'arm64' if platform.machine() == 'aarch64' else 'x64'}"


class AgentBrowser(Driver):
    name = "agent-browser"
    SETTINGS = "Its native binary, a process for each call, with `AGENT_BROWSER_NO_VERSION_CHECK=1`"
    VARIABLES: ClassVar = {"AGENT_BROWSER_NO_VERSION_CHECK": "1", "AGENT_BROWSER_ARGS": ",".join(NO_SANDBOX)}

    def start(self) -> None:
        # The package leaves this to an install script, and those are not run.
        PROGRAM.chmod(0o755)
        self.variables["AGENT_BROWSER_EXECUTABLE_PATH"] = self.setup.chromium

    @staticmethod
    def version(setup: Setup) -> str:
        return package_version("agent-browser")

    def command(self, *words: str) -> Reply:
        try:
            done = subprocess.run(
                [str(PROGRAM), *self.flags, *words],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                cwd=self.folder,
                env=self.variables,
                timeout=DEADLINE_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise ToolError(f"no answer in {DEADLINE_SECONDS} s") from error
        return self.counted(Reply(done.stdout + done.stderr, done.returncode != 0))

    def batch(self, *commands: list[str]) -> Reply:
        return self.command("batch", "--bail", *map(shlex.join, commands))

    def tool_list(self) -> str:
        """That of its MCP server, in the default profile."""
        client = Client([str(PROGRAM), "mcp"], self.folder, self.variables)
        try:
            return client.tool_list()
        finally:
            client.close()

    def warm_up(self) -> None:
        self.command("open").ok()

    def navigate(self, url: str) -> Reply:
        return self.command("open", url)

    def look(self, url: str) -> str:
        return self.batch(["open", url], ["snapshot", "-i"]).ok()

    def snapshot(self) -> Reply:
        return self.command("snapshot")

    def click(self, ref: str) -> Reply:
        return self.command("click", f"@{ref}")

    def type(self, ref: str, text: str) -> Reply:
        return self.command("fill", f"@{ref}", text)

    def shop(self, url: str, user: str, password: str, product: str) -> None:
        form = self.look(url)
        shop = self.batch(
            ["fill", "@" + self.ref(form, 'textbox "Username"'), user],
            ["fill", "@" + self.ref(form, 'textbox "Password"'), password],
            ["click", "@" + self.ref(form, 'button "Sign in"')],
            # A click does not wait for the navigation that it starts.
            ["wait", "--text", product],
            ["snapshot", "-i"],
        ).ok()
        self.click(self.ref(shop, 'button "Add to cart"', after=f'link "{product}"')).ok()
