"""The generated parts of a page of the manual."""

from collections.abc import Iterable, Sequence
from pathlib import Path


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join([f"| {' | '.join(head)} |", "|---" * len(head) + "|", *(f"| {' | '.join(row)} |" for row in rows)])


def require_markers(path: Path, names: Iterable[str]) -> None:
    """Call it before measuring, so that no run is wasted."""
    text = path.read_text()
    for name in names:
        if f"<!-- /{name} -->" not in text.partition(f"<!-- {name} -->\n")[2]:
            raise SystemExit(f"{path} needs the lines <!-- {name} --> and <!-- /{name} -->")


def replace_between(path: Path, name: str, text: str) -> None:
    require_markers(path, [name])
    before, opening, rest = path.read_text().partition(f"<!-- {name} -->\n")
    _, closing, after = rest.partition(f"<!-- /{name} -->")
    path.write_text(f"{before}{opening}\n{text.strip()}\n\n{closing}{after}")
