"""What a second worker gains. These are wall times, so both cores must be idle."""

from typing import Any

from harness.problems.scaling import DARWIN
from harness.process import run_engine
from harness.report import publish, spread, table
from harness.rows import data_of
from harness.runs import SEEDS, Run
from harness.store import kept


def workers_row(work: str, task: str, **request: Any) -> list[str]:
    """Compare wall times. Each seed does the same work on one worker as on two."""

    def turns() -> list[list[Run]]:
        return [[run_engine(task, seed, workers=n, **request) for n in (1, 2)] for seed in SEEDS]

    pairs = kept("ours", "workers", work, turns)
    walls = [(one.total.wall, two.total.wall) for one, two in pairs]
    busy = (two.total.cpu / two.total.wall for _, two in pairs)
    return [work, *map(spread, zip(*walls, strict=True)), spread((a / b for a, b in walls), 3), spread(busy, 3)]


def measure() -> None:
    """Run three long jobs on one worker and on two."""
    workers = [
        workers_row("Darwinian posterior, plain Go cost", "plain", **DARWIN),
        workers_row(
            "random-effects, formula", "formula", case="random-effects", data=data_of("random-effects"), ess=1e4
        ),
        workers_row("Trout, darwinfit.Fit to an ESS of 10,000", "fit", ess=1e4),
    ]
    header = ("Work", "One worker, wall s", "Two workers, wall s", "Throughput ratio", "Cores kept busy")
    publish("workers", table(header, workers))
