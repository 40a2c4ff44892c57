"""A pod that answers at once: it speaks the link as `cloche browser` does, and has no Chromium.

It runs as `python3 overhead_pod.py FOLDER CORE browser FLAGS`, and checks no token.
"""

import base64
import contextlib
import hashlib
import itertools
import json
import os
import re
import socket
import ssl
import struct
import sys
import threading
from io import BufferedReader
from pathlib import Path
from typing import Any

WEBSOCKET_GUID = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
DONE = {"result": {"done": None}}
PAGE = {"url": "https://shop.test/products?page=2", "title": "Products", "status": 200}
SNAPSHOT = "\n".join(f'- link "Product {number}" [ref=e{number}]' for number in range(64))
STATUS: dict[str, Any] = {
    "domainVersion": 3,
    "browser": "none",
    "chromiumSandbox": False,
    "isolation": "NotChecked",
    "idleMillis": 0,
}
BUTTON = {"frames": [], "element": {"role": "button", "name": "Add to cart"}}
CLICK = {"kind": "click", "on": BUTTON, "button": "left", "double": False, "modifiers": []}
STEP_NUMBERS = itertools.count(1)


def frame(text: bytes) -> bytes:
    """Not masked, which only a server may send, and which this pod also takes."""
    return (bytes([0x81, len(text)]) if len(text) < 126 else struct.pack("!BBH", 0x81, 126, len(text))) + text


def read_frame(reader: BufferedReader) -> bytes:
    _, second = struct.unpack("BB", reader.read(2))
    size = second & 0x7F
    size = int.from_bytes(reader.read(2 if size == 126 else 8)) if size >= 126 else size
    mask = reader.read(4) if second & 0x80 else bytes(4)
    return (int.from_bytes(reader.read(size)) ^ int.from_bytes((mask * size)[:size])).to_bytes(size)


def read_head(reader: BufferedReader) -> bytes:
    return b"".join(itertools.takewhile(lambda line: line != b"\r\n", iter(reader.readline, b"")))


def result_of(request: dict[str, Any], record: Path, address: str) -> dict[str, Any]:
    match request["method"]:
        case "Cloche.snapshot":
            return {**DONE, "report": {"page": PAGE, "text": SNAPSHOT}}
        case "Cloche.click":
            step = {"number": next(STEP_NUMBERS), "at": 0, "tab": ["tab", 0], "deed": CLICK}
            report = {"page": PAGE, "changes": '+ status "Added to the cart"'}
            return {**DONE, "report": report, "records": {"steps": [step]}}
        case "Cloche.bind":
            claims = json.loads(base64.urlsafe_b64decode(request["params"]["binding"].split(".")[1] + "=="))
            known = {"address": address, "proxy": flag("proxy"), "token": claims["body"]["egressToken"]}
            record.write_text(json.dumps(known))
            STATUS["bound"] = {"sessionUid": claims["body"]["sessionUid"], "policyVersion": 1}
            return STATUS
        case "Cloche.status":
            return STATUS
    return {**DONE, "report": {"page": PAGE}}


def converse(tls: ssl.SSLContext, plain: socket.socket, record: Path, address: str) -> None:
    plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with contextlib.suppress(OSError, struct.error), tls.wrap_socket(plain, server_side=True) as link:
        reader = link.makefile("rb")
        key = re.findall(rb"(?i)sec-websocket-key: (\S+)", read_head(reader))[0]
        accept = base64.b64encode(hashlib.sha1(key + WEBSOCKET_GUID).digest())
        link.sendall(
            b"HTTP/1.1 101 \r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: %b\r\n\r\n" % accept
        )
        while text := read_frame(reader):
            request = json.loads(text)
            link.sendall(
                frame(json.dumps({"id": request["id"], "result": result_of(request, record, address)}).encode())
            )


def flag(name: str) -> str:
    return next(given.partition("=")[2] for given in sys.argv if given.startswith(f"--{name}="))


def main() -> None:
    folder = Path(sys.argv[1])
    os.sched_setaffinity(0, {int(sys.argv[2])})
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "pod.crt", folder / "pod.key")
    fingerprint = hashlib.sha256(ssl.PEM_cert_to_DER_cert((folder / "pod.crt").read_text())).hexdigest()
    listener = socket.create_server(("127.0.0.1", 0))
    address = f"127.0.0.1:{listener.getsockname()[1]}"

    def accept() -> None:
        while True:
            arguments = (tls, listener.accept()[0], folder / "pod.json", address)
            threading.Thread(target=converse, args=arguments, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    print(json.dumps({"address": address, "fingerprint": fingerprint, "ports": []}), flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
