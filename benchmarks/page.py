"""The generated parts of a page of the manual."""

from collections.abc import Iterable, Sequence
from pathlib import Path


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join([f"| {' | '.join(head)} |", "|---" * len(head) + "|", *(f"| {' | '.join(row)} |" for row in rows)])


def replace_between(path: Path, name: str, text: str) -> None:
    before, opening, rest = path.read_text().partition(f"<!-- {name} -->\n")
    _, closing, after = rest.partition(f"<!-- /{name} -->")
    if not closing:
        raise SystemExit(f"{path} needs the lines <!-- {name} --> and <!-- /{name} -->")
    path.write_text(f"{before}{opening}\n{text.strip()}\n\n{closing}{after}")
