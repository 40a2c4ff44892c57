"""A script for each task. One serves the tasks whose names begin with its own, such as click-tab-2-hard."""

from collections.abc import Callable

from ..player import Player
from . import applications, clicking, dragging, forms, games, shapes

UNSCRIPTED = {
    "click-checkboxes-soft": "it needs to know synonyms, as a model would",
    "hover-shape": "the page never gives a reward",
}


def script_for(task: str) -> Callable[[Player], None]:
    name = task.replace("-", "_")
    for module in (applications, clicking, dragging, forms, games, shapes):
        script: Callable[[Player], None] | None = getattr(module, name, None)
        if script:
            return script
    if "-" not in task:
        raise LookupError(f"no script is named {name}")
    return script_for(task.rpartition("-")[0])
