"""How time grows with the number of parameters, on a logistic regression."""

import json
from statistics import median

import numpy as np

from harness.measures import least_ess, seconds_to_ess
from harness.process import run_engine, run_peer
from harness.report import memory, number, publish, spread, table
from harness.runs import SEEDS, WORK, Run

ROWS = 300
ESS = 1_000
CAP = 300_000


def write_data(size: int) -> str:
    """Simulate a regression whose predictors have correlation 1/2."""
    rng = np.random.default_rng(size)
    x = (rng.normal(size=(ROWS, size)) + rng.normal(size=(ROWS, 1))) / np.sqrt(size)
    y = np.sign(x @ rng.normal(size=size) + rng.logistic(size=ROWS))
    path = WORK / "logistic.json"
    path.write_text(json.dumps({"x": x.tolist(), "y": y.tolist()}))
    return str(path)


def time_cell(runs: list[Run]) -> str:
    """Give the time to the ESS, marked if it is scaled up from a much shorter run."""
    mark = " †" if median(map(least_ess, runs)) < ESS / 2 else ""
    return spread(seconds_to_ess(run, ESS) for run in runs) + mark


def row(size: int) -> list[str]:
    """Time our engine without and with a gradient, and NumPyro."""
    data = write_data(size)
    plain, guided = (
        [run_engine("learn", seed, case=case, data=data, ess=ESS, evaluations=CAP) for seed in SEEDS]
        for case in ("logistic", "logistic-gradient")
    )
    peer = run_peer("nuts", target="logistic", data=data, draws=ESS, warm_up=100)
    evaluations = number(median(run.evaluations for run in plain))
    times = [time_cell(runs) for runs in (plain, guided, peer)]
    return [str(size), evaluations, *times, f"{memory(plain + guided)} and {memory(peer)}"]


def measure() -> None:
    """Go from 3 parameters to 100."""
    header = ("Parameters", "Our evaluations", "sfpl.Learn, s", "With a gradient, s", "NumPyro NUTS, s")
    publish(
        "parameters",
        table((*header, "Peak MB, ours and NumPyro's"), map(row, (3, 10, 30, 100))),
        f"Our runs stop at {CAP:,} evaluations. † marks a time scaled up in proportion from under half the ESS.",
    )
