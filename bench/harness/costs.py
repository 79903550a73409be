"""The minimisation problems, as in sfpl/problems."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from harness.runs import Array

CAP = 30_000
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Cost:
    """A cost on a cube. The function takes a point, or one point in each row."""

    title: str
    function: Callable[[Array], Array]
    size: int
    lower: float
    upper: float
    minimum: float = 0.0

    @property
    def goal(self) -> float:
        """The cost at which a minimiser has arrived."""
        return self.minimum + TOLERANCE


RATES = np.arange(1, 11) / np.pi
ROTATION = np.sqrt(2 / 5) * np.cos(np.pi * np.outer(np.arange(5) + 0.5, np.arange(5) + 0.5) / 5)


def total(terms: Array) -> Array:
    """Sum each point's terms."""
    sums: Array = terms.sum(axis=-1)
    return sums


def dimples(z: Array) -> Array:
    """Return Rastrigin's function."""
    return total(z * z + 10 * (1 - np.cos(2 * np.pi * z)))


def rosenbrock(x: Array) -> Array:
    """Return Rosenbrock's function."""
    return total(100 * (x[..., 1:] - x[..., :-1] ** 2) ** 2 + (1 - x[..., :-1]) ** 2)


COSTS = {
    "michalewicz": Cost(
        "Michalewicz, 10-d", lambda x: -total(np.sin(x) * np.sin(RATES * x * x) ** 20), 10, 0, np.pi, -9.6601517156
    ),
    "rastrigin": Cost("Rastrigin, shifted, 20-d", lambda x: dimples(x - 1.3), 20, -5.12, 5.12),
    "schwefel": Cost(
        "Schwefel, 10-d", lambda x: total(418.9828872724338 - x * np.sin(np.sqrt(np.abs(x)))), 10, -500, 500
    ),
    "rosenbrock": Cost("Rosenbrock, 10-d", rosenbrock, 10, -5, 10),
    "rotated": Cost("Rastrigin, shifted and rotated, 5-d", lambda x: dimples((x - 1.3) @ ROTATION.T), 5, -5.12, 5.12),
}
