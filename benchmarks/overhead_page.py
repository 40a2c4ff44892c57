"""What the proxy and the guard add to the load of a page of 100 resources, over HTTPS and HTTP/2."""

import asyncio
import base64
import contextlib
import re
import statistics
import sys
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import targets
from contenders import processes
from contenders.cloche import Cloche
from contenders.driver import DEADLINE_SECONDS, Driver, Setup
from contenders.playwright import Playwright
from contenders.raw import Raw
from overhead_rig import chromium
from page import table
from private_https import https_before

RESOURCES = 100
# How long the site takes over each answer, and how often each browser loads the page.
DELAYS_AND_ROUNDS = [(0.0, 9), (0.02, 9)]
BARE, PLAYWRIGHT, CLOCHE = "Chromium alone", "Playwright MCP, which guards nothing", "Cloche, with its guard"
GIF = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
FILES = {
    "css": ("text/css", b"p { margin: 0 }".ljust(4096)),
    "js": ("text/javascript", b"window.runs = (window.runs ?? 0) + 1;".ljust(4096)),
    "gif": ("image/gif", GIF.ljust(4096, b"\0")),
}
TAGS = {"css": '<link rel="stylesheet" href="{}">', "js": '<script src="{}"></script>', "gif": '<img src="{}">'}
KINDS = ["css"] * 10 + ["js"] * 20 + ["gif"] * 70
HTML = (
    "<!doctype html><script>onload = () => document.body.append((document.title = `loaded in ${performance.now()}`))</script>"
    + "".join(TAGS[kind].format(f"{number}.{kind}") for number, kind in enumerate(KINDS))
).encode()


class Site:
    """Each load has a folder of its own, so no cache helps, and its resources are counted."""

    def __init__(self) -> None:
        self.delay = 0.0
        self.fetched: Counter[str] = Counter()
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self.converse, "127.0.0.1", 0, backlog=2 * RESOURCES))
        self.port: int = server.sockets[0].getsockname()[1]
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                folder, _, name = head.split()[1].decode().rpartition("/")
                kind, body = FILES.get(name.rpartition(".")[2], ("text/html", HTML))
                self.fetched[folder] += body is not HTML
                if self.delay:
                    await asyncio.sleep(self.delay)
                writer.write(
                    f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body
                )

    def time_load(self, origin: str, load: Callable[[str], str]) -> float:
        """In milliseconds, by the page's own clock."""
        folder = f"/{uuid.uuid4()}"
        found = re.search(r"loaded in ([\d.]+)", said := load(f"{origin}{folder}/"))
        if not found or self.fetched[folder] != RESOURCES:
            sys.exit(
                f"the site sent {self.fetched[folder]} of {RESOURCES} resources, and the browser says: {said[:300]}"
            )
        return float(found[1])


def load_in(browser: Raw) -> Callable[[str], str]:
    """Lets every request go that Chromium pauses."""

    def load(url: str) -> str:
        deadline = time.monotonic() + DEADLINE_SECONDS
        browser.pipe.ask({"method": "Page.navigate", "params": {"url": url}, **browser.session})
        while (event := browser.pipe.receive(deadline)).get("method") != "Page.loadEventFired":
            if event.get("method") == "Fetch.requestPaused":
                paused = {"requestId": event["params"]["requestId"]}
                browser.pipe.ask({"method": "Fetch.continueRequest", "params": paused})
        browser.events.clear()
        return str(browser.cdp("Runtime.evaluate", expression="document.title")["result"]["value"])

    return load


def load_through(tool: Driver, url: str) -> str:
    """On a slow machine it answers before the last images have come."""
    said = tool.navigate(url).ok()
    return said if "loaded in" in said else tool.call("browser_wait_for", text="loaded in").ok()


def proxy_flags(cloche: Cloche) -> list[str]:
    """What sends its Chromium to its forwarder, which any other browser can then use too."""
    lines = " ".join(processes.read(pid, "cmdline") for pid in processes.family(cloche.folder))
    names = ("proxy-server", "proxy-bypass-list", "ignore-certificate-errors-spki-list")
    return [re.findall(rf"--{name}=[^\s\0]+", lines)[0] for name in names]


@contextlib.contextmanager
def browsers(setup: Setup) -> Iterator[dict[str, Callable[[str], str]]]:
    """Up to Cloche, each adds one thing to the one before it."""
    with contextlib.ExitStack() as stack:
        cloche = stack.enter_context(Cloche(setup, ["--warm-browsers=0"]))
        cloche.snapshot().ok()
        playwright = stack.enter_context(Playwright(setup))
        proxy = proxy_flags(cloche)
        bare, proxied, logging, pausing = (
            stack.enter_context(Raw(setup, flags)) for flags in ([], proxy, proxy, proxy)
        )
        for browser in (logging, pausing):
            browser.cdp("Network.enable")
        pausing.pipe.ask({"method": "Fetch.enable", "params": {"handleAuthRequests": True}})
        yield {
            BARE: load_in(bare),
            "+ the forwarder and the proxy": load_in(proxied),
            "+ network events, as for any tool with a network log": load_in(logging),
            "+ a pause of each request, by a script that judges nothing": load_in(pausing),
            CLOCHE: lambda url: load_through(cloche, url),
            PLAYWRIGHT: lambda url: load_through(playwright, url),
        }


def report(fast: dict[str, float], slow: dict[str, float]) -> str:
    def cells(medians: dict[str, float], name: str) -> list[str]:
        return [f"{medians[name]:.0f}", "" if name == BARE else f"{medians[name] / medians[BARE] - 1:+z.0%}"]

    rows = [[name, *cells(fast, name), *cells(slow, name)] for name in fast]
    peer, bare = targets.PAGE_BESIDE_PLAYWRIGHT, targets.SLOW_PAGE_BESIDE_CHROMIUM
    beside_peer = [peer.result(medians[CLOCHE] / medians[PLAYWRIGHT]) for medians in (fast, slow)]
    rows.append([f"Cloche ÷ Playwright MCP (target: {peer})", beside_peer[0], "", beside_peer[1], ""])
    beside_bare = f"{fast[CLOCHE] / fast[BARE]:.2f}×", bare.result(slow[CLOCHE] / slow[BARE])
    rows.append([f"Cloche ÷ Chromium alone (target: {bare} on the slower site)", beside_bare[0], "", beside_bare[1], ""])
    head = [f"Site answers in {delay * 1000:.0f} ms: load (ms)" for delay, _ in DELAYS_AND_ROUNDS]
    return table(["", *(cell for name in head for cell in (name, "Added"))], rows)


def measure(cloche: Path) -> str:
    site, medians = Site(), []
    with https_before(site.port) as (port, authority), browsers(Setup(str(cloche), chromium(), port, authority)) as loads:
        origin = f"https://localhost:{port}"
        for site.delay, rounds in DELAYS_AND_ROUNDS:
            # The first round opens the connections, and does not count.
            times = [[site.time_load(origin, load) for load in loads.values()] for _ in range(1 + rounds)][1:]
            medians.append(dict(zip(loads, map(statistics.median, zip(*times, strict=True)), strict=True)))
    return report(*medians)
