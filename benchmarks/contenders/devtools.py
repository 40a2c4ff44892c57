"""Chrome DevTools MCP."""

from typing import Any, ClassVar

from .driver import HEIGHT, MODULES, NO_SANDBOX, WIDTH, Reply, Setup
from .mcp import McpDriver, package_version

TOOLS_OF_NO_PAGE = ("list_pages", "new_page")


class DevTools(McpDriver):
    name = "DevTools MCP"
    SETTINGS = "`--headless --isolated --no-usage-statistics --no-performance-crux`"
    REF = r"\buid=(\w+)"
    VARIABLES: ClassVar = {"CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1", "CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS": "1"}

    def command_line(self) -> list[str]:
        return [
            "node",
            str(MODULES / ".bin/chrome-devtools-mcp"),
            "--headless",
            "--isolated",
            "--no-usage-statistics",
            "--no-performance-crux",
            *(f"--chrome-arg={flag}" for flag in NO_SANDBOX),
            f"--executable-path={self.setup.chromium}",
            f"--viewport={WIDTH}x{HEIGHT}",
        ]

    @staticmethod
    def version(setup: Setup) -> str:
        return package_version("chrome-devtools-mcp")

    def call(self, tool: str, /, **arguments: Any) -> Reply:
        return super().call(tool, **(arguments if tool in TOOLS_OF_NO_PAGE else {"pageId": 1, **arguments}))

    def warm_up(self) -> None:
        self.call("list_pages").ok()

    def navigate(self, url: str) -> Reply:
        return self.call("navigate_page", url=url)

    def snapshot(self) -> Reply:
        return self.call("take_snapshot")

    def click(self, ref: str) -> Reply:
        return self.call("click", uid=ref)

    def type(self, ref: str, text: str) -> Reply:
        return self.call("fill", uid=ref, value=text)

    def shop(self, url: str, user: str, password: str, product: str) -> None:
        form = self.look(url)
        fields = [('textbox "Username"', user), ('textbox "Password"', password)]
        self.call("fill_form", elements=[{"uid": self.ref(form, label), "value": text} for label, text in fields]).ok()
        shop = self.call("click", uid=self.ref(form, 'button "Sign in"'), includeSnapshot=True).ok()
        self.click(self.ref(shop, 'button "Add to cart"', after=f'"{product}"')).ok()
