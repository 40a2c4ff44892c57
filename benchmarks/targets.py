"""What Cloche is to reach, and the rows of the comparison. Each ratio is of figures from one run."""

from dataclasses import dataclass

from contenders import CONTENDERS
from schedule import Results

PEERS = ("playwright", "devtools", "agent-browser")
FRAME_MS = 1000 / 60


@dataclass(frozen=True)
class Target:
    """For a figure that is measured outside the comparison."""

    limit: float
    unit: str = "×"
    is_minimum: bool = False

    def __str__(self) -> str:
        return f"{'≥' if self.is_minimum else '≤'} {self.limit:g}{self.unit}"

    def result(self, reached: float) -> str:
        is_met = reached >= self.limit if self.is_minimum else reached <= self.limit
        return f"{reached:.{2 if self.unit == '×' else 1}f}{self.unit}, {'met' if is_met else '**missed**'}"


PAGE_BESIDE_PLAYWRIGHT = Target(1.1)
SLOW_PAGE_BESIDE_CHROMIUM = Target(1.1)
REAL_TASKS_TIME = Target(0.7)
REAL_TASKS_BYTES = Target(0.33)
POD_MEMORY = Target(15, " MiB")
RATE_BESIDE_BASELINE = Target(3, is_minimum=True)
TWO_GATEWAYS_BESIDE_ONE = Target(1.8, is_minimum=True)
COMMAND_ADDS = Target(15, " ms")


@dataclass(frozen=True)
class Row:
    figure: str
    title: str
    unit: str = "ms"
    # The most that Cloche's median may be: as it stands, or as a multiple of the best median of `beside`.
    limit: float | None = None
    beside: tuple[str, ...] = ()
    # Their figure, if it is not this row's.
    their_figure: str | None = None
    # A settled action waits for one drawn frame, so that is added to their time.
    plus_frame: bool = False

    def target(self) -> str:
        if self.limit is None:
            return ""
        if not self.beside:
            return f"≤ {self.limit:g}"
        whose = "the best peer" if self.beside == PEERS else CONTENDERS[self.beside[0]].name.replace("Raw", "raw")
        return f"≤ {whose} and one frame" if self.plus_frame else f"≤ {self.limit:g}× {whose}"

    def reached(self, results: Results) -> float | None:
        """What the limit is compared with."""
        ours = results.median(self.figure, "cloche")
        if not self.beside or ours is None:
            return ours
        medians = [results.median(self.their_figure or self.figure, key) for key in self.beside]
        # The best of some peers is not the best peer.
        if not set(self.beside) <= set(results.contenders) or not any(medians):
            return None
        return ours / (min(median for median in medians if median) + (FRAME_MS if self.plus_frame else 0))


ROWS = [
    Row("cold", "Start to first page", limit=1.3, beside=("raw",)),
    Row("warm", "First page of a warm browser", limit=1.2, beside=("agent-browser",)),
    Row("navigate", "Navigate"),
    Row("click", "Click", limit=1, beside=("raw",), plus_frame=True),
    Row("type", "Type", limit=1, beside=("raw",), plus_frame=True),
    Row("shop navigate", "Navigate to the shop"),
    Row("shop snapshot", "Snapshot of the shop", limit=0.33, beside=PEERS),
    Row("table navigate", "Navigate to the table"),
    Row("table snapshot", "Snapshot of the table", limit=0.1, beside=PEERS),
    Row("table search", "Search of the table", limit=0.2, beside=PEERS),
    Row("task", "Log in and add to the cart", limit=0.7, beside=PEERS),
    Row("task calls", "Log in and add to the cart", "calls", 3),
    Row("task approvals", "Log in and add to the cart", "approvals"),
    Row("task KB", "Log in and add to the cart", "KB", 5),
    Row("tools KB", "Tool list", "KB", 12),
    Row("table KB", "Snapshot of the table", "KB", 12),
    Row("idle MiB", "Own memory, idle", "MiB", 25),
    Row("table MiB", "Own memory after the table", "MiB", 60),
]

# Ten times the rows may cost ten times as much.
GROWTH = [
    Row(f"large {figure}", title, unit, 10, ("cloche",), f"table {figure}")
    for figure, title, unit in [
        ("navigate", "Navigate, snapshot included", "ms"),
        ("snapshot", "Snapshot", "ms"),
        ("search", "First search", "ms"),
        ("KB", "Snapshot", "KB"),
        ("MiB", "Own memory", "MiB"),
        ("Chromium MiB", "Chromium's memory", "MiB"),
    ]
]
