"""Five global minimisations, with no gradient given."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from harness.costs import CAP, COSTS
from harness.process import run_engine, run_peer
from harness.report import memory, publish, spread, table
from harness.runs import SEEDS, Run
from harness.store import kept

PEERS = {"SciPy dual_annealing": "annealing", "SciPy differential_evolution": "evolution", "CMA-ES, restarted": "cma"}


def cell(runs: list[Run], effort: Callable[[Run], float], digits: int) -> str:
    """Give the spread of an effort, which is infinite for a run that failed."""
    arrived = sum(bool(run.extra.get("arrived")) for run in runs)
    if 2 * arrived < len(runs):
        return f"failed ({arrived} of {len(runs)})"
    text = spread((effort(run) if run.extra.get("arrived") else math.inf for run in runs), digits)
    return text.replace("––)", "–failed)")


def race(name: str) -> list[list[Run]]:
    """Run our optimiser on a cost, and then each peer."""
    request: dict[str, Any] = {"case": name, "goal": COSTS[name].goal, "evaluations": CAP}
    ours = kept("ours", name, "minimise", lambda: [run_engine("minimise", seed, **request) for seed in SEEDS])
    peers = (partial(run_peer, "optimisers", optimiser=optimiser, cost=name) for optimiser in PEERS.values())
    return [ours, *kept("peers", name, "minimise", lambda: [peer() for peer in peers])]


def measure() -> None:
    """Count the evaluations and the time that each optimiser needs."""
    results = {cost.title: race(name) for name, cost in COSTS.items()}
    columns = ("sfpl.Minimize", *PEERS)

    def rows(effort: Callable[[Run], float], digits: int) -> list[list[str]]:
        return [[title, *(cell(runs, effort, digits) for runs in row)] for title, row in results.items()]

    peaks = [memory([run for runs in column for run in runs]) for column in zip(*results.values(), strict=True)]
    publish(
        "minimise",
        table(("Evaluations", *columns), rows(lambda run: run.evaluations, 3)),
        table(("Milliseconds", *columns), [*rows(lambda run: 1000 * run.total.cpu, 2), ["Peak MB", *peaks]]),
    )
