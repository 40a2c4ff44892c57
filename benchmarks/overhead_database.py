"""Recorded actions a second on PostgreSQL: clicks over MCP, against pods that answer at once.

First, 32 callers load one gateway on one core, with the database on loopback. That gives its top rate.

Two cores cannot show whether a second gateway adds to that. So a relay then delays the database by
5 ms each way, and each gateway has only 4 callers, each of which waits for its reply. The bound is
then the round trips to the database, and whatever lock is held across them. If gateways do not wait
for each other, two record twice as much as one. The busier core's load shows that CPU is not the bound.

The builds take turns, each on databases of its own. Every answered click must be in the audit trail.
"""

import contextlib
import re
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import overhead_relay
import targets
from overhead_gateway import ROUNDS, SESSIONS, Case, flood
from overhead_postgres import postgres
from overhead_rig import LOAD_CORE, MEASURED_CORE, Pod, Served, serve, spread, workplace
from page import table

DELAY_SECONDS, CALLERS_WITH_DELAY = 0.005, 4
CLICK = Case("A click", True, "click", {"target": "e1"})


@dataclass
class Gateway:
    served: Served
    pods: list[Pod]
    answered: int = 0

    def load(self) -> float:
        count, rate = flood(self.served, self.pods, CLICK)
        self.answered += count
        return rate


def core_ticks(core: int) -> tuple[int, int]:
    """Those that were idle, and all."""
    ticks = list(map(int, re.findall(rf"cpu{core} (.*)", Path("/proc/stat").read_text())[0].split()[:8]))
    return ticks[3] + ticks[4], sum(ticks)


@dataclass
class Series:
    gateways: Sequence[Gateway]
    rates: list[float] = field(default_factory=list)
    busiest: list[float] = field(default_factory=list)

    def run_round(self) -> None:
        before = {core: core_ticks(core) for core in (MEASURED_CORE, LOAD_CORE)}
        with ThreadPoolExecutor() as pool:
            self.rates.append(sum(pool.map(Gateway.load, self.gateways)))
        ticks = [(start, core_ticks(core)) for core, start in before.items()]
        self.busiest.append(max(1 - (end[0] - start[0]) / (end[1] - start[1]) for start, end in ticks))
        # A read of the trail merges the journals, so that the count is whole and the next round starts level.
        self.gateways[0].served.request("/audit/events?limit=1")

    @property
    def rate(self) -> float:
        return statistics.median(self.rates)


@contextlib.contextmanager
def gateways(cloche: Path, folder: Path, database_url: str, count: int, callers: int) -> Iterator[list[Gateway]]:
    with contextlib.ExitStack() as stack:
        folders = [Path(tempfile.mkdtemp(dir=folder)) for _ in range(count)]
        started = [stack.enter_context(serve(cloche, own, database_url=database_url)) for own in folders]
        all_gateways = [Gateway(served, [served.open() for _ in range(callers)]) for served in started]
        yield all_gateways
    for served in started:
        served.check_trail("event_type = 'call' AND status = 'ok'", sum(each.answered for each in all_gateways))


def row(name: str, near: Series, one: Series, two: Series) -> list[str]:
    scaling = targets.TWO_GATEWAYS_BESIDE_ONE.result(two.rate / one.rate)
    return [name, *(spread(each.rates) for each in (near, one, two)), scaling, f"{statistics.median(two.busiest):.0%}"]


def report(builds: dict[str, list[Series]]) -> str:
    rows = [row(name, *series) for name, series in builds.items()]
    if len(builds) == 2:
        near, one, two = (new.rate / old.rate for new, old in zip(*builds.values(), strict=True))
        target = targets.RATE_BESIDE_BASELINE
        rows.append([f"This ÷ the baseline (target: {target})", target.result(near), f"{one:.2f}×", f"{two:.2f}×", "", ""])
    far = f"{DELAY_SECONDS * 2000:.0f} ms away"
    head = ["Recorded clicks a second", "One gateway", f"One, {far}", f"Two, {far}"]
    return table([*head, f"Two ÷ one (target: {targets.TWO_GATEWAYS_BESIDE_ONE})", "Busier core, with two"], rows)


def measure(cloche: Path, baseline: Path | None) -> str:
    binaries = {"This build": cloche} | ({"The baseline": baseline} if baseline else {})
    builds = {}
    # PostgreSQL starts first, so that it may use both cores.
    with postgres() as database, workplace() as folder, contextlib.ExitStack() as stack:
        relay = overhead_relay.start(database.port, DELAY_SECONDS)
        for name, binary in binaries.items():
            near_url, far_url = database.url(database.new_database()), database.url(database.new_database(), relay)
            near = stack.enter_context(gateways(binary, folder, near_url, 1, SESSIONS))
            far = stack.enter_context(gateways(binary, folder, far_url, 2, CALLERS_WITH_DELAY))
            builds[name] = [Series(near), Series(far[:1]), Series(far)]
        for _ in range(ROUNDS):
            for series in builds.values():
                for each in series:
                    each.run_round()
    return report(builds)
