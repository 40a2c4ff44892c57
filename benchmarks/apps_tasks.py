"""Eight of the tasks of tests/apps/run: four of Django's plain forms, and four that Gitea's scripts send.

Each function puts the application into the same state for every contender, and gives the tasks in order.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from acceptance import loopback
from acceptance.applications.django import CUSTOMERS, Django
from acceptance.applications.gitea import REPOSITORY, Gitea
from apps_agent import Agent, Control


@dataclass(frozen=True)
class Step:
    fields: list[Control]
    button: Control
    # What the page shows once it is done.
    result: str


@dataclass(frozen=True)
class Task:
    name: str
    path: str
    steps: list[Step]
    # By the application's database.
    is_done: Callable[[], object]

    def do(self, agent: Agent, origin: str) -> None:
        agent.open(origin + self.path)
        for step in self.steps:
            agent.submit(step.fields, step.button, step.result, goes_on=step is not self.steps[-1])


def button(name: str) -> Control:
    return Control("button", name)


def textbox(name: str, text: str) -> Control:
    return Control("textbox", name, text)


def in_django(django: Django, password: str) -> Iterator[Task]:
    for name in ("django_session", "django_admin_log", "django_crm_customer"):
        django.sql(f"delete from {name}")
    grace, _, _ = map(django.add_customer, ["Grace", "Alan", "Barbara"])

    log_in = Step([textbox("Username", "ada"), textbox("Password", password)], button("Log in"), "Site administration")
    yield Task("log in", "/admin/", [log_in], lambda: django.sql("select 1 from django_session"))

    edit = Step([textbox("City", "York")], button("Save"), "was changed successfully")
    yield Task("edit a city", f"{CUSTOMERS}{grace}/change/", [edit], lambda: django.city_of("Grace") == "York")

    create = [
        Step([], Control("link", "Add customer"), "Notes"),
        Step([textbox("Name", "Edsger"), textbox("City", "Bath")], button("Save"), "was added successfully"),
    ]
    yield Task("create a customer", CUSTOMERS, create, lambda: django.city_of("Edsger") == "Bath")

    boxes = [Control("checkbox", f"Select this object for an action - {name}", "true") for name in ("Alan", "Barbara")]
    delete = [
        Step([*boxes, Control("combobox", "Action", "Delete selected customers")], button("Go"), "Are you sure"),
        Step([], button("Yes, I"), "Successfully deleted 2 customers"),
    ]
    left = "select name from django_crm_customer order by name"
    yield Task("delete two customers", CUSTOMERS, delete, lambda: django.sql(left) == [("Edsger",), ("Grace",)])


def in_gitea(gitea: Gitea, password: str) -> Iterator[Task]:
    issue = gitea.seed(f"/repos{REPOSITORY}/issues", title="Wrong colour")
    owner = {"Authorization": f"token {gitea.token}"}
    loopback.request(gitea.port, "DELETE", f"/api/v1/user/starred{REPOSITORY}", headers=owner).json()
    gitea.sql("delete from action")
    gitea.sql("update user set last_login_unix = 0")

    log_in = Step([textbox("Username", "ada"), textbox("Password", password)], button("Sign In"), "ada/shop")
    yield Task("log in", "/user/login", [log_in], lambda: gitea.sql("select 1 from user where last_login_unix > 0"))

    page, text = f"{REPOSITORY}/issues/{issue['number']}", "It should be green."
    comment = Step([textbox("Leave a comment", text)], button("Comment"), text)
    commented = "select 1 from comment where issue_id = ? and content = ?"
    yield Task("comment", page, [comment], lambda: gitea.sql(commented, issue["id"], text))

    close = Step([], button("Close Issue"), "closed this issue")
    closed = "select 1 from issue where is_closed and id = ?"
    yield Task("close an issue", page, [close], lambda: gitea.sql(closed, issue["id"]))

    star = Step([], button("Star"), "Unstar")
    yield Task("star a repository", REPOSITORY, [star], lambda: gitea.sql("select 1 from star"))
