"""How time grows with the number of parameters, on a logistic regression."""

import json
from statistics import median

import numpy as np

from harness.measures import seconds_to_ess
from harness.process import run_engine, run_peer
from harness.report import memory, number, publish, spread, table
from harness.runs import SEEDS, WORK

ROWS = 300
ESS = 1_000


def write_data(size: int) -> str:
    """Simulate a regression whose predictors have correlation 1/2."""
    rng = np.random.default_rng(size)
    x = (rng.normal(size=(ROWS, size)) + rng.normal(size=(ROWS, 1))) / np.sqrt(size)
    y = np.sign(x @ rng.normal(size=size) + rng.logistic(size=ROWS))
    path = WORK / "logistic.json"
    path.write_text(json.dumps({"x": x.tolist(), "y": y.tolist()}))
    return str(path)


def row(size: int) -> list[str]:
    """Time our engine without and with a gradient, and NumPyro."""
    data = write_data(size)
    plain, guided = (
        [run_engine("learn", seed, case=case, data=data, ess=ESS) for seed in SEEDS]
        for case in ("logistic", "logistic-gradient")
    )
    peer = run_peer("nuts", target="logistic", data=data, draws=ESS, warm_up=100)
    evaluations = number(median(run.evaluations for run in plain))
    times = [spread(seconds_to_ess(run, ESS) for run in runs) for runs in (plain, guided, peer)]
    return [str(size), evaluations, *times, f"{memory(plain + guided)} and {memory(peer)}"]


def measure() -> None:
    """Go from 3 parameters to 100."""
    header = ("Parameters", "Our evaluations", "sfpl.Learn, s", "With a gradient, s", "NumPyro NUTS, s")
    publish("parameters", table((*header, "Peak MB, ours and NumPyro's"), map(row, (3, 10, 30, 100))))
