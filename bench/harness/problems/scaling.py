"""How our time changes with the rows, the traits and the workers."""

from functools import partial
from statistics import median
from typing import Any

from harness.problems.darwin import DATA, DRAWS
from harness.process import launch, run_engine
from harness.report import memory, number, publish, spread, table
from harness.rows import ROWS, data_of
from harness.runs import SEEDS, WORK
from harness.store import kept

DARWIN = {"case": "darwin", "data": DATA, "draws": DRAWS}
SHARED = (("plain Go", "plain", "logistic-10"), ("formula", "formula", "random-effects"))


def rows_row(work: str, **request: Any) -> list[str]:
    """Compare a fit with one of ten times as many populations."""
    small, large = kept(
        "ours", "rows", work, lambda: [[run_engine("fit", s, copies=n, **request) for s in SEEDS] for n in (1, 10)]
    )
    before, after = ([run.total.cpu for run in runs] for runs in (small, large))
    return [work, spread(before), spread(after), f"{number(median(after) / median(before))}×", memory(large)]


def fit_traits(count: int, environment: str) -> list[float]:
    """Return the times of the whole command on 40 simulated years of that many traits."""
    traits, path = "abcde"[:count], WORK / "traits.csv"
    named = [word for trait in traits for word in ("--trait", trait)]
    values = ["sd_process[density]=0.1", "sd_observation[density]=0.1", "start[density]=100"]
    values += [v for t in traits for v in (f"sd_process[{t}]=0.2", f"sd_observation[{t}]=0.1", f"kappa[{t}]=0.2")]
    settings = [word for value in values for word in ("--set", value)]
    path.write_text(launch(WORK / "darwinlab", "simulate", *named, *settings, "--length", "40", "--seed", "1").output)
    words = ["fit", str(path), *named, "--environment", environment, "--threads", "1"]
    return [launch(WORK / "darwinlab", *words, "--seed", str(seed)).seconds.cpu for seed in SEEDS[:3]]


def traits_row(count: int) -> list[str]:
    """Time a fit in each environment."""
    times = (kept("ours", "traits", f"{count} {e}", partial(fit_traits, count, e)) for e in ("drifting", "stable"))
    return [str(count), *map(spread, times)]


def example_row(name: str) -> list[str]:
    """Time the whole command on a built-in example."""
    words = ["fit", "--example", name, "--threads", "1", "--seed"]

    def times() -> list[float]:
        return [launch(WORK / "darwinlab", *words, str(seed)).seconds.cpu for seed in SEEDS]

    return [name, spread(kept("ours", "examples", name, times))]


def workers_row(title: str, task: str, name: str) -> list[str]:
    """Compare the wall times of one worker and of two."""
    request: dict[str, Any] = {"case": ROWS[name].model, "data": data_of(name), "ess": 10_000}

    def walls() -> list[list[float]]:
        return [[run_engine(task, s, workers=n, **request).total.wall for s in SEEDS[:3]] for n in (1, 2)]

    one, two = kept("ours", "workers", name, walls)
    return [f"{name}, {title}", spread(one), spread(two), f"{number(median(one) / median(two))}×"]


def measure() -> None:
    """Multiply the rows by ten, add traits or records, and add a worker."""
    rows = [rows_row("Darwinian posterior", **DARWIN)]
    publish(
        "scaling",
        table(("Fit", "Seconds", "With ten times the rows", "Ratio", "Peak MB, ten times"), rows),
        table(("Traits", "Drifting, s", "Stable, s"), map(traits_row, (1, 2, 5))),
        table(("Example", "Seconds"), map(example_row, ("trout", "great-tits"))),
        table(("ESS 10,000", "One worker, wall s", "Two", "Ratio"), (workers_row(*case) for case in SHARED)),
    )
