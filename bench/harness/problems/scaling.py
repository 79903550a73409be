"""How our time changes with the workers and with the rows."""

from statistics import median
from typing import Any

from harness.problems.darwin import DATA, DRAWS
from harness.process import run_engine
from harness.report import memory, number, publish, spread, table
from harness.runs import SEEDS, Seconds

DARWIN = {"case": "darwin", "data": DATA, "draws": DRAWS}
TURNS = 3


def workers_row(work: str, task: str, **request: Any) -> list[str]:
    """Compare wall times. Each seed does the same work on one worker as on two."""
    pairs, busy = [], []
    for seed in SEEDS:
        # Taking turns evens out a shared machine's changes of speed.
        turns = [[run_engine(task, seed, workers=n, **request).total for n in (1, 2)] for _ in range(TURNS)]
        one, two = (sum(times, Seconds()) * (1 / TURNS) for times in zip(*turns, strict=True))
        pairs.append((one.wall, two.wall))
        busy.append(two.cpu / two.wall)
    return [work, *map(spread, zip(*pairs, strict=True)), spread((a / b for a, b in pairs), 3), spread(busy, 3)]


def rows_row(work: str, **request: Any) -> list[str]:
    """Compare a fit with one of ten times as many populations."""
    small, large = ([run_engine("fit", seed, copies=n, **request) for seed in SEEDS] for n in (1, 10))
    before, after = ([run.total.cpu for run in runs] for runs in (small, large))
    return [work, spread(before), spread(after), f"{number(median(after) / median(before))}×", memory(large)]


def measure() -> None:
    """Double the workers, and multiply the rows by ten."""
    workers = [
        workers_row("Darwinian posterior, plain Go cost", "learn", **DARWIN),
        workers_row("Darwinian posterior, darwinfit.Fit", "fit", **DARWIN),
        workers_row("Trout, darwinfit.Fit", "fit"),
    ]
    rows = [rows_row("Darwinian posterior", **DARWIN), rows_row("Trout")]
    publish(
        "scaling",
        table(("Work", "One worker, wall s", "Two workers, wall s", "Throughput ratio", "Cores kept busy"), workers),
        table(("Fit", "Seconds", "With ten times the rows", "Ratio", "Peak MB, ten times"), rows),
    )
