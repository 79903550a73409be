"""The posteriors that are timed to an effective sample size, and their data."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from harness.measures import condense
from harness.process import run_peer
from harness.runs import WORK, Array, Run
from harness.store import kept


@dataclass(frozen=True)
class Row:
    """A model of bench/posteriors and of peers/posteriors.py."""

    model: str
    simulate: Callable[[], dict[str, Array]] | None = None  # or else the data are posteriordb's
    folds: bool = False  # whether its rows reduce to sufficient statistics
    settings: dict[str, Any] = field(default_factory=dict)  # NumPyro's, where they are not the usual
    task: str = "formula"  # of bench/engine, or "model" for a text that declares its parameters


def simulate_logistic(size: int) -> dict[str, Array]:
    """Simulate 300 rows of a regression whose predictors have correlation 1/2."""
    rng, rows = np.random.default_rng(size), 300
    x = (rng.normal(size=(rows, size)) + rng.normal(size=(rows, 1))) / np.sqrt(size)
    return {"x": x, "y": (x @ rng.normal(size=size) + rng.logistic(size=rows) > 0).astype(float)}


def simulate_counts() -> dict[str, Array]:
    """Simulate three visits to each of 1,000 sites."""
    rng, sites = np.random.default_rng(1), 1_000
    site, x = np.tile(np.arange(sites), 3), rng.normal(size=3 * sites)
    return {"site": site, "x": x, "count": rng.poisson(np.exp(0.3 * x + 0.5 * rng.normal(size=sites)[site]))}


USUAL = {"draws": 10_000, "warm_up": 100}
# Where the mode and its curvature mislead, NumPyro learns a diagonal metric.
DIAGONAL = {"laplace": False, "dense": False, "warm_up": 300}
# A curved ridge needs a dense one, and short steps.
CURVED = {"laplace": False, "warm_up": 500, "accept": 0.95}
ROWS = {
    "ar-k": Row("ar-k", folds=True),
    "arma": Row("arma"),
    "correlated-regression": Row("correlated-regression", folds=True),
    "diamonds": Row("diamonds", folds=True, settings={"draws": 3_000}),
    "earnings": Row("earnings", folds=True),
    "eight-schools": Row("eight-schools", settings=DIAGONAL),
    "gauss-mix": Row("gauss-mix", settings={"draws": 4_000}),
    "hmm": Row("hmm"),
    "kidiq": Row("kidiq", folds=True),
    "mesquite": Row("mesquite", folds=True),
    "radon": Row("radon", folds=True, settings=DIAGONAL | {"draws": 4_000}, task="model"),
    "gp-poisson": Row("gp-poisson", settings=CURVED | {"draws": 2_000}, task="model"),
    "capture-recapture": Row("capture-recapture", settings=DIAGONAL | {"draws": 5_000}, task="model"),
    **{
        f"logistic-{n}": Row("logistic", partial(simulate_logistic, n), settings={"draws": 5_000})
        for n in (3, 10, 30, 100)
    },
    "random-effects": Row("random-effects", simulate_counts, settings=DIAGONAL | {"draws": 3_000}),
}


@cache
def data_of(name: str) -> str | None:
    """Return the path of a row's data, or None if they are not at hand."""
    simulate, root = ROWS[name].simulate, os.environ.get("DARWINLAB_REFERENCE_DATA")
    if simulate is None:
        return str(Path(root, "posteriors", name, "data.json")) if root else None
    path = WORK / f"{name}.json"
    path.write_text(json.dumps({column: values.tolist() for column, values in simulate().items()}))
    return str(path)


@cache
def numpyro(name: str, folded: bool = False) -> list[Run]:
    """Run NumPyro on a row."""
    request = {"model": ROWS[name].model, "data": data_of(name), "folded": folded} | USUAL | ROWS[name].settings
    return kept("peers", name, f"folded {folded}", lambda: list(map(condense, run_peer("posteriors", **request))))
