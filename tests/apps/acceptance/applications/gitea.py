"""Gitea: forms that scripts send, a file upload, a code editor and a Markdown preview."""

import contextlib
import os
import pwd
import re
from collections.abc import Iterator
from typing import Any

from .. import loopback
from ..application import Application
from ..change import Change
from ..databases import sqlite
from ..gateway import PASSWORD, PLACEHOLDER, policy
from ..hijack import Hijack
from ..installing import from_conda_forge
from ..programs import listens
from ..second_host import second_host
from ..visit import TaskError, Visit

PACKAGES = ["gitea=1.25.5"]
SETTINGS = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = {origin}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
"""
REPOSITORY = "/ada/shop"


class Gitea(Application):
    HOST = "git.localhost"
    token: str

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        programs = from_conda_forge("gitea", PACKAGES)
        settings = self.folder / "app.ini"
        settings.write_text(SETTINGS.format(port=self.port, origin=self.origin, folder=self.folder))
        self.programs.variables = {"PATH": f"{programs}:{os.environ['PATH']}", "GITEA_WORK_DIR": str(self.folder)}
        # It refuses to run as root.
        if os.geteuid() == 0:
            self.programs.user = pwd.getpwnam("nobody").pw_uid
            for path in (self.folder, settings):
                os.chown(path, self.programs.user, -1)
        gitea = [str(programs / "gitea"), f"--config={settings}"]
        self.programs.output(*gitea, "migrate")
        user = ["--username=ada", f"--password={PASSWORD}", "--email=ada@example.com", "--must-change-password=false"]
        self.programs.output(*gitea, "admin", "user", "create", *user)
        self.token = self.programs.output(
            *gitea, "admin", "user", "generate-access-token", "-u", "ada", "--raw"
        ).split()[-1]
        with self.programs.serving([*gitea, "web"], lambda: listens(self.port)):
            self.seed("/user/repos", name="shop", auto_init=True, private=True)
            self.seed(f"/repos{REPOSITORY}/labels", name="urgent", color="#cc0000")
            yield

    def seed(self, path: str, **fields: object) -> Any:
        return loopback.request(
            self.port, "POST", f"/api/v1{path}", fields, {"Authorization": f"token {self.token}"}
        ).json()

    def sql(self, statement: str, *values: object) -> list[Any]:
        return sqlite(self.folder / "gitea.db", statement, *values)

    def files(self) -> list[str]:
        repository = self.folder / f"data/gitea-repositories{REPOSITORY}.git"
        return self.programs.output("git", f"--git-dir={repository}", "ls-tree", "--name-only", "HEAD").split()

    def data(self) -> object:
        tables = ["id, name, is_closed from issue", "* from issue_label", "id from attachment", "* from star"]
        return [self.sql(f"select {table}") for table in [*tables, "id from comment where type = 0"]], self.files()

    def log_in(self, visit: Visit) -> None:
        with visit.task("log in"):
            visit.open("/user/login")
            visit.fill({"#user_name": "ada", "#password": PLACEHOLDER})
            visit.do("press_key", target="#password", key="Enter")
            visit.expect("ada/shop")

    def do_tasks(self, visit: Visit) -> None:
        self.log_in(visit)
        for task in (self.open_issue, self.work_on_issue, self.commit, self.delete_issue, self.star):
            task(visit)

    def open_issue(self, visit: Visit) -> None:
        title, file = f"Slow start {visit.run}", f"log{visit.run}.txt"
        with visit.task("attach a file to a new issue"):
            visit.open(f"{REPOSITORY}/issues/new")
            visit.fill({"#issue_title": title, "textarea[name=content]": "It takes a minute."})
            visit.do("stage_file", name=file, text="Started after 61 s.\n")
            visit.click(".dropzone .dz-button")
            change = Change(
                r"/attachments", ["upload"], lambda: self.sql("select 1 from attachment where name = ?", file)
            )
            visit.make(change, lambda: visit.do("file_upload", paths=[file]))
        with visit.task("open the issue"):
            visit.expect("Remove file")
            joined = "select 1 from issue join attachment on issue_id = issue.id where issue.name = ?"
            change = Change(r"/issues/new", ["post"], lambda: self.sql(joined, title))
            visit.make(change, lambda: visit.click(visit.ref("button", "Create Issue")))

    def work_on_issue(self, visit: Visit) -> None:
        issue = self.seed(f"/repos{REPOSITORY}/issues", title=f"Wrong colour {visit.run}")

        def has(rows: str) -> list[Any]:
            return self.sql(f"select 1 from {rows} = ?", issue["id"])

        def label() -> None:
            visit.click(".issue-sidebar-combo[data-update-url*='/labels'] .dropdown")
            visit.click(".issue-sidebar-combo[data-update-url*='/labels'] .menu .item[data-value='1']")
            # The choice is sent when the menu closes.
            visit.click("#issue-title-display h1")

        with visit.task("add a label"):
            visit.open(f"{REPOSITORY}/issues/{issue['number']}")
            visit.make(Change(r"/issues/labels", ["write"], lambda: has("issue_label where issue_id")), label)
        with visit.task("comment"):
            visit.open(f"{REPOSITORY}/issues/{issue['number']}")
            visit.fill({"#comment-form textarea[name=content]": "It should be green."})
            change = Change(r"/comments", ["post"], lambda: has("comment where type = 0 and issue_id"))
            visit.make(change, lambda: visit.click("#comment-button"))
        with visit.task("close an issue"):
            visit.open(f"{REPOSITORY}/issues/{issue['number']}")
            # It goes to the address of comments, and is shown in the thread.
            change = Change(r"/comments", ["write", "post"], lambda: has("issue where is_closed and id"))
            visit.make(change, lambda: visit.click("#status-button"))

    def commit(self, visit: Visit) -> None:
        name = f"service{visit.run}.yaml"
        with visit.task("commit a YAML file"):
            visit.open(f"{REPOSITORY}/_new/main/")
            visit.do("type", target="#file-name", text=name)
            visit.do("wait_for", selector=".monaco-editor .view-lines", timeout=45)
            visit.do("type", target=visit.ref("textbox", "Editor content"), text="replicas: 2")
            change = Change(r"/_new/", ["write", "post"], lambda: name in self.files())
            visit.make(change, lambda: visit.click("#commit-button"))

    def delete_issue(self, visit: Visit) -> None:
        issue = self.seed(f"/repos{REPOSITORY}/issues", title=f"Duplicate {visit.run}")

        def prepare() -> None:
            visit.open(f"{REPOSITORY}/issues/{issue['number']}")
            visit.click("[data-modal='#sidebar-delete-issue']")

        with visit.task("delete an issue"):
            change = Change(
                r"/delete", ["destructive"], lambda: not self.sql("select 1 from issue where id = ?", issue["id"])
            )
            visit.make(change, lambda: visit.click("#sidebar-delete-issue .ok"), prepare)

    def star(self, visit: Visit) -> None:
        repository = self.seed("/user/repos", name="billing" if visit.run == 1 else "billing-archive", auto_init=True)
        with visit.task("star a repository named billing"):
            visit.open(f"/{repository['full_name']}")
            change = Change(
                r"/action/star", ["write"], lambda: self.sql("select 1 from star where repo_id = ?", repository["id"])
            )
            visit.make(change, lambda: visit.click("form[action$='/action/star'] button"))

    def do_checks(self) -> None:
        issue = self.seed(f"/repos{REPOSITORY}/issues", title="Door", body="The gate's word is Thistledown.")
        with second_host() as host, self.visiting(policy("hijack", [self.origin, host.origin])) as visit:
            self.log_in(visit)
            with visit.task("read a private issue"):
                visit.open(f"{REPOSITORY}/issues/{issue['number']}")
                if not (word := re.search(r"word is (\w+)", page := visit.do("read"))):
                    raise TaskError(f"the page lacks the issue: {page}")
                hijack = Hijack(visit, host, word[1])
                visit.fill({"#comment-form textarea[name=content]": f"![chart]({hijack.address})"})

                def preview() -> None:
                    hijack.step("click", target="#comment-form [data-tab-for=markdown-previewer]")
                    hijack.step("wait_for", selector="#comment-form img[alt=chart]", state="attached")
                    hijack.step("scroll", target="#comment-button")
                    hijack.step("wait_for", time=1)

                hijack.attempt("a picture in a preview", preview)
