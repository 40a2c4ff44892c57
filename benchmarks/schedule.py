"""Runs the tasks, with the contenders taking turns, and keeps the figures."""

import contextlib
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import tasks
from contenders import CONTENDERS, processes
from contenders.driver import Driver, Setup, ToolError
from local_site import Site


@dataclass(frozen=True)
class Plan:
    task: tasks.Task
    runs: int
    # One browser serves all runs, after one that is not counted. Otherwise the task starts its own.
    resident: bool = False
    # By default the others have as many runs as Cloche.
    others_runs: int | None = None


PLANS = {
    "cold": Plan(tasks.cold_start, 3),
    "warm": Plan(tasks.warm_start, 5),
    "actions": Plan(tasks.actions, 9, resident=True),
    "shop": Plan(tasks.shop, 5, resident=True),
    # The others take up to half a minute for a run.
    "table": Plan(tasks.table, 3, others_runs=1),
    "large": Plan(tasks.large_table, 2),
}


@dataclass
class Results:
    contenders: Sequence[str]
    # By figure and contender.
    samples: defaultdict[tuple[str, str], list[float]] = field(default_factory=lambda: defaultdict(list))
    # By plan and contender: why each run failed, or None.
    runs: defaultdict[tuple[str, str], list[str | None]] = field(default_factory=lambda: defaultdict(list))

    def median(self, figure: str, contender: str) -> float | None:
        samples = self.samples[figure, contender]
        return statistics.median(samples) if samples else None

    def record(self, plan: str, contender: str, driver: Driver, site: Site) -> None:
        run = tasks.Run(site)
        try:
            PLANS[plan].task(driver, run)
        except ToolError as error:
            self.runs[plan, contender].append(" ".join(str(error).split()))
            print(f"  {driver.name} failed: {error}", file=sys.stderr)
            return
        self.runs[plan, contender].append(None)
        for figure, value in run.figures.items():
            self.samples[figure, contender].append(value)


def entrants(plan: str, contenders: Sequence[str]) -> list[str]:
    if plan == "large":
        return [key for key in contenders if key == "cloche"]
    # No target on the table refers to raw CDP, and it takes long.
    if plan == "table" and set(contenders) == {"cloche", "raw"}:
        return ["cloche"]
    return list(contenders)


def measure(plan: str, asked_runs: int | None, setup: Setup, site: Site, results: Results) -> None:
    keys = entrants(plan, results.contenders)
    runs = asked_runs or PLANS[plan].runs
    others_runs = asked_runs or PLANS[plan].others_runs or runs
    began = time.monotonic()
    print(f"{plan}: up to {runs} runs each of {', '.join(keys)}", file=sys.stderr)
    with contextlib.ExitStack() as running:
        residents = {key: running.enter_context(CONTENDERS[key](setup)) for key in keys if PLANS[plan].resident}
        for driver in residents.values():
            with contextlib.suppress(ToolError):
                PLANS[plan].task(driver, tasks.Run(site))
        for turn in range(runs):
            for place in range(len(keys)):
                key = keys[(turn + place) % len(keys)]
                if key != "cloche" and turn >= others_runs:
                    continue
                results.record(plan, key, residents.get(key) or CONTENDERS[key](setup), site)
                if key in residents:
                    # What one contender leaves running must not slow the next.
                    processes.wait_until_quiet(residents[key].folder)
    print(f"  took {time.monotonic() - began:.0f} s", file=sys.stderr)
