"""The rows of the report, and what Cloche is to reach in each."""

from dataclasses import dataclass

from contenders import CONTENDERS
from schedule import Results

PEERS = ("playwright", "devtools", "agent-browser")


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

    def target(self) -> str:
        if self.limit is None:
            return ""
        if not self.beside:
            return f"≤ {self.limit:g}"
        whose = "the best peer" if self.beside == PEERS else CONTENDERS[self.beside[0]].name.replace("Raw", "raw")
        return f"≤ {self.limit:g}× {whose}" + ("'s cold start" if self.their_figure == "cold" else "")

    def reached(self, results: Results) -> float | None:
        """What the limit is compared with."""
        ours = results.median(self.figure, "cloche")
        if not self.beside or ours is None:
            return ours
        medians = [results.median(self.their_figure or self.figure, key) for key in self.beside]
        # The best of some peers is not the best peer.
        if not set(self.beside) <= set(results.contenders) or not any(medians):
            return None
        return ours / min(median for median in medians if median)


ROWS = [
    Row("cold", "Start to first page", limit=1.3, beside=("raw",)),
    Row("warm", "First page of a warm browser", limit=0.3, beside=("raw",), their_figure="cold"),
    Row("navigate", "Navigate", limit=1.4, beside=("raw",)),
    Row("click", "Click", limit=0.2, beside=("devtools",)),
    Row("type", "Type", limit=2, beside=("raw",)),
    Row("shop navigate", "Navigate to the shop"),
    Row("shop snapshot", "Snapshot of the shop", limit=0.33, beside=PEERS),
    Row("table navigate", "Navigate to the table"),
    Row("table snapshot", "Snapshot of the table", limit=0.1, beside=PEERS),
    Row("table search", "Search of the table", limit=0.2, beside=PEERS),
    Row("task", "Log in and add to the cart", limit=0.8, beside=PEERS),
    Row("task calls", "Log in and add to the cart", "calls", 3),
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
        ("search", "Search", "ms"),
        ("KB", "Snapshot", "KB"),
        ("MiB", "Own memory", "MiB"),
        ("Chromium MiB", "Chromium's memory", "MiB"),
    ]
]
