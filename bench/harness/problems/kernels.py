"""What the vector kernels gain over Go."""

from statistics import median

from harness.problems.darwin import DATA
from harness.process import run_engine
from harness.report import number, publish, spread, table
from harness.runs import SEEDS, Run


def row(work: str, plain: list[float], fast: list[float]) -> list[str]:
    """Compare two lists of times."""
    return [work, spread(plain), spread(fast), f"{number(median(plain) / median(fast))}×"]


def microseconds(runs: list[Run]) -> list[list[float]]:
    """Return the times of one evaluation in Go, and on the kernel."""
    return [[1e6 * run.extra[cost] for run in runs] for cost in ("plain", "kernel")]


def measure() -> None:
    """Time one evaluation of the Darwinian posterior, and a whole fit of the trout."""
    runs = [run_engine("evaluation", seed, data=DATA, evaluations=5_000) for seed in SEEDS]
    fits = (
        [run_engine("fit", seed, program=program).total.cpu for seed in SEEDS]
        for program in ("engine-purego", "engine")
    )
    narrow = [run_engine("evaluation", seed, avx512=False, data=DATA, evaluations=5_000) for seed in SEEDS]
    rows = [
        row("One evaluation of the Darwinian posterior, µs", *microseconds(runs)),
        row("The same with AVX-512 switched off, µs", *microseconds(narrow)),
        row("The default fit of the trout, s", *fits),
    ]
    publish("kernels", table(("Work", "Go", "Kernels", "Gain"), rows))
