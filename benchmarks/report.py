"""The figures as Markdown."""

import os
import platform
import re
import statistics
import subprocess
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from contenders import CONTENDERS
from contenders.driver import NO_SANDBOX, Setup
from page import table
from schedule import PLANS, Results
from targets import GROWTH, ROWS, Row


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 20 or value == round(value) else f"{value:.1f}"


def spread(samples: Sequence[float]) -> str:
    if not any(samples):
        return ""
    low, middle, high = number(min(samples)), number(statistics.median(samples)), number(max(samples))
    return middle if low == high else f"{middle} ({low}–{high})"


def verdict(row: Row, results: Results) -> str:
    reached = row.reached(results)
    if reached is None or row.limit is None:
        return ""
    ratio = reached if row.beside else reached / row.limit
    word = "met" if reached <= row.limit else "**missed**"
    return f"{ratio:.2f}×{'' if row.beside else ' the limit'}, {word}"


def comparison(results: Results) -> str:
    rows = []
    for row in ROWS:
        cells = [spread(results.samples[row.figure, key]) for key in results.contenders]
        if any(cells):
            rows.append([f"{row.title} ({row.unit})", *cells, row.target(), verdict(row, results)])
    return table(["", *(CONTENDERS[key].name for key in results.contenders), "Target", "Result"], rows)


def growth(results: Results) -> str:
    rows = [
        [
            f"{row.title} ({row.unit})",
            *(spread(results.samples[figure or "", "cloche"]) for figure in (row.their_figure, row.figure)),
            verdict(row, results),
        ]
        for row in GROWTH
        if results.samples[row.figure, "cloche"]
    ]
    return table(["", "5,000 rows", "50,000 rows", "Growth (target: ≤ 10×)"], rows) if rows else ""


def confirmed(results: Results) -> str:
    """How many runs the site confirmed, and why the others failed."""
    plans = [plan for plan in PLANS if any(results.runs[plan, key] for key in results.contenders)]
    rows, failures = [], []
    for key in results.contenders:
        name, runs = CONTENDERS[key].name, [results.runs[plan, key] for plan in plans]
        rows.append([name, *(f"{each.count(None)} of {len(each)}" if each else "" for each in runs)])
        failures += [
            f"- {name} failed `{plan}` ({count}×): `{cause.replace('`', '')}`"
            for plan, each in zip(plans, runs, strict=True)
            for cause, count in Counter(filter(None, each)).items()
        ]
    return "\n".join([table(["Runs confirmed", *(f"`{plan}`" for plan in plans)], rows), "", *failures]).strip()


def conditions(setup: Setup, contenders: Sequence[str]) -> str:
    model = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    node = subprocess.check_output(["node", "--version"], text=True).strip().removeprefix("v")
    sandbox = "Chromium's sandbox was off for all." if NO_SANDBOX else "None was told to turn Chromium's sandbox off."
    rows = [[kind.name, kind.version(setup), kind.SETTINGS] for kind in (CONTENDERS[key] for key in contenders)]
    return (
        f"Measured on {len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()} with "
        f"{memory:.0f} GiB, {platform.freedesktop_os_release()['PRETTY_NAME']} and Node {node}. "
        f"{sandbox}\n\n"
    ) + table(["Contender", "Version", "Settings"], rows)
