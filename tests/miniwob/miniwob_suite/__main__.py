"""Plays each task on each seed, and prints those that fail."""

import argparse
import json
import os
import signal
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from acceptance.agent import Agent, connected
from acceptance.gateway import Cloche
from acceptance.programs import within

from .player import Ambiguous, Player, Stuck
from .scripts import UNSCRIPTED, script_for
from .site import Site, serving

# Some tasks give less than 1 for being a pixel off.
GOOD_REWARD = 0.9
TARGET = 122
SPARE_SEEDS = 1000


@dataclass(frozen=True)
class Miss:
    reason: str
    # Whether every tool said that it had worked, and the task says otherwise.
    is_false_success: bool = False
    log: str = ""


def play(agent: Agent, site: Site, task: str, seed: int) -> Miss | None:
    episode, url = site.new_episode(task, seed)
    player = Player(agent, url)
    try:
        script_for(task)(player)
        problem = ""
    except Ambiguous:
        return play(agent, site, task, seed + SPARE_SEEDS)
    except Stuck as stuck:
        problem = str(stuck)
    except (LookupError, ValueError) as error:
        problem = f"a reply is not as the script expects: {error!r}"
    within(0.3 if problem else 3, lambda: episode in site.rewards)
    reward = site.rewards.get(episode)
    if reward is not None and reward >= GOOD_REWARD:
        return None
    return Miss(f"seed {seed}, reward {reward}: {problem or 'FALSE SUCCESS'}", not problem, "\n".join(player.log))


def first_miss(port: int, site: Site, task: str, seeds: int) -> Miss | None:
    if task in UNSCRIPTED:
        return Miss(f"no script: {UNSCRIPTED[task]}")
    with connected(port) as agent:
        misses = [miss for seed in range(1, seeds + 1) if (miss := play(agent, site, task, seed))]
    return max(misses, key=lambda miss: miss.is_false_success, default=None)


def main() -> int:
    pages = Path(os.environ["MINIWOB_PAGES"])
    every = sorted(page.stem for page in (pages / "miniwob").glob("*.html"))
    parser = argparse.ArgumentParser("tests/miniwob/run", description=__doc__)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="all by default")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--verbose", action="store_true", help="print the calls of each episode that fails")
    arguments = parser.parse_args()
    if unknown := [task for task in arguments.tasks if task not in every]:
        parser.error(f"no such task: {', '.join(unknown)}")
    # As an exception, so that the gateway is ended.
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    tasks, misses = arguments.tasks or every, []
    with serving(pages) as site, tempfile.TemporaryDirectory(prefix="cloche-") as folder:
        spec = {"egress": {"allow": [{"host": "127.0.0.1", "ports": [site.port]}]}}
        policy = {"apiVersion": "cloche.dev/v1alpha1", "kind": "BrowserPolicy", "metadata": {"name": "default"}}
        with Cloche(Path(os.environ["CLOCHE_BINARY"]), Path(folder)).serving(json.dumps(policy | {"spec": spec})) as it:
            for task in tasks:
                if miss := first_miss(it.port, site, task, arguments.seeds):
                    misses.append(miss)
                    print(f"{task}: {miss.reason}", *([miss.log] if arguments.verbose else []), sep="\n", flush=True)
    false = sum(miss.is_false_success for miss in misses)
    print(f"\n{len(tasks) - len(misses)} of {len(tasks)} tasks pass on all {arguments.seeds} seeds. False successes: {false}.")
    return int(false > 0 or len(misses) > (0 if arguments.tasks else len(every) - TARGET))


sys.exit(main())
