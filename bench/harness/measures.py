"""The measures that every sampler is held to."""

from dataclasses import dataclass

import arviz
import numpy as np
import scipy.stats

from harness.runs import Array, Run

KEPT_DRAWS = 3_000


def least_ess(run: Run) -> float:
    """Return the smallest bulk ESS of any parameter, by ArviZ."""
    if "ess" not in run.extra:
        run.extra["ess"] = float(np.min(arviz.ess(run.draws, method="bulk", chain_axis=0, draw_axis=1)))
    return run.extra["ess"]


def least_tail_ess(run: Run) -> float:
    """Return the smallest ESS of any parameter's 5% and 95% quantiles, by ArviZ."""
    if "tail" not in run.extra:
        sizes = arviz.ess(run.draws, method="tail", prob=(0.05, 0.95), chain_axis=0, draw_axis=1)
        run.extra["tail"] = float(np.min(sizes))
    return run.extra["tail"]


def condense(run: Run) -> Run:
    """Note a run's ESS, and thin its draws to what comparing CDFs needs."""
    least_ess(run)
    least_tail_ess(run)
    run.draws = run.draws[:, :: max(run.draws[..., 0].size // KEPT_DRAWS, 1)].copy()
    return run


def distances(first: list[Run], second: list[Run]) -> Array:
    """Return each parameter's Kolmogorov–Smirnov distance between two sets of runs."""
    pooled = (np.vstack([run.draws.reshape(-1, run.draws.shape[-1]) for run in runs]) for runs in (first, second))
    return np.asarray(scipy.stats.ks_2samp(*pooled, method="asymp").statistic)


def disagreement(first: list[Run], second: list[Run]) -> float:
    """Return the largest distance, over one that sampling error passes once in 3,000 comparisons."""
    found = distances(first, second)
    # Antithetic draws have a bulk ESS above their number, which does not hold for a CDF.
    sizes = (sum(min(least_ess(run), run.draws[..., 0].size) for run in runs) for runs in (first, second))
    return float(found.max() / np.sqrt(np.log(2 * 3_000 * len(found)) / 2 * sum(1 / size for size in sizes)))


def share_timed(run: Run, goal: float) -> float:
    """Return the share of a run's draws that counts towards an ESS.

    A peer's draws are scaled in proportion, down as well as up. Our runs
    stop by themselves, so theirs are never scaled down.
    """
    fraction = goal / least_ess(run)
    return fraction if run.warm_up.cpu > 0 else max(fraction, 1)


def seconds_to_ess(run: Run, goal: float) -> float:
    """Return the CPU time to reach an ESS."""
    return run.seconds_until(share_timed(run, goal))


@dataclass(frozen=True)
class Reference:
    """Known quantiles of a posterior: one row a parameter, one column a probability."""

    probabilities: Array
    quantiles: Array

    def error_of_cdf(self, cdf: Array) -> float:
        """Return the largest error of each CDF, averaged over the parameters."""
        return float(np.abs(cdf - self.probabilities).max(axis=1).mean())

    def error_of_draws(self, draws: Array) -> float:
        """Return the error of the draws' empirical CDFs."""
        columns = np.sort(draws.reshape(-1, draws.shape[-1]), axis=0).T
        counts = [np.searchsorted(column, row) for column, row in zip(columns, self.quantiles, strict=True)]
        return self.error_of_cdf(np.array(counts) / columns.shape[1])


@dataclass(frozen=True)
class Curve:
    """One seed's error against its CPU time."""

    seconds: Array
    errors: Array
    warm_up: float = 0.0
    warned: tuple[bool, ...] = ()  # of each point, if it is a run of its own

    def below(self, goal: float) -> list[int]:
        """Return the points whose error is at most goal, and that gave no warning."""
        return [int(k) for k in np.flatnonzero(self.errors <= goal) if not (self.warned and self.warned[k])]

    def reaches(self, goal: float) -> bool:
        """Report whether the run was long enough."""
        return bool(self.below(goal))

    def seconds_to(self, goal: float) -> float:
        """Return when the error first falls to goal, extrapolating by 1/√n if it does not."""
        below = self.below(goal)
        if len(below) == 0:
            return float(self.warm_up + (self.seconds[-1] - self.warm_up) * max(self.errors[-1] / goal, 1) ** 2)
        if below[0] == 0 or self.errors[below[0] - 1] <= goal:
            return float(self.seconds[below[0]])
        pair = [below[0], below[0] - 1]
        return float(np.exp(np.interp(np.log(goal), np.log(self.errors[pair]), np.log(self.seconds[pair]))))
