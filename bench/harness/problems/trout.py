"""The default state-space fit of the trout, against the same model in NumPyro."""

from statistics import median

import numpy as np
import scipy.stats

from harness.measures import least_ess, seconds_to_ess
from harness.process import launch, run_engine, run_peer
from harness.report import OVERHEADS, number, overheads, publish, spread, table
from harness.runs import ROOT, SEEDS, WORK, Run

DATA = str(ROOT / "data" / "sets" / "trout.csv")
ESS = 1_000

# A Kolmogorov–Smirnov distance exceeds this many 1/√n in one comparison in 30,000.
DISTANCE_LIMIT = 2.35


def check_agreement(ours: list[Run], theirs: list[Run]) -> str:
    """Fail unless the two programs sampled one posterior."""
    first, second = (np.vstack([run.draws.reshape(-1, len(ours[0].names)) for run in runs]) for runs in (ours, theirs))
    distances = scipy.stats.ks_2samp(first, second, method="asymp").statistic
    limit = DISTANCE_LIMIT * np.sqrt(sum(1 / sum(map(least_ess, runs)) for runs in (ours, theirs)))
    if not distances.max() <= limit:
        found = dict(zip(ours[0].names, distances.round(3).tolist(), strict=True))
        raise RuntimeError(f"the CDFs differ by over {limit:.3f}: make peers/trout.py follow docs/model.md: {found}")
    return (
        f"The two programs' marginal CDFs, from all seeds together, differ by at most {number(distances.max())}. "
        f"The benchmark fails above {number(limit)}, which sampling error alone would rarely reach."
    )


def measure() -> None:
    """Time both programs to the same ESS."""
    ours = [run_engine("fit", seed, ess=ESS) for seed in SEEDS]
    theirs = run_peer("trout", data=DATA, draws=12_000, warm_up=400, laplace=False)
    best = median(seconds_to_ess(run, ESS) for run in theirs)

    def row(name: str, runs: list[Run]) -> list[str]:
        seconds = [seconds_to_ess(run, ESS) for run in runs]
        evaluations = number(median(run.evaluations for run in runs))
        ratio = f"{number(best / median(seconds))}×"
        return [name, spread(seconds), ratio, spread(map(least_ess, runs)), evaluations, *overheads(runs)]

    commands = [launch(WORK / "darwinlab", "fit", "--seed", str(seed), cores=2).seconds.wall for seed in SEEDS]
    header = ("Sampler", f"Seconds to ESS {ESS:,}", "Against NumPyro", "ESS of the run", "Its evaluations", *OVERHEADS)
    publish(
        "trout",
        table(header, [row("darwinfit.Fit", ours), row("NumPyro NUTS", theirs)]),
        f"{check_agreement(ours, theirs)} NumPyro had {sum(run.extra['divergences'] for run in theirs):.0f} "
        f"divergent transitions. On two cores the whole of `darwinlab fit` takes {spread(commands)} s of wall time.",
    )
