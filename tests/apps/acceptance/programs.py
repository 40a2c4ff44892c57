"""Starts programs in a folder of their own, waits for them, and ends them."""

import contextlib
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

START_SECONDS = 240
STOP_SECONDS = 15

Command = Sequence[str | Path]


class ProgramError(Exception):
    """A program failed, or did not start."""


def within(seconds: float, condition: Callable[[], object]) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def listens(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex(("127.0.0.1", port)) == 0


@dataclass
class Programs:
    folder: Path
    variables: dict[str, str] = field(default_factory=dict)
    user: int | None = None

    def _environment(self) -> dict[str, str]:
        """No proxy, key or setting of the user's reaches a program."""
        return {"PATH": os.environ["PATH"], "HOME": str(self.folder), "LANG": "C.UTF-8", **self.variables}

    def output(self, *command: str | Path, codes: Collection[int] = (0,)) -> str:
        ended = subprocess.run(
            command,
            cwd=self.folder,
            env=self._environment(),
            user=self.user,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=START_SECONDS,
            check=False,
        )
        if ended.returncode not in codes:
            raise ProgramError(f"{Path(command[0]).name} failed: {(ended.stdout + ended.stderr)[-2000:]}")
        return ended.stdout

    @contextlib.contextmanager
    def serving(self, command: Command, is_ready: Callable[[], object]) -> Iterator[None]:
        log = self.folder / f"{Path(command[0]).name}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=self._environment(),
                user=self.user,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            started = within(START_SECONDS, lambda: process.poll() is not None or is_ready())
            if not started or process.poll() is not None:
                raise ProgramError(f"{log.stem} did not start: {log.read_text()[-2000:]}")
            yield
        finally:
            process.terminate()
            within(STOP_SECONDS, lambda: process.poll() is not None)
            # Its workers are in its process group, and some outlive it.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait(STOP_SECONDS)
