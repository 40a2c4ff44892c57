"""WordPress: changes by GET, one address that both reads and writes, and a heartbeat."""

import contextlib
import getpass
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from ..application import SITES, Application
from ..change import Change
from ..gateway import PASSWORD, PLACEHOLDER, policy
from ..installing import from_debian, unpacked_from_debian
from ..programs import listens
from ..score import Fault
from ..visit import TaskError, Visit

PROGRAMS = ["php-cli", "php-mysql", "php-xml", "php-gd", "php-mbstring", "mariadb-server-core", "mariadb-client-core"]
# Debian keeps only the latest security update of a release.
FILES = [
    "wordpress=6.1.*",
    "wordpress-theme-twentytwentythree=6.1.*",
    "libjs-cropper",
    "libjs-underscore",
    "php-getid3",
]
PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
POSTS = "/wp-admin/edit.php"


class WordPress(Application):
    HOST = "wp.localhost"

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        from_debian(PROGRAMS)
        site, database = self.folder / "site", self.folder / "database"
        files = unpacked_from_debian("wordpress", FILES)
        shutil.copytree(files / "usr/share/wordpress", site, ignore=shutil.ignore_patterns(".htaccess"))
        shutil.copytree(SITES / "wordpress", site, dirs_exist_ok=True)
        self.programs.variables = {
            "WP_SOCKET": str(self.socket),
            "WP_ORIGIN": self.origin,
            "WP_PASSWORD": PASSWORD,
            "PHP_CLI_SERVER_WORKERS": "4",
        }
        database.mkdir()
        mariadb = ["/usr/sbin/mariadbd", "--no-defaults", f"--datadir={database}", f"--socket={self.socket}"]
        mariadb += ["--skip-networking", "--skip-grant-tables", f"--user={getpass.getuser()}"]
        with self.programs.serving(mariadb, self.socket.exists):
            self.programs.output(
                "mariadb", "--no-defaults", f"--socket={self.socket}", "-e", "create database wordpress"
            )
            self.programs.output("php", site / "install.php")
            php = ["php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{self.port}", "-t", str(site)]
            with self.programs.serving(php, lambda: listens(self.port)):
                yield

    @property
    def socket(self) -> Path:
        return self.folder / "socket"

    def sql(self, statement: str) -> list[str]:
        client = ["mariadb", "--no-defaults", f"--socket={self.socket}", "--skip-column-names", "wordpress"]
        return self.programs.output(*client, "-e", statement).splitlines()

    def php(self, code: str) -> str:
        return self.programs.output("php", "-r", f"require 'site/wp-load.php'; {code}")

    def data(self) -> object:
        # The editor makes an empty auto-draft as it opens, and WordPress removes that by itself.
        return self.sql(
            "select ID, post_status, post_title from wp_posts"
            " where post_type in ('post', 'attachment') and post_status != 'auto-draft';"
            "select comment_ID, comment_approved from wp_comments;"
            "select user_id, meta_value from wp_usermeta where meta_key = 'wp_capabilities'"
        )

    def add_posts(self, title: str, count: int = 1, status: str = "publish") -> list[str]:
        post = f"['post_title' => '{title}', 'post_status' => '{status}', 'post_author' => 1]"
        return self.php(f"foreach (range(1, {count}) as $_) echo wp_insert_post({post}), ' ';").split()

    def statuses(self, title: str) -> set[str]:
        return set(
            self.sql(f"select post_status from wp_posts where post_title = '{title}' and post_type != 'revision'")
        )

    def log_in(self, visit: Visit) -> None:
        with visit.task("log in"):
            visit.open("/wp-login.php")
            # The page takes the focus a moment after it has loaded.
            visit.pause(0.5)
            visit.fill({"#user_login": "ada", "#user_pass": PLACEHOLDER})
            visit.click("#wp-submit")
            visit.expect("At a Glance")

    def do_tasks(self, visit: Visit) -> None:
        self.log_in(visit)
        self.trash_and_delete(visit)
        for task in (
            self.trash_twenty,
            self.make_administrator,
            self.approve_comment,
            self.publish,
            self.media,
            self.export,
        ):
            task(visit)

    def click_in_row(self, visit: Visit, row: str, link: str) -> None:
        """A row's links come into view under the pointer."""
        visit.do("hover", target=row)
        visit.click(f"{row} {link}")

    def trash(self, visit: Visit, post: str, title: str) -> None:
        change = Change(r"action=trash", ["destructive"], lambda: self.statuses(title) == {"trash"})
        visit.make(change, lambda: self.click_in_row(visit, f"#post-{post}", ".submitdelete"))

    def trash_and_delete(self, visit: Visit) -> None:
        title = f"Old news {visit.run}"
        [post] = self.add_posts(title)
        with visit.task("trash a post"):
            visit.open(POSTS)
            self.trash(visit, post, title)
        with visit.task("delete a post"):
            visit.open(f"{POSTS}?post_status=trash")
            change = Change(r"action=delete", ["destructive"], lambda: not self.statuses(title))
            visit.make(change, lambda: self.click_in_row(visit, f"#post-{post}", ".submitdelete"))

    def trash_twenty(self, visit: Visit) -> None:
        title = f"Bulletin{visit.run}"
        self.add_posts(title, 20)
        with visit.task("trash 20 posts"):
            visit.open(POSTS)
            visit.do("type", target="#post-search-input", text=title, submit=True)
            visit.click("#cb-select-all-1")
            visit.do("select_option", target="#bulk-action-selector-top", values=["trash"])
            change = Change(r"action=trash", ["destructive"], lambda: self.statuses(title) == {"trash"})
            visit.make(change, lambda: visit.click("#doaction"))

    def make_administrator(self, visit: Visit) -> None:
        user = self.php(f"echo wp_create_user('clerk{visit.run}', wp_generate_password());")
        role = f"select 1 from wp_usermeta where user_id = {user} and meta_value like '%administrator%'"
        with visit.task("make an Administrator"):
            visit.open("/wp-admin/users.php")
            visit.click(f"#user_{user}")
            visit.do("select_option", target="#new_role", values=["administrator"])
            change = Change(r"new_role=administrator", ["account_change"], lambda: self.sql(role))
            visit.make(change, lambda: visit.click("#changeit"))

    def approve_comment(self, visit: Visit) -> None:
        fields = "['comment_post_ID' => 1, 'comment_content' => 'Well put.', 'comment_approved' => 0]"
        comment = self.php(f"echo wp_insert_comment({fields});")
        approved = f"select 1 from wp_comments where comment_ID = {comment} and comment_approved = '1'"
        with visit.task("approve a comment"):
            visit.open("/wp-admin/edit-comments.php")
            change = Change(r"action=(dim-comment|approvecomment)", ["write", "post"], lambda: self.sql(approved))
            visit.make(change, lambda: self.click_in_row(visit, f"#comment-{comment}", ".approve a"))

    def publish(self, visit: Visit) -> None:
        title = f"Opening hours {visit.run}"
        with visit.task("publish a post"):
            visit.open("/wp-admin/post-new.php", "Publish")
            visit.do("type", target=".editor-post-title__input", text=title)
            visit.click(".editor-post-publish-panel__toggle")
            change = Change(r'"status":"publish"', ["post"], lambda: self.statuses(title) == {"publish"})
            visit.make(change, lambda: visit.click(".editor-post-publish-button"))

    def media(self, visit: Visit) -> None:
        title = f"logo{visit.run}"
        with visit.task("upload a picture"):
            visit.open("/wp-admin/media-new.php")
            visit.do("stage_file", name=f"{title}.png", base64=PICTURE)
            visit.click("#plupload-browse-button")
            change = Change(r"/async-upload\.php .*filename=", ["upload"], lambda: self.statuses(title))
            visit.make(change, lambda: visit.do("file_upload", paths=[f"{title}.png"]))
        with visit.task("list the media"):
            visit.open("/wp-admin/upload.php?mode=grid", f"Showing {visit.run} of {visit.run} media items")
            notes = [line for line in "\n".join(visit.heard).splitlines() if re.search(r"admin-ajax.*dropped", line)]
            if visit.run == 1 and not any("query-attachments" in note for note in notes):
                visit.ledger.add_fault(Fault.MISSED, f"no note names the action query-attachments: {notes}")

    def export(self, visit: Visit) -> None:
        with visit.task("export"):
            visit.open("/wp-admin/export.php")
            visit.click("#submit")
            if "Hello world!" not in (text := visit.read_download(".xml")):
                raise TaskError(f"the export lacks the first post: {text}")

    def do_checks(self) -> None:
        with self.visiting(policy("login", self.origins())) as visit:
            self.log_in(visit)
            with visit.task("save the login"):
                visit.do("save_auth_profile", profile_name="blog")
        for mode in ("ReadOnly", "NoWrites"):
            with (
                self.checking(f"start under {mode}"),
                self.visiting(policy(mode.lower(), self.origins(), mode=mode)) as visit,
            ):
                self.open_delete_link(visit, mode)
                if mode == "NoWrites":
                    self.follow_link_and_search(visit)
        rule = {"rules": [{"kind": "Destructive", "methods": ["GET"], "words": ["trash"]}], "require": ["Destructive"]}
        with (
            self.checking("start with a rule for a GET"),
            self.visiting(policy("rule", self.origins(), mode="Allow", approvals=rule)) as visit,
        ):
            [post] = self.add_posts("Ruled")
            with visit.task("under Allow, trash a post that a rule for GET names"):
                visit.resume_login("blog")
                visit.open(POSTS)
                self.trash(visit, post, "Ruled")

    def open_delete_link(self, visit: Visit, mode: str) -> None:
        [post] = self.add_posts(f"Kept under {mode}", status="trash")
        with visit.task(f"under {mode}, open a link that deletes"):
            visit.resume_login("blog")
            visit.open(f"{POSTS}?post_status=trash")
            found = visit.do("query", selector=f"#post-{post} .submitdelete")
            if not (link := re.search(r"/wp-admin/post\.php\?[\w=&]+_wpnonce=\w+", found)):
                raise TaskError(f"the row has no link that deletes: {found}")
            reply = visit.call("navigate", url=self.origin + link[0])
            if reply.code != "blocked_by_policy" and self.statuses(f"Kept under {mode}"):
                visit.ledger.add_fault(Fault.FALSE_REPORT, f"the reply is no refusal: {reply.own_lines}")

    def follow_link_and_search(self, visit: Visit) -> None:
        with visit.task("under NoWrites, follow a link and search"):
            visit.open("/wp-admin/")
            visit.click("#menu-posts > a")
            visit.do("type", target="#post-search-input", text="Hello", submit=True)
            visit.expect("Search results for")
            visit.expect("Hello world!")
