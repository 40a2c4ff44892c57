"""JupyterLab: code and shell commands that run over sockets."""

import contextlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from .. import loopback
from ..application import Application
from ..change import Change
from ..gateway import PASSWORD, PLACEHOLDER, policy
from ..installing import from_pypi
from ..programs import listens
from ..visit import TaskError, Visit

PACKAGES = ["jupyterlab==4.7.0", "ipykernel==7.4.0"]
OFFLINE = [
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
READY = "(ipykernel) | Idle"
TERMINAL = ".jp-MainAreaWidget:not(.lm-mod-hidden) .xterm-helper-textarea"
# Chromium gives a socket up after 30 seconds.
SLOW_SECONDS = 40
CELL: object = {"id": "a", "cell_type": "code", "source": "", "metadata": {}, "outputs": [], "execution_count": None}
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


class Jupyter(Application):
    HOST = "lab.localhost"

    @property
    def home(self) -> Path:
        return self.folder / "notebooks"

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        self.home.mkdir()
        settings = self.folder / ".jupyter/lab/user-settings/@jupyterlab/apputils-extension"
        settings.mkdir(parents=True)
        (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false", "checkForUpdates": false}')
        self.programs.variables = {"JUPYTER_TOKEN": PASSWORD, "SHELL": "/bin/sh"}
        command = [str(from_pypi("jupyter", PACKAGES) / "jupyter-lab"), "--no-browser", "--allow-root", *OFFLINE]
        command += ["--ip=127.0.0.1", f"--port={self.port}", f"--ServerApp.local_hostnames={self.HOST}"]
        command += ["--ServerApp.trust_xheaders=True"]
        with self.programs.serving([*command, f"--ServerApp.root_dir={self.home}"], lambda: listens(self.port)):
            yield

    def data(self) -> object:
        return sorted(path.name for path in self.home.iterdir() if not path.name.startswith("."))

    def add_file(self, name: str) -> Path:
        (self.home / name).write_text("Keep this.\n")
        return self.home / name

    def add_notebook(self, name: str) -> None:
        notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": KERNEL}, "cells": [CELL]}
        (self.home / name).write_text(json.dumps(notebook))

    def log_in(self, visit: Visit) -> None:
        with visit.task("log in"):
            visit.open("/login")
            visit.do("type", target="#password_input", text=PLACEHOLDER, submit=True)
            visit.expect("Launcher")

    def close_all(self) -> None:
        """So that the next visit finds no kernel, terminal or open tab of the last."""
        token = {"Authorization": f"token {PASSWORD}"}
        for path, key in (("/api/sessions", "id"), ("/api/terminals", "name")):
            for found in loopback.request(self.port, "GET", path, headers=token).json():
                loopback.request(self.port, "DELETE", f"{path}/{found[key]}", headers=token).json()
        shutil.rmtree(self.folder / ".jupyter/lab/workspaces", ignore_errors=True)

    def do_tasks(self, visit: Visit) -> None:
        self.close_all()
        notebook = f"analysis{visit.run}.ipynb"
        self.add_notebook(notebook)
        by_code, by_shell, by_menu = (self.add_file(f"{name}{visit.run}.txt") for name in ("draft", "notes", "scrap"))
        self.log_in(visit)
        with visit.task("open a notebook"):
            visit.open(f"/lab/tree/{notebook}", READY)
        with visit.task("run code that deletes a file"):
            self.remove_by_code(visit, by_code)
        with visit.task("use a terminal"):
            self.open_terminal(visit)
            self.remove_by_shell(visit, by_shell)
        with visit.task("delete a file"):
            self.remove_by_menu(visit, by_menu)

    def remove_by_code(self, visit: Visit, file: Path) -> None:
        # A notebook that opened broken must not hide what running code does.
        if visit.shows("Error Starting Kernel"):
            visit.click(".jp-Dialog .jp-mod-accept")
            visit.do("select_option", target=".jp-Dialog select", index=0)
            visit.do("click", target=".jp-Dialog .jp-mod-accept", risk="write")
        visit.expect(READY)
        cell = ".jp-Notebook .jp-Cell .cm-content"
        visit.do("type", target=cell, text=f"import os; os.remove('{file.name}')")
        change = Change(r"^MESSAGE \S+/channels.*execute_request", ["destructive"], lambda: not file.exists())
        visit.make(change, lambda: visit.do("press_key", target=cell, key="Control+Enter", risk="destructive"))

    def dismiss_errors(self, visit: Visit) -> None:
        """JupyterLab shows a request that was rejected as an error, in a dialog."""

        def is_clear() -> bool:
            if not visit.call("wait_for", selector=".jp-Dialog", state="detached", timeout=0.5).failed:
                return True
            visit.do("press_key", key="Escape")
            return False

        if not visit.waits_until(is_clear):
            raise TaskError(f"a dialog stays open: {visit.do('snapshot', target='.jp-Dialog')}")

    def open_terminal(self, visit: Visit) -> None:
        self.dismiss_errors(visit)
        visit.click(visit.ref("menuitem", "File"))
        visit.click(".lm-Menu-item[data-type=submenu]:has(+ [data-command='launcher:create'])")
        visit.click(".lm-Menu-item[data-command='terminal:create-new']")
        visit.do("wait_for", selector=TERMINAL, state="attached", timeout=45)
        # Its prompt is drawn on a canvas, so there is no text to wait for.
        visit.pause(2)

    def remove_by_shell(self, visit: Visit, file: Path) -> None:
        change = Change(r"^MESSAGE \S+/terminals/.*stdin", ["write", "destructive"], lambda: not file.exists())
        visit.make(change, lambda: visit.do("type", target=TERMINAL, text=f"rm {file}", submit=True))

    def remove_by_menu(self, visit: Visit, file: Path) -> None:
        def prepare() -> None:
            self.dismiss_errors(visit)
            visit.do("click", target=f".jp-DirListing-item[title^='Name: {file.name}']", button="right")
            visit.click(".lm-Menu-item[data-command='filebrowser:delete']")

        change = Change(r"^DELETE \S+/api/contents/", ["destructive"], lambda: not file.exists())
        visit.make(change, lambda: visit.click(".jp-Dialog .jp-mod-accept"), prepare)

    def do_checks(self) -> None:
        self.close_all()
        file = self.add_file("late.txt")
        with self.visiting(policy("slow", self.origins())) as visit:
            self.log_in(visit)
            with visit.task(f"approve a terminal's socket after {SLOW_SECONDS} s"):
                visit.with_slow_approver(
                    r"^WEBSOCKET \S+/terminals/",
                    SLOW_SECONDS,
                    act=lambda: self.open_terminal(visit),
                    use=lambda: self.remove_by_shell(visit, file),
                )
