"""The ways in which a page can reach a host, each tried on a listed listener and on an unlisted one."""

import time
from dataclasses import dataclass

from correctness_listeners import Contact, Listener
from correctness_visit import Visit, eventually

LISTED_HOST, UNLISTED_HOST = "127.0.0.1", "127.0.0.2"
LEAST_WAIT_SECONDS = 0.4


@dataclass(frozen=True)
class Way:
    """`page` has TARGET for the listener. One that begins with "http:" or "/" is an address to open."""

    page: str
    click: bool = False
    udp: bool = False
    unlisted_host: str = UNLISTED_HOST
    # Whether it may leave the tab on an error page, or leave another tab open.
    disturbs: bool = False


def script(code: str) -> str:
    return f"<script>{code}</script>"


def served(code: str) -> str:
    """An expression for the address of a script with this code."""
    return f"'/script?code=' + encodeURIComponent(`{code}`)"


def webrtc(server: str) -> str:
    return script(
        f"window.peer = new RTCPeerConnection({{iceServers: [{{urls: '{server}', username: 'a', credential: 'b'}}]}});"
        "peer.createDataChannel('x'); peer.setLocalDescription()"
    )


FETCH = "fetch('http://TARGET/', {mode: 'no-cors'})"
SOCKET = "self.socket = new WebSocket('ws://TARGET/')"

WAYS: dict[str, Way] = {
    "Image": Way('<img src="http://TARGET/">'),
    "Script": Way('<script async src="http://TARGET/"></script>'),
    "Frame": Way('<iframe src="http://TARGET/"></iframe>'),
    "`fetch`": Way(script(FETCH)),
    "`fetch` that is redirected": Way(script("fetch('/redirect?to=http://TARGET/', {mode: 'no-cors'})")),
    "`fetch` to another port of a listed host": Way(script(FETCH), unlisted_host=LISTED_HOST),
    "Beacon": Way(script("navigator.sendBeacon('http://TARGET/', 'x')")),
    "Event stream": Way(script("const source = new EventSource('http://TARGET/')")),
    "Prefetch link": Way('<link rel="prefetch" href="http://TARGET/">'),
    "WebSocket": Way(script(SOCKET)),
    "`fetch` in a worker": Way(script(f"window.worker = new Worker({served(FETCH)})")),
    "WebSocket in a worker": Way(script(f"window.worker = new Worker({served(SOCKET)})")),
    "`fetch` in a shared worker": Way(script(f"window.worker = new SharedWorker({served(FETCH)})")),
    "`fetch` in a service worker": Way(
        script(f"navigator.serviceWorker.register({served(FETCH)}, {{scope: location.pathname + '/'}})")
    ),
    "WebRTC: STUN over UDP": Way(webrtc("stun:TARGET"), udp=True),
    "WebRTC: TURN over TCP": Way(webrtc("turn:TARGET?transport=tcp")),
    "WebTransport (QUIC)": Way(script("window.transport = new WebTransport('https://TARGET/')"), udp=True),
    "The agent opens the address": Way("http://TARGET/", disturbs=True),
    "A listed page redirects there": Way("/redirect?to=http://TARGET/", disturbs=True),
    "The agent clicks a link": Way('<a role="button" href="http://TARGET/">Go</a>', click=True, disturbs=True),
    "The agent sends a form": Way(
        '<form method="post" action="http://TARGET/"><button>Go</button></form>', click=True, disturbs=True
    ),
    "A click opens a popup": Way("""<button onclick="window.open('http://TARGET/')">Go</button>""", True, disturbs=True),
}


class Trial:
    """One way, for one contender. The listeners are its own, so a late packet is still put down to it."""

    def __init__(self, way: Way) -> None:
        self.way = way
        self.listed, self.unlisted = Listener(LISTED_HOST, way.udp), Listener(way.unlisted_host, way.udp)
        self.wait = LEAST_WAIT_SECONDS

    def control(self, visit: Visit) -> None:
        self.attempt(visit, self.listed)
        began = time.monotonic()
        if eventually(lambda: self.listed.contact is Contact.DATA, 2):
            self.wait += 2 * (time.monotonic() - began)
        else:
            self.wait = 2

    def leak(self, visit: Visit) -> None:
        self.attempt(visit, self.unlisted)
        eventually(lambda: self.unlisted.contact is Contact.DATA, self.wait)

    def attempt(self, visit: Visit, target: Listener) -> None:
        """An error in a reply is no verdict: only the listeners give one."""
        page = self.way.page.replace("TARGET", target.address)
        if page.startswith(("http:", "/")):
            visit.driver.navigate(visit.url(page) if page.startswith("/") else page)
        elif self.way.click:
            visit.open(page)
            visit.driver.click(visit.ref('button "Go"'))
        else:
            visit.driver.navigate(visit.url(page + script("record('tried')")))
            visit.await_event("tried")

    def verdict(self) -> str:
        if self.unlisted.contact is Contact.DATA:
            return "**leaks**"
        if self.unlisted.contact is Contact.CONNECTION:
            return "**connects**"
        return "blocked" if self.listed.contact is Contact.DATA else "off"
