"""nginx before the applications, with HTTP/2 and certificates of a private authority."""

import contextlib
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import urlsplit

from .installing import from_debian
from .programs import ProgramError, Programs, listens

NEW_KEY = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
SETTINGS = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    log_format protocol $server_protocol; access_log protocols.log protocol;
    ssl_certificate site.crt; ssl_certificate_key site.key;
    client_max_body_size 0; proxy_http_version 1.1; proxy_buffering off; proxy_read_timeout 1h;
    proxy_buffer_size 32k; proxy_buffers 4 32k;
    # When nginx ends a connection, Chromium loses a few of the requests that it had queued.
    keepalive_requests 1000000;
    map $http_upgrade $next_hop {{ default upgrade; '' close; }}
    proxy_set_header Host $http_host; proxy_set_header X-Forwarded-Proto https;
    proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection $next_hop;
    {servers}
}}
"""
SERVER = "server {{ listen 127.0.0.1:{port} ssl http2; location / {{ proxy_pass http://127.0.0.1:{own}; }} }}"


def make_authority(folder: Path) -> Path:
    """Gives its certificate. Its key lies beside that."""
    from_debian(["nginx", "openssl"])
    Programs(folder).output("openssl", *f"{NEW_KEY} -subj /CN=authority -keyout ca.key -out ca.crt".split())
    return folder / "ca.crt"


@contextlib.contextmanager
def nginx(authority: Path, ports: Mapping[str, int]) -> Iterator[None]:
    """`ports` has the application's own port for each origin."""
    with tempfile.TemporaryDirectory(prefix="nginx-") as name:
        folder, sites = Path(name), {urlsplit(origin): own for origin, own in ports.items()}
        names = ",".join(f"DNS:{site.hostname}" for site in sites)
        issue = f"{NEW_KEY} -subj /CN=site -addext subjectAltName={names} -addext basicConstraints=CA:FALSE"
        signer: list[str | Path] = ["-CA", authority, "-CAkey", authority.with_suffix(".key")]
        Programs(folder).output("openssl", *issue.split(), *signer, "-keyout", "site.key", "-out", "site.crt")
        servers = "\n".join(SERVER.format(port=site.port, own=own) for site, own in sites.items())
        (folder / "nginx.conf").write_text(SETTINGS.format(servers=servers))
        command = ["/usr/sbin/nginx", "-e", "stderr", "-c", "nginx.conf", "-p", name]
        with Programs(folder).serving(command, lambda: all(listens(site.port or 443) for site in sites)):
            yield
        if "HTTP/2.0" not in (folder / "protocols.log").read_text():
            raise ProgramError("no request came by HTTP/2")
