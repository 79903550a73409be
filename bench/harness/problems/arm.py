"""The robot arm: a 2–16–2 network on 200 cases."""

import json
from functools import partial
from statistics import median
from typing import Any

import numpy as np

from harness.process import run_engine, run_peer
from harness.report import memory, number, publish, spread, table
from harness.runs import SEEDS, WORK, Array, Run
from harness.store import kept

GOAL = 0.11
GRID_SWEEPS = 30


def write_data() -> str:
    """Simulate the cases of problems.RobotArm, for training and for testing."""
    rng = np.random.default_rng(1)

    def cases(count: int) -> tuple[Array, Array]:
        first, second = rng.uniform(0.453, 1.932, count) * rng.choice([-1, 1], count), rng.uniform(0.534, 3.142, count)
        hand = 2 * np.exp(1j * first) + 1.3 * np.exp(1j * (first + second))
        return np.c_[first, second], np.c_[hand.real, hand.imag] + rng.normal(scale=0.1, size=(count, 2))

    names = ("inputs", "outputs", "testInputs", "testOutputs")
    path = WORK / "arm.json"
    path.write_text(json.dumps({k: v.tolist() for k, v in zip(names, (*cases(200), *cases(2_000)), strict=True)}))
    return str(path)


def ours(case: str, data: str, draws: int) -> list[Run]:
    """Run a case of our engine on each seed."""
    request: dict[str, Any] = {"case": case, "data": data, "draws": draws}
    return kept("ours", f"arm-{case}", str(draws), lambda: [run_engine("arm", seed, **request) for seed in SEEDS])


def sweeps(data: str) -> str:
    """Time a sweep over the 82 weights by both methods."""
    methods = {"Grid, on the network's problem": ("grid", GRID_SWEEPS), "Collocation, plain cost": ("collocation", 1)}
    rows, medians = [], []
    for name, (case, count) in methods.items():
        runs = ours(case, data, count)
        times = [1000 * run.total.cpu / count for run in runs]
        rows.append([name, spread(times), memory(runs)])
        medians.append(median(times))
    ratio = number(medians[1] / medians[0])
    return table(("Method", "Milliseconds a sweep", "Peak MB"), rows) + f"\nThe grid's sweep is {ratio} times faster."


def fits(data: str) -> str:
    """Fit the network with several amounts of effort."""
    own = {f"neural.Fit, {draws} draws": ours("fit", data, draws) for draws in (20, 400)}
    theirs = {
        f"NumPyro NUTS, {n} + {n // 2} iterations of depth {depth}": kept(
            "peers", "arm-fit", str(n), partial(run_peer, "arm", data=data, warm_up=n, draws=n // 2, depth=depth)
        )
        for n, depth in ((24, 6), (30, 6), (40, 6), (100, 7))
    }

    def soonest(settings: dict[str, list[Run]]) -> str:
        good = [runs for runs in settings.values() if median(run.extra["error"] for run in runs) <= GOAL]
        return f"{number(min(median(run.total.cpu for run in runs) for runs in good))} s" if good else "none of these"

    rows = (
        [name, spread(run.total.cpu for run in runs), spread((run.extra["error"] for run in runs), 3), memory(runs)]
        for name, runs in (own | theirs).items()
    )
    compiling = number(median(runs[0].compiling for runs in theirs.values()))
    return table(("Sampler", "Seconds", "Test error", "Peak MB"), rows) + (
        f"\nThe quickest setting that reaches a test error of {GOAL} takes {soonest(own)} for us, and "
        f"{soonest(theirs)} for NumPyro after {compiling} s of compiling."
    )


def measure() -> None:
    """Time the paper's sweeps, and then the default Bayesian fit."""
    data = write_data()
    publish("arm", sweeps(data), fits(data))
