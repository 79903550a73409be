"""What vector code gains over Go."""

from statistics import median
from typing import Any

from harness.problems.darwin import DATA
from harness.process import run_engine
from harness.report import number, publish, spread, table
from harness.runs import SEEDS, Run
from harness.store import kept


def runs(name: str, task: str, **request: Any) -> list[Run]:
    """Run a task on each seed."""
    return kept("ours", "kernels", name, lambda: [run_engine(task, seed, **request) for seed in SEEDS])


def measure() -> None:
    """Time one evaluation of the Darwinian posterior in each way."""
    request = {"data": DATA, "evaluations": 1_280}
    best = runs("best", "evaluation", **request)
    ways = {
        "A plain Go loop": (best, "plain"),
        "Formula": (best, "formula"),
        "Formula, with AVX-512 switched off": (runs("narrow", "evaluation", avx512=False, **request), "formula"),
        "Formula, built with `-tags purego`": (runs("go", "evaluation", program="engine-purego", **request), "formula"),
    }
    times = {way: [1e6 * run.extra[cost] for run in results] for way, (results, cost) in ways.items()}
    plain = median(times["A plain Go loop"])
    rows = ([way, spread(values), f"{number(plain / median(values))}×"] for way, values in times.items())
    publish("kernels", table(("The Darwinian cost as", "µs a point", "Gain"), rows))
