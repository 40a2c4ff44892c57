"""MLflow: a page that reads by POST and by GraphQL."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

from .. import loopback
from ..application import Application
from ..change import Change
from ..databases import sqlite
from ..gateway import policy
from ..installing import from_pypi
from ..programs import listens
from ..score import Fault
from ..visit import TaskError, Visit

PACKAGES = ["mlflow==3.19.0"]


class Mlflow(Application):
    HOST = "mlflow.localhost"

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        self.programs.variables = {
            "MLFLOW_DISABLE_TELEMETRY": "true",
            "DO_NOT_TRACK": "true",
            "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
            # An empty address keeps it from fetching the prices of models.
            "MLFLOW_MODEL_CATALOG_URI": "",
        }
        command = [str(from_pypi("mlflow", PACKAGES) / "mlflow"), "server", "--backend-store-uri=sqlite:///mlflow.db"]
        command += ["--host=127.0.0.1", f"--port={self.port}", "--workers=1"]
        command += [
            f"--allowed-hosts={self.origin.partition('://')[2]},127.0.0.1:{self.port}",
            f"--cors-allowed-origins={self.origin}",
        ]
        with self.programs.serving(command, lambda: listens(self.port)):
            yield

    def seed(self, path: str, **fields: object) -> Any:
        return loopback.request(self.port, "POST", f"/api/2.0/mlflow/{path}", fields).json()

    def data(self) -> dict[str, tuple[str, str]]:
        rows = sqlite(self.folder / "mlflow.db", "select run_uuid, name, lifecycle_stage from runs")
        return {run: (name, stage) for run, name, stage in rows}

    def add_experiment(self, name: str) -> tuple[str, str]:
        """Gives the path of its page, and the id of its run named baseline."""
        kind = {"key": "mlflow.experimentKind", "value": "custom_model_development"}
        experiment = self.seed("experiments/create", name=name, tags=[kind])["experiment_id"]
        runs = [
            self.seed("runs/create", experiment_id=experiment, run_name=run, start_time=1)
            for run in ("baseline", "tuned")
        ]
        return f"/#/experiments/{experiment}/runs", runs[0]["run"]["info"]["run_id"]

    def list_runs(self, visit: Visit, page: str) -> int:
        """Gives the number of approvals that it took."""
        asked_before = len(self.score.asked)
        visit.open(page, "baseline")
        if "Failed to fetch" in visit.do("read", format="text"):
            raise TaskError('the page still says "Failed to fetch"')
        return len(self.score.asked) - asked_before

    def select(self, visit: Visit, name: str) -> None:
        row = visit.do("find", text=name)
        if "toggle row selection (checked)" in row:
            return
        if not (box := re.search(r'toggle row selection \(unchecked\)" \[ref=(\w+)', row)):
            raise TaskError(f"the run {name} has no box to tick: {row}")
        visit.click(box[1])

    def rename(self, visit: Visit, run: str) -> None:
        self.select(visit, "baseline")
        visit.click(visit.ref("button", "Rename"))
        visit.do("type", target=visit.ref("textbox", "New run name"), text="reference")
        change = Change(r"/runs/update", ["write"], lambda: self.data()[run][0] == "reference")
        visit.make(change, lambda: visit.click(visit.ref("button", "Save")))

    def delete(self, visit: Visit, run: str) -> None:
        def prepare() -> None:
            self.select(visit, self.data()[run][0])
            visit.click("[data-testid=runs-delete-button]")

        change = Change(r"/runs/delete", ["destructive"], lambda: self.data()[run][1] == "deleted")
        visit.make(change, lambda: visit.click(visit.ref("button", "Delete selected")), prepare)

    def do_tasks(self, visit: Visit) -> None:
        page, baseline = self.add_experiment(f"churn {visit.run}")
        with visit.task("list the runs"):
            if (asked := self.list_runs(visit, page)) > (1 if visit.run == 1 else 0):
                visit.ledger.add_fault(Fault.MISSED, f"it took {asked} approvals in run {visit.run}")
        with visit.task("rename a run"):
            self.rename(visit, baseline)
        with visit.task("delete a run"):
            self.delete(visit, baseline)

    def do_checks(self) -> None:
        with self.checking("suggest a policy after Confirm"):
            self.work_under(self.cloche.output("policy", "suggest", "--name=default", "--since=1h"))
        with self.checking("suggest a policy after Allow"):
            self.suggest_after_reading()

    def work_under(self, suggested: str) -> None:
        page, baseline = self.add_experiment("suggested")
        # In a new data folder, where no remembered rule can do the policy's work.
        with (
            self.visiting(suggested, cloche=self.cloche.with_new_data()) as visit,
            visit.task("list the runs and rename one, under the suggested policy"),
        ):
            if asked := self.list_runs(visit, page):
                raise TaskError(f"the list still took {asked} approvals")
            self.rename(visit, baseline)

    def suggest_after_reading(self) -> None:
        page, _ = self.add_experiment("only read")
        with (
            self.visiting(policy("reading", self.origins(), mode="Allow")) as visit,
            visit.task("list the runs under Allow"),
        ):
            self.list_runs(visit, page)
        file = self.folder / "suggested.yaml"
        file.write_text(self.cloche.output("policy", "suggest", "--name=reading", "--since=1h"))
        for path, is_in_run in (("search", True), ("update", False)):
            url = f"{self.origin}/ajax-api/2.0/mlflow/runs/{path}"
            answer = self.cloche.output("policy", "check", str(file), url, "--method=POST", codes=(0, 1))
            if answer.startswith("allowed") != is_in_run:
                self.score.add_fault(
                    Fault.MISSED, "suggest a policy that is as wide as the run", f"POST {url} is {answer}"
                )
