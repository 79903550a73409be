"""The state-space fit of the trout, against the same models in NumPyro and TMB."""

from statistics import median

from harness.measures import condense, disagreement, distances, seconds_to_ess
from harness.process import run_engine, run_peer
from harness.report import OVERHEADS, number, overheads, publish, spread, table
from harness.runs import ROOT, SEEDS, Run
from harness.store import kept

DATA = str(ROOT / "data" / "sets" / "trout.csv")
ESS = 1_000


def ours(environment: str) -> list[Run]:
    """Run darwinfit.Fit on each seed."""
    return kept("ours", environment, "trout", lambda: [run_engine("fit", s, case=environment, ess=ESS) for s in SEEDS])


def numpyro(environment: str) -> list[Run]:
    """Run NumPyro, which learns a dense metric."""
    request = {"data": DATA, "drifting": environment == "drifting", "draws": 5_000, "warm_up": 400, "laplace": False}
    return kept("peers", environment, "trout", lambda: list(map(condense, run_peer("trout", **request))))


def tmb() -> list[Run]:
    """Run TMB on the stable model."""
    return kept("peers", "stable", "tmb", lambda: run_peer("tmb", data=DATA))


def compare(environment: str) -> list[list[str]]:
    """Return a row for each sampler. Fail unless the two sampled one posterior."""
    own, peer = ours(environment), numpyro(environment)
    found = distances(own, peer)
    if not disagreement(own, peer) <= 1:
        by_name = dict(zip(own[0].names, found.round(3).tolist(), strict=True))
        raise RuntimeError(f"the CDFs differ: make peers/trout.py follow darwinfit: {by_name}")
    times = [[seconds_to_ess(run, ESS) for run in runs] for runs in (own, peer)]
    ratio = f"{number(median(times[1]) / median(times[0]))}×"
    rows = [
        [environment, "darwinfit.Fit", spread(times[0]), ratio, number(found.max()), *overheads(own)],
        [environment, "NumPyro NUTS", spread(times[1]), "1.0×", "", *overheads(peer)],
    ]
    if environment == "stable":
        fits = tmb()
        seconds, error = [fit.total.cpu for fit in fits], distances(fits, peer).max()
        ratio = f"{number(median(times[1]) / median(seconds))}×"
        rows.append([environment, "TMB, Laplace", spread(seconds), ratio, number(error), *overheads(fits)])
    return rows


def measure() -> None:
    """Time the samplers to the same ESS, and TMB to its mode and covariance."""
    header = ("Environment", "Program", f"Seconds to ESS {ESS:,}", "Against NumPyro", "CDF difference", *OVERHEADS)
    publish("trout", table(header, compare("drifting") + compare("stable")))
