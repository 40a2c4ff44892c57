"""Chromium over its debugging pipe, with no checks and no waiting: what the browser itself costs."""

import re
import subprocess
import time
from typing import Any

from .driver import (
    DEADLINE_SECONDS,
    HEIGHT,
    NO_SANDBOX,
    WIDTH,
    Driver,
    Reply,
    Setup,
    ToolError,
)
from .pipe import Pipe

# Chromium reads descriptor 3 and writes 4, which `subprocess` cannot place.
WITH_PIPES = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null'
FLAGS = ["--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-dev-shm-usage"]


class Raw(Driver):
    name = "Raw CDP"
    SETTINGS = f"`{' '.join(FLAGS)}`"
    process: "subprocess.Popen[bytes] | None" = None

    def start(self) -> None:
        flags = [*FLAGS, *NO_SANDBOX, f"--user-data-dir={self.folder}", f"--window-size={WIDTH},{HEIGHT}", *self.flags]
        self.process = subprocess.Popen(
            ["sh", "-c", WITH_PIPES, "sh", self.setup.chromium, *flags, "about:blank"],
            0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self.folder,
            env=self.variables,
        )
        assert self.process.stdout and self.process.stdin
        self.pipe = Pipe(self.process.stdout, self.process.stdin, b"\0")
        self.session: dict[str, str] = {}
        self.events: list[dict[str, Any]] = []
        self.cdp("Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=False, flatten=True)
        self.session = {"sessionId": self.event("Target.attachedToTarget")["sessionId"]}
        self.cdp("Page.enable")

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        if self.process:
            self.pipe.close()
            self.process.wait()

    @staticmethod
    def version(setup: Setup) -> str:
        said = subprocess.check_output([setup.chromium, "--version"], text=True, stderr=subprocess.DEVNULL)
        return "Chromium " + str(re.findall(r"\d+(?:\.\d+){3}", said)[0])

    def cdp(self, method: str, **params: Any) -> Any:
        deadline = time.monotonic() + DEADLINE_SECONDS
        asked = self.pipe.ask({"method": method, "params": params, **self.session})
        while (message := self.pipe.receive(deadline)).get("id") != asked:
            self.events.append(message)
        if "error" in message:
            raise ToolError(f"{method}: {message['error']['message']}")
        return message["result"]

    def event(self, method: str) -> Any:
        deadline = time.monotonic() + DEADLINE_SECONDS
        while True:
            message = self.events.pop(0) if self.events else self.pipe.receive(deadline)
            if message.get("method") == method:
                return message["params"]

    def loaded(self) -> None:
        while self.event("Page.frameNavigated")["frame"]["url"] == "about:blank":
            pass
        self.event("Page.loadEventFired")

    def navigate(self, url: str) -> Reply:
        self.events.clear()
        started = self.cdp("Page.navigate", url=url)
        if failure := started.get("errorText"):
            return self.counted(Reply(failure, failed=True))
        # The events of a page that an earlier click led to may come first.
        while self.event("Page.frameNavigated")["frame"]["loaderId"] != started["loaderId"]:
            pass
        self.event("Page.loadEventFired")
        return self.counted(Reply(""))

    def snapshot(self) -> Reply:
        lines = (
            f'{node["role"]["value"]} "{node["name"]["value"]}" ref={node["backendDOMNodeId"]}'
            for node in in_order(self.cdp("Accessibility.getFullAXTree")["nodes"])
            if not node["ignored"] and "name" in node and "backendDOMNodeId" in node
        )
        return self.counted(Reply("\n".join(lines)))

    def click(self, ref: str) -> Reply:
        self.cdp("DOM.scrollIntoViewIfNeeded", backendNodeId=int(ref))
        corners = self.cdp("DOM.getContentQuads", backendNodeId=int(ref))["quads"][0]
        middle = {"x": sum(corners[0::2]) / 4, "y": sum(corners[1::2]) / 4}
        for kind in ("mousePressed", "mouseReleased"):
            self.cdp("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **middle)
        return self.counted(Reply(""))

    def type(self, ref: str, text: str) -> Reply:
        self.cdp("DOM.focus", backendNodeId=int(ref))
        self.cdp("Input.insertText", text=text)
        return self.counted(Reply(""))

    def shop(self, url: str, user: str, password: str, product: str) -> None:
        form = self.look(url)
        self.type(self.ref(form, 'textbox "Username'), user)
        self.type(self.ref(form, 'textbox "Password'), password)
        self.click(self.ref(form, 'button "Sign in"'))
        self.loaded()
        self.click(self.ref(self.snapshot().text, 'button "Add to cart"', after=f'link "{product}"'))


def in_order(nodes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Chromium lists the tree level by level."""
    by_id = {node["nodeId"]: node for node in nodes}
    ordered, waiting = [], [nodes[0]]
    while waiting:
        ordered.append(node := waiting.pop())
        waiting += [by_id[child] for child in reversed(node.get("childIds", [])) if child in by_id]
    return ordered
