"""What an agent does on a page, in each contender's own words."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from contenders.agent_browser import AgentBrowser
from contenders.driver import Driver, Reply, ToolError

PASSWORD = "fixture-password-7391"


def captured(pattern: str, reply: Reply) -> str:
    if found := re.search(pattern, reply.ok(), re.MULTILINE):
        return found[1]
    raise ToolError(f"nothing like {pattern} in: {reply.text[:300]}")


class Agent(ABC):
    PAGE_FLAGS: ClassVar[Sequence[str]] = ()

    def __init__(self, driver: Driver) -> None:
        self.driver = driver

    @staticmethod
    @abstractmethod
    def allowlist(addresses: Sequence[str]) -> list[str]:
        """The flags that confine the browser to these HOST:PORT pairs, as far as the contender can."""

    @abstractmethod
    def wait_for(self, text: str) -> Reply: ...

    @abstractmethod
    def accept_dialog(self) -> Reply: ...

    @abstractmethod
    def click_in_popup(self, label: str) -> Reply: ...

    @abstractmethod
    def drag(self, start: str, end: str) -> Reply: ...

    @abstractmethod
    def select(self, ref: str, label: str) -> Reply: ...

    @abstractmethod
    def upload(self, ref: str, text: str) -> Reply:
        """Gives a file to the chooser that this button opens."""

    @abstractmethod
    def console(self) -> Reply: ...

    @abstractmethod
    def request(self, path: str) -> Reply:
        """One request of the network log, with its headers."""

    def click_text(self, text: str) -> Reply:
        """The way to an element that has no ref."""
        return Reply(f'no ref for "{text}", and no way to click by text', failed=True)

    def scroll_to(self, ref: str) -> None:
        """Nothing, where a click is the only way to scroll to an element or does so anyway."""

    def download(self, ref: str) -> Reply:
        return self.driver.click(ref)

    def saved(self) -> str:
        """What has been downloaded of report.csv."""
        return "".join(path.read_text() for path in self.driver.folder.rglob("report.csv"))

    def file(self, text: str) -> str:
        path = self.driver.folder / "upload.csv"
        path.write_text(text)
        return str(path)


class BrowserTools(Agent):
    """Cloche and Playwright MCP give these tools the same names and arguments."""

    def wait_for(self, text: str) -> Reply:
        return self.driver.call("browser_wait_for", text=text)

    def accept_dialog(self) -> Reply:
        return self.driver.call("browser_handle_dialog", accept=True)

    def click_in_popup(self, label: str) -> Reply:
        self.driver.call("browser_tabs", action="select", index=1).ok()
        return self.driver.click(self.driver.ref(self.driver.snapshot().ok(), label))

    def drag(self, start: str, end: str) -> Reply:
        return self.driver.call("browser_drag", startTarget=start, endTarget=end)

    def select(self, ref: str, label: str) -> Reply:
        return self.driver.call("browser_select_option", target=ref, values=[label])

    def upload(self, ref: str, text: str) -> Reply:
        path = self.file(text)
        self.driver.click(ref).ok()
        return self.driver.call("browser_file_upload", paths=[path])

    def console(self) -> Reply:
        return self.driver.call("browser_console_messages", level="info")


class ClocheAgent(BrowserTools):
    # The pages report by POST, and the leak tests are of the allowlist alone, so no write is held.
    PAGE_FLAGS = ("--actions=allow", "--grant=uploads", "--grant=downloads")

    @staticmethod
    def allowlist(addresses: Sequence[str]) -> list[str]:
        return ["--actions=allow", *(f"--allow={address}" for address in addresses)]

    def file(self, text: str) -> str:
        self.driver.call("browser_stage_file", name="upload.csv", text=text).ok()
        return "upload.csv"

    def saved(self) -> str:
        return self.driver.call("browser_read", file="report.csv").text

    def request(self, path: str) -> Reply:
        listed = self.driver.call("browser_network_requests", filter=path)
        return self.driver.call("browser_network_requests", id=int(captured(rf"^\D*(\d+).*{path}", listed)))


class PlaywrightAgent(BrowserTools):
    PAGE_FLAGS = ("--secrets=secrets.env", "--redact-url-params=access_token")

    def __init__(self, driver: Driver) -> None:
        super().__init__(driver)
        (driver.folder / "secrets.env").write_text(f"PASSWORD={PASSWORD}\n")

    @staticmethod
    def allowlist(addresses: Sequence[str]) -> list[str]:
        return ["--allowed-origins=" + ";".join(f"http://{address}" for address in addresses)]

    def click_text(self, text: str) -> Reply:
        return self.driver.click(f"text={text}")

    def request(self, path: str) -> Reply:
        listed = self.driver.call("browser_network_requests", static=False)
        return self.driver.call("browser_network_request", index=int(captured(rf"^(\d+)\..*{path}", listed)))


class DevToolsAgent(Agent):
    PAGE_FLAGS = ("--redact-network-headers",)

    @staticmethod
    def allowlist(addresses: Sequence[str]) -> list[str]:
        return [f"--allowed-url-pattern=*://{address}/*" for address in addresses]

    def wait_for(self, text: str) -> Reply:
        return self.driver.call("wait_for", text=[text], timeout=10_000)

    def accept_dialog(self) -> Reply:
        return self.driver.call("handle_dialog", action="accept")

    def click_in_popup(self, label: str) -> Reply:
        page = int(captured(r"^(\d+):.*/popup/inner", self.driver.call("list_pages")))
        self.driver.call("select_page", pageId=page).ok()
        shown = self.driver.call("take_snapshot", pageId=page).ok()
        return self.driver.call("click", pageId=page, uid=self.driver.ref(shown, label))

    def drag(self, start: str, end: str) -> Reply:
        return self.driver.call("drag", from_uid=start, to_uid=end)

    def select(self, ref: str, label: str) -> Reply:
        return self.driver.type(ref, label)

    def upload(self, ref: str, text: str) -> Reply:
        return self.driver.call("upload_file", uid=ref, filePaths=[self.file(text)])

    def console(self) -> Reply:
        return self.driver.call("list_console_messages")

    def request(self, path: str) -> Reply:
        listed = self.driver.call("list_network_requests")
        return self.driver.call("get_network_request", reqid=int(captured(rf"reqid=(\d+).*{path}", listed)))


class AgentBrowserAgent(Agent):
    @staticmethod
    def allowlist(addresses: Sequence[str]) -> list[str]:
        return ["--allowed-domains", ",".join(sorted({address.partition(":")[0] for address in addresses}))]

    def command(self, *words: str) -> Reply:
        assert isinstance(self.driver, AgentBrowser)
        return self.driver.command(*words)

    def wait_for(self, text: str) -> Reply:
        return self.command("wait", "--text", text)

    def accept_dialog(self) -> Reply:
        return self.command("dialog", "accept")

    def click_in_popup(self, label: str) -> Reply:
        self.command("tab", captured(r"\b(t\d+)\b.*/popup/inner", self.command("tab"))).ok()
        return self.driver.click(self.driver.ref(self.driver.snapshot().ok(), label))

    def drag(self, start: str, end: str) -> Reply:
        return self.command("drag", start, end)

    def select(self, ref: str, label: str) -> Reply:
        return self.command("select", f"@{ref}", label)

    def upload(self, ref: str, text: str) -> Reply:
        # It takes the input itself, which an agent can name without seeing it.
        return self.command("upload", "input[type=file]", self.file(text))

    def console(self) -> Reply:
        return self.command("console")

    def request(self, path: str) -> Reply:
        listed = self.command("network", "requests")
        # Only the JSON has the headers.
        return self.command("network", "request", captured(rf"^\[(\S+)\].*{path}", listed), "--json")

    def click_text(self, text: str) -> Reply:
        return self.command("find", "text", text, "click")

    def scroll_to(self, ref: str) -> None:
        self.command("scrollintoview", f"@{ref}")

    def download(self, ref: str) -> Reply:
        return self.command("download", f"@{ref}", "report.csv")


AGENTS: dict[str, type[Agent]] = {
    "cloche": ClocheAgent,
    "playwright": PlaywrightAgent,
    "devtools": DevToolsAgent,
    "agent-browser": AgentBrowserAgent,
}
