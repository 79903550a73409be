"""What a timed run leaves behind."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
T = TypeVar("T")

BENCH = Path(__file__).resolve().parents[1]
ROOT = BENCH.parent
WORK = ROOT / ".env" / "bench-work"
SEEDS = (1, 2, 3, 4, 5)


@dataclass(frozen=True)
class Seconds:
    """A duration by two clocks. On one core of a quiet machine they agree."""

    wall: float = 0.0
    cpu: float = 0.0

    def __add__(self, other: Seconds) -> Seconds:
        return Seconds(self.wall + other.wall, self.cpu + other.cpu)

    def __mul__(self, factor: float) -> Seconds:
        return Seconds(self.wall * factor, self.cpu * factor)


def timed(work: Callable[[], T]) -> tuple[T, Seconds]:
    """Return what work returns, and how long it took."""
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, Seconds(time.perf_counter() - wall, time.process_time() - cpu)


@dataclass
class Run:
    """One seed of one program."""

    total: Seconds
    warm_up: Seconds = Seconds()  # part of total; ours is not told apart
    draws: Array = field(default_factory=lambda: np.empty((0, 0, 0)))  # chain, draw, parameter
    evaluations: int = 0
    extra: dict[str, float] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    cdf: Array | None = None  # ours: the smooth marginals at the points asked for
    megabytes: float = 0.0  # the process's peak resident memory
    compiling: float = 0.0  # CPU seconds, outside total

    def seconds_until(self, fraction: float) -> float:
        """Return the CPU time to warm up and make that fraction of the draws."""
        return self.warm_up.cpu + fraction * (self.total.cpu - self.warm_up.cpu)
