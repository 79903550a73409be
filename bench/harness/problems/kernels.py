"""What the AVX2 kernels gain over Go."""

from statistics import median

from harness.problems.darwin import DATA
from harness.process import run_engine
from harness.report import number, publish, spread, table
from harness.runs import SEEDS


def row(work: str, plain: list[float], fast: list[float]) -> list[str]:
    """Compare two lists of times."""
    return [work, spread(plain), spread(fast), f"{number(median(plain) / median(fast))}×"]


def measure() -> None:
    """Time one evaluation of the Darwinian posterior, and a whole fit of the trout."""
    runs = [run_engine("evaluation", seed, data=DATA, evaluations=5_000) for seed in SEEDS]
    evaluations = ([1e6 * run.extra[cost] for run in runs] for cost in ("plain", "kernel"))
    fits = (
        [run_engine("fit", seed, program=program).total.cpu for seed in SEEDS]
        for program in ("engine-purego", "engine")
    )
    rows = [
        row("One evaluation of the Darwinian posterior, µs", *evaluations),
        row("The default fit of the trout, s", *fits),
    ]
    publish("kernels", table(("Work", "Go", "AVX2", "Gain"), rows))
