"""Three posteriors from posteriordb, which we are given as plain functions on wide boxes."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np

from harness.measures import Reference, seconds_to_ess
from harness.process import run_engine, run_peer
from harness.report import OVERHEADS, number, overheads, publish, spread, table
from harness.runs import SEEDS

ESS = 10_000
PERCENTS = (5, 25, 50, 75, 95)

# Each posterior's parameters, and whether its Laplace approximation makes a good metric.
POSTERIORS = {
    "eight-schools": ([*(f"theta_trans[{j}]" for j in range(1, 9)), "mu", "tau"], False),
    "gauss-mix": (["mu[1]", "mu[2]", "sigma[1]", "sigma[2]", "theta"], True),
    "kidiq": (["beta[1]", "beta[2]", "sigma"], True),
}


def rows(folder: Path) -> Iterator[list[str]]:
    """Run every sampler on the posterior in that folder."""
    name, data = folder.name, str(folder / "data.json")
    parameters, laplace = POSTERIORS[name]
    known = json.loads((folder / "reference.json").read_text())["parameters"]
    quantiles = [[known[parameter][f"q{percent:02}"] for percent in PERCENTS] for parameter in parameters]
    reference = Reference(np.array(PERCENTS) / 100, np.array(quantiles))

    nuts = {"target": name, "data": data, "draws": ESS, "warm_up": 100 if laplace else 300, "laplace": laplace}
    ours = [run_engine("learn", seed, case=name, data=data, ess=ESS) for seed in SEEDS]
    peers = {
        "NumPyro NUTS": run_peer("nuts", dense=laplace, **nuts),
        "CmdStan NUTS": run_peer("stan", **nuts),
        "emcee": run_peer("ensemble", target=name, data=data, walkers=128, steps=1_000, warm_up=100),
    }
    best = min(median(seconds_to_ess(run, ESS) for run in runs) for runs in peers.values())
    for sampler, runs in ({"sfpl.Learn": ours} | peers).items():
        seconds = [seconds_to_ess(run, ESS) for run in runs]
        error = median(reference.error_of_draws(run.draws) for run in runs)
        yield [name, sampler, spread(seconds), f"{number(best / median(seconds))}×", number(error), *overheads(runs)]


def measure() -> None:
    """Time every sampler to the same ESS, if the data are at hand."""
    root = os.environ.get("DARWINLAB_REFERENCE_DATA")
    if not root:
        print("Skipped, since DARWINLAB_REFERENCE_DATA is not set.")
        return
    header = ("Posterior", "Sampler", f"Seconds to ESS {ESS:,}", "Against best peer", "CDF error", *OVERHEADS)
    publish("posteriors", table(header, [row for name in POSTERIORS for row in rows(Path(root, "posteriors", name))]))
