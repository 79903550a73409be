"""Some of the formulas' posteriors, given to us as plain Go functions."""

from statistics import median
from typing import Any

from harness.measures import condense, seconds_to_ess
from harness.process import run_engine
from harness.report import number, publish, spread, table
from harness.rows import ROWS, data_of, numpyro
from harness.runs import SEEDS
from harness.store import kept

GOALS = {"eight-schools": 10_000, "gauss-mix": 10_000, "kidiq": 10_000, "logistic-10": 1_000, "logistic-100": 1_000}


def row(name: str, gradient: bool) -> list[str]:
    """Time our engine and NumPyro to the row's ESS."""
    goal, case = GOALS[name], ROWS[name].model + ("-gradient" if gradient else "")
    request: dict[str, Any] = {"case": case, "data": data_of(name), "ess": goal}
    runs = kept("ours", name, case, lambda: [condense(run_engine("plain", seed, **request)) for seed in SEEDS])
    ours, theirs = ([seconds_to_ess(run, goal) for run in side] for side in (runs, numpyro(name)))
    title = f"{name}, with a Go gradient" if gradient else name
    return [title, f"{goal:,}", spread(ours), spread(theirs), f"{number(median(theirs) / median(ours))}×"]


def measure() -> None:
    """Run each row without a gradient, and the logistic ones with one too."""
    cases = [(name, False) for name in filter(data_of, GOALS)] + [(name, True) for name in GOALS if "logistic" in name]
    publish("plain", table(("Posterior", "ESS", "Plain Go, s", "NumPyro, s", "Ratio"), (row(*case) for case in cases)))
