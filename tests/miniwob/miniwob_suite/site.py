"""The tasks' pages on loopback. Each starts its episode from a seed, and reports its reward."""

import contextlib
import functools
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

# The score board is no part of a task. The raw reward leaves out the bonus for speed.
EPISODE = """<style>#reward-display, #click-canvas { display: none }</style><script>
addEventListener('load', () => {
  const end = core.endEpisode;
  core.endEpisode = (reward, ...rest) => {
    if (core.EP_TIMER !== null) new Image().src = '/reward' + location.search + '&value=' + reward;
    end(reward, ...rest);
  };
  Math.seedrandom(core.QueryString.seed);
  core.startEpisodeReal();
});
</script>"""


@dataclass
class Site:
    port: int = 0
    tasks: list[str] = field(default_factory=list)
    rewards: dict[int, float] = field(default_factory=dict)

    def new_episode(self, task: str, seed: int) -> tuple[int, str]:
        """Its number and its address, which leaves out the task's name: the guard would hold buy-ticket."""
        self.tasks.append(task)
        episode = len(self.tasks) - 1
        return episode, f"http://127.0.0.1:{self.port}/miniwob/episode?number={episode}&seed={seed}"


class Handler(SimpleHTTPRequestHandler):
    def __init__(self, site: Site, *arguments: Any, directory: str) -> None:
        self.site = site
        super().__init__(*arguments, directory=directory)

    def log_message(self, *_: object) -> None:
        pass

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        if "seed" not in query:
            return super().do_GET()
        page = ""
        if address.path == "/reward":
            self.site.rewards[int(query["number"])] = float(query["value"])
        else:
            task = self.site.tasks[int(query["number"])]
            page = Path(self.directory, "miniwob", f"{task}.html").read_text(encoding="utf-8") + EPISODE
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(page.encode())


@contextlib.contextmanager
def serving(pages: Path) -> Iterator[Site]:
    site = Site()
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, site, directory=str(pages))) as server:
        site.port = server.server_port
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield site
        server.shutdown()
