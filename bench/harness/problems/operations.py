"""Models that rest on a whole operation: a Cholesky factor, and a differential equation."""

import json
from statistics import median

import numpy as np
from scipy.integrate import solve_ivp

from harness.measures import condense, disagreement, least_tail_ess, seconds_to_ess, share_timed
from harness.process import run_engine, run_peer
from harness.report import number, publish, spread, table
from harness.runs import SEEDS, WORK, Array, Run
from harness.store import kept

ESS = 1_000


def simulate_curve() -> dict[str, Array]:
    """Simulate a Gaussian process with noise at 200 points."""
    rng = np.random.default_rng(1)
    x = np.sort(rng.uniform(0, 20, 200))
    covariance = np.exp(-((x[:, None] - x) ** 2) / 2) + 0.3**2 * np.eye(len(x))
    return {"x": x, "y": np.linalg.cholesky(covariance) @ rng.normal(size=len(x))}


def simulate_cycles() -> dict[str, Array]:
    """Simulate 20 yearly counts of prey and predators, which cover two cycles."""
    rng, times = np.random.default_rng(1), np.arange(1.0, 21)
    path = solve_ivp(
        lambda _, n: [(0.55 - 0.028 * n[1]) * n[0], (0.024 * n[0] - 0.8) * n[1]],
        (0, 20),
        [33, 6],
        t_eval=times,
        rtol=1e-9,
    )
    prey, predators = path.y * np.exp(0.25 * rng.normal(size=path.y.shape))
    return {"times": times, "prey": prey, "predators": predators}


ROWS = {"gaussian-process": simulate_curve, "predator-prey": simulate_cycles}


def both(name: str) -> tuple[list[Run], list[Run]]:
    """Run our side of a row, and NumPyro's."""
    data = WORK / f"{name}.json"
    data.write_text(json.dumps({column: values.tolist() for column, values in ROWS[name]().items()}))

    def ours() -> list[Run]:
        return [condense(run_engine("model", seed, case=name, data=str(data), ess=ESS)) for seed in SEEDS]

    def peer() -> list[Run]:
        return list(map(condense, run_peer("operations", model=name, data=str(data), draws=500, warm_up=100)))

    return kept("ours", name, "model", ours), kept("peers", name, "model", peer)


def measure() -> None:
    """Time both programs on each row, and check that they agree."""
    lines, faults = [], []
    for name in ROWS:
        runs, peer = both(name)
        own, other = ([seconds_to_ess(run, ESS) for run in side] for side in (runs, peer))
        compiling = 1000 * median(run.extra["compiling"] for run in runs)
        tails = (number(median(least_tail_ess(run) * share_timed(run, ESS) for run in side)) for side in (runs, peer))
        ratio = f"{number(median(other) / median(own))}×"
        lines.append([name, spread(own), spread(other), ratio, *tails, number(compiling)])
        for seed, run in zip(SEEDS, runs, strict=True):
            faults += [f"On {name}, seed {seed} warns: {warning}." for warning in run.warnings]
            if not disagreement([run], peer) <= 1:
                faults.append(f"On {name}, seed {seed} disagrees with NumPyro.")
    publish(
        "operations",
        table(
            ("Posterior", "Formula, s", "NumPyro, s", "Ratio", "Our tail ESS", "NumPyro's", "Our compiling, ms"), lines
        ),
        " ".join(faults)
        or "No run of ours gave a warning, and each agrees with NumPyro's draws within sampling error.",
    )
