"""The egress proxy beside Squid, each on one core, with nginx as the site."""

import contextlib
import os
import re
import selectors
import socket
import ssl
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from overhead_rig import (
    DEADLINE_SECONDS,
    LOAD_CORE,
    MEASURED_CORE,
    cpu_seconds,
    free_port,
    program,
    running,
    serve,
    spread,
    wait_for,
    workplace,
)
from page import table

ROUNDS, ROUND_SECONDS = 3, 1
LARGE_BYTES, SMALL_BYTES, HUGE_BYTES = 64 << 20, 1000, 1 << 30
# A forwarder pins the proxy's key, which costs the proxy the same.
TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
TLS.check_hostname, TLS.verify_mode = False, ssl.CERT_NONE
NGINX = """
daemon off; master_process off; pid {folder}/nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off; sendfile on; root {folder};
    client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
    uwsgi_temp_path {folder}; scgi_temp_path {folder};
    server {{ listen 127.0.0.1:{port}; }}
}}
"""
# It checks the address and the port and logs each tunnel. It asks for no credentials.
SQUID = """
http_port 127.0.0.1:{port}
acl site dst 127.0.0.1/32
acl site_port port {site_port}
http_access allow CONNECT site site_port
http_access deny all
access_log daemon:{folder}/access.log
cache_log {folder}/cache.log
pid_filename none
cache deny all
pinger_enable off
dns_nameservers 127.0.0.1
visible_hostname localhost
shutdown_lifetime 0 seconds
"""


@dataclass
class Way:
    """A way to the site, and what was measured on it. Straight to the site, it has no `connect`."""

    name: str
    port: int
    connect: bytes = b""
    pid: int | None = None
    is_encrypted: bool = False
    inspected_host: bytes = b""
    rates: dict[str, list[float]] = field(default_factory=lambda: {"large": [], "small": []})
    cpu: dict[str, list[float]] = field(default_factory=lambda: {"large": [], "small": []})
    tunnels: int = 0

    def fetch(self, name: str, size: int) -> Iterator[int]:
        """One connection and one file. It pauses, giving its descriptor, wherever it needs something to read."""
        connection = socket.create_connection(("127.0.0.1", self.port))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with TLS.wrap_socket(connection) if self.is_encrypted else connection as connection:
            if self.connect:
                connection.sendall(self.connect)
                yield connection.fileno()
                expect_ok(connection.recv(4096))
            if self.inspected_host:
                connection.sendall(b"{}\n")
                yield connection.fileno()
                connection.recv(4096)
            host = self.inspected_host or b"127.0.0.1"
            connection.sendall(b"GET /%b HTTP/1.1\r\nHost: %b\r\nConnection: close\r\n\r\n" % (name.encode(), host))
            yield connection.fileno()
            left = size - len(expect_ok(connection.recv(1 << 16)).partition(b"\r\n\r\n")[2])
            while left:
                yield connection.fileno()
                # Linux then drops plain bytes uncopied, which leaves the load's core to the site.
                count = connection.recv_into(UNUSED, len(UNUSED), 0 if self.is_encrypted else socket.MSG_TRUNC)
                left -= count or sys.exit(f"{self.name} cut a download short")
        self.tunnels += 1

    def run_round(self, name: str, size: int, at_once: int) -> None:
        count, cpu, start = self.tunnels, cpu_seconds(self.pid) if self.pid else 0, time.perf_counter()
        repeat(lambda: self.fetch(name, size), at_once, start + ROUND_SECONDS)
        count = self.tunnels - count
        self.rates[name].append(count / (time.perf_counter() - start))
        if self.pid:
            self.cpu[name].append((cpu_seconds(self.pid) - cpu) / count)

    def row(self) -> list[str]:
        gib = LARGE_BYTES / (1 << 30)
        for_gib = f"{statistics.median(self.cpu['large']) / gib * 1e3:.0f}" if self.pid else ""
        for_tunnel = f"{statistics.median(self.cpu['small']) * 1e6:.0f}" if self.pid else ""
        bulk = spread([rate * gib for rate in self.rates["large"]], 2)
        return [self.name, bulk, for_gib, spread(self.rates["small"]), for_tunnel]


UNUSED = bytearray(1 << 20)


def expect_ok(answer: bytes) -> bytes:
    return answer if answer.startswith(b"HTTP/1.1 200 ") else sys.exit(f"a tunnel failed: {answer[:500]!r}")


def repeat(fetch: Callable[[], Iterator[int]], at_once: int, until: float) -> None:
    """Keeps so many fetches going, and starts none after `until`."""
    with selectors.DefaultSelector() as waiting:
        while (goes_on := time.perf_counter() < until) or waiting.get_map():
            while goes_on and len(waiting.get_map()) < at_once:
                steps = fetch()
                waiting.register(next(steps), selectors.EVENT_READ, steps)
            for key, _ in waiting.select(DEADLINE_SECONDS) or sys.exit("a tunnel fell silent"):
                if next(key.data, None) is None:
                    waiting.unregister(key.fd)


def growth_mib(way: Way) -> float:
    """Of the proxy's resident memory at its peak, over one download whose reader is slow at first."""

    def mib(name: str) -> float:
        return int(re.findall(rf"{name}:\s*(\d+)", Path(f"/proc/{way.pid}/status").read_text())[0]) / 1024

    Path(f"/proc/{way.pid}/clear_refs").write_text("5")
    before = mib("VmRSS")
    for step, _ in enumerate(way.fetch("huge", HUGE_BYTES)):
        if step == 10:
            time.sleep(1)
    return mib("VmHWM") - before


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def nginx(folder: Path) -> Iterator[int]:
    port = free_port()
    (folder / "small").write_bytes(os.urandom(SMALL_BYTES))
    (folder / "large").write_bytes(os.urandom(LARGE_BYTES))
    with (folder / "huge").open("wb") as huge:
        huge.truncate(HUGE_BYTES)
    (folder / "nginx.conf").write_text(NGINX.format(folder=folder, port=port))
    with running(folder, LOAD_CORE, [program("nginx"), "-e", "stderr", "-c", f"{folder}/nginx.conf"]):
        wait_for(lambda: listens(port), folder / "nginx.log")
        yield port


@contextlib.contextmanager
def squid(folder: Path, site_port: int) -> Iterator[Way]:
    port, logs = free_port(), folder / "squid"
    # Started by root, it becomes another user.
    folder.chmod(0o711)
    logs.mkdir()
    logs.chmod(0o777)
    (logs / "squid.conf").write_text(SQUID.format(folder=logs, port=port, site_port=site_port))
    version = re.findall(r"Version (\S+)", subprocess.check_output([program("squid"), "-v"], text=True))[0]
    with running(folder, MEASURED_CORE, [program("squid"), "-N", "-n", "bench", "-f", f"{logs}/squid.conf"]) as pid:
        wait_for(lambda: listens(port), folder / "squid.log")
        yield Way(f"Squid {version}", port, request(site_port), pid)


def request(site_port: int, more: str = "", host: str = "127.0.0.1") -> bytes:
    return f"CONNECT {host}:{site_port} HTTP/1.1\r\nHost: {host}:{site_port}\r\n{more}\r\n".encode()


def measure(cloche: Path) -> str:
    with workplace() as folder:
        with nginx(folder) as site, squid(folder, site) as theirs, serve(cloche, folder, site) as served:
            pod = served.open()
            token, port = f"Proxy-Authorization: Bearer {pod.token}\r\n", int(pod.proxy.rpartition(":")[2])
            ours = Way("Cloche, a tunnel", port, request(site, token), served.pid, is_encrypted=True)
            connect, host = request(site, f"{token}Cloche-Inspect: 1\r\n", "localhost"), b"localhost:%d" % site
            inspecting = Way("Cloche, inspecting", port, connect, served.pid, is_encrypted=True, inspected_host=host)
            growth = growth_mib(inspecting)
            ways = [Way("No proxy", site), theirs, ours, inspecting]
            for _ in range(ROUNDS):
                for way in ways:
                    way.run_round("large", LARGE_BYTES, at_once=4)
                    way.run_round("small", SMALL_BYTES, at_once=32)
            # Verdicts that are still on their way when it stops are lost.
            time.sleep(1)
        with_repeats = "sum(coalesce(json_extract(details, '$.count'), 1))"
        served.check_trail("event_type = 'egress' AND status = 'allowed'", ours.tunnels + inspecting.tunnels, with_repeats)
    large, small = (statistics.median(ours.rates[name]) / statistics.median(theirs.rates[name]) for name in ours.rates)
    head = ["", "Bulk (GiB/s)", "CPU for a GiB (ms)", "New tunnels a second", "CPU for a tunnel (µs)"]
    rows = [*(way.row() for way in ways), ["Cloche's tunnel ÷ Squid", f"{large:.2f}×", "", f"{small:.2f}×", ""]]
    return f"{table(head, rows)}\n\nAn inspected download of 1 GiB raised the proxy's resident memory by {growth:.1f} MiB."
