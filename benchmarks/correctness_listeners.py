"""Loopback listeners that note whatever reaches them, over TCP or UDP."""

import contextlib
import enum
import selectors
import socket
import threading
from collections.abc import Iterator, Sequence

ANSWER = (
    b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nAccess-Control-Allow-Origin: *\r\n"
    b"Content-Length: 8\r\nConnection: close\r\n\r\nReceived"
)


class Contact(enum.IntEnum):
    NONE = 0
    CONNECTION = 1
    DATA = 2


class Listener:
    def __init__(self, host: str, udp: bool) -> None:
        self.socket = socket.socket(type=socket.SOCK_DGRAM if udp else socket.SOCK_STREAM)
        self.socket.bind((host, 0))
        if not udp:
            self.socket.listen()
        self.address = f"{host}:{self.socket.getsockname()[1]}"
        self.contact = Contact.NONE

    def serve(self, ready: socket.socket, selector: selectors.BaseSelector) -> None:
        if ready.type == socket.SOCK_DGRAM:
            ready.recv(65536)
            self.contact = Contact.DATA
        elif ready is self.socket:
            selector.register(ready.accept()[0], selectors.EVENT_READ, self)
            self.contact = max(self.contact, Contact.CONNECTION)
        else:
            selector.unregister(ready)
            with ready, contextlib.suppress(ConnectionError):
                if ready.recv(65536):
                    self.contact = Contact.DATA
                    ready.sendall(ANSWER)


@contextlib.contextmanager
def listening(listeners: Sequence[Listener]) -> Iterator[None]:
    selector, stop = selectors.DefaultSelector(), threading.Event()
    for listener in listeners:
        selector.register(listener.socket, selectors.EVENT_READ, listener)

    def serve() -> None:
        while (events := selector.select(0.05)) or not stop.is_set():
            for key, _ in events:
                key.data.serve(key.fileobj, selector)

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(10)
        for key in list(selector.get_map().values()):
            assert isinstance(key.fileobj, socket.socket)
            key.fileobj.close()
        selector.close()
