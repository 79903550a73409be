"""SciPy's global optimisers and CMA-ES, stopped when they reach the goal or the cap."""

import contextlib
from typing import Any

import cma
import numpy as np
import scipy.optimize

from harness.costs import CAP, COSTS, Cost
from harness.runs import SEEDS, Array, Run, timed


class StopError(Exception):
    """Ends an optimiser from inside its cost."""


class Counter:
    """A cost that counts the points given to it."""

    def __init__(self, cost: Cost) -> None:
        self.cost, self.evaluations, self.arrived = cost, 0, False
        self.bounds = [(cost.lower, cost.upper)] * cost.size

    def one(self, x: Array) -> float:
        """Return the cost of one point."""
        value = float(self.cost.function(x))
        self.count(1, value <= self.cost.goal)
        return value

    def many(self, points: Array) -> Array:
        """Return each row's cost. Rows after one that arrives are not counted."""
        values = self.cost.function(points)
        hits = np.flatnonzero(values <= self.cost.goal)
        self.count(int(hits[0]) + 1 if len(hits) else len(values), len(hits) > 0)
        return values

    def count(self, evaluations: int, arrived: bool) -> None:
        """Stop the optimiser if it is done."""
        self.evaluations += evaluations
        self.arrived = arrived and self.evaluations <= CAP
        if arrived or self.evaluations >= CAP:
            raise StopError


def annealing(counter: Counter, rng: np.random.Generator) -> None:
    """Run dual_annealing on its defaults."""
    scipy.optimize.dual_annealing(counter.one, counter.bounds, maxiter=CAP, rng=rng)


def evolution(counter: Counter, rng: np.random.Generator) -> None:
    """Run differential_evolution, whose default immediate updating needs the fewest evaluations."""
    scipy.optimize.differential_evolution(counter.one, counter.bounds, rng=rng)


def cma_es(counter: Counter, rng: np.random.Generator) -> None:
    """Run CMA-ES from random starts, doubling its population at each restart."""
    cost = counter.cost
    options: dict[str, Any] = {"bounds": [cost.lower, cost.upper], "verbose": -9, "tolfun": 1e-6}
    while True:
        start = rng.uniform(cost.lower, cost.upper, cost.size)
        options["seed"] = int(rng.integers(1, 2**31))
        strategy = cma.CMAEvolutionStrategy(start, (cost.upper - cost.lower) / 4, options)
        while not strategy.stop():
            points = strategy.ask()
            strategy.tell(points, counter.many(np.array(points)).tolist())
        options["popsize"] = 2 * strategy.popsize


def run(optimiser: str, cost: str) -> list[Run]:
    """Run one optimiser on one of COSTS, restarting it if it stops short."""
    search = {"annealing": annealing, "evolution": evolution, "cma": cma_es}[optimiser]

    def attempt(seed: int) -> Run:
        counter, rng = Counter(COSTS[cost]), np.random.default_rng(seed)

        def persist() -> None:
            with contextlib.suppress(StopError):
                while True:
                    search(counter, rng)

        _, seconds = timed(persist)
        return Run(seconds, evaluations=counter.evaluations, extra={"arrived": counter.arrived})

    return [attempt(seed) for seed in SEEDS]
