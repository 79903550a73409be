"""The Darwinian posterior: nine parameters, 2,000 transitions."""

import json
from dataclasses import dataclass
from statistics import median
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from harness.measures import Curve, Reference, least_ess
from harness.process import launch, run_engine, run_peer
from harness.report import OVERHEADS, PAGE, number, overheads, publish, spread, table
from harness.runs import BENCH, SEEDS, WORK, Array, Run
from harness.store import kept

DATA = str(BENCH / "data" / "darwin.csv")
POSTERIOR = json.loads((BENCH / "data" / "darwin-posterior.json").read_text())
REFERENCE = Reference(np.arange(1, 100) / 100, np.array([marginal["percentiles"] for marginal in POSTERIOR.values()]))
GOAL = 0.005
DRAWS = 20_000
KNOWN = (
    "u[trait1]=0",
    "u[trait2]=0",
    "optimum[trait1]=0",
    "optimum[trait2]=0",
    "sigma[trait1]=0.2",
    "sigma[trait2]=0.3",
)
COLOURS = ("#0072B2", "#009E73", "#56B4E9", "#D55E00", "#E69F00", "#CC79A7")


@dataclass(frozen=True)
class Entry:
    """One sampler's runs for the ESS, and its curves for the error."""

    name: str
    runs: list[Run]
    curves: list[Curve]

    def seconds(self) -> list[float]:
        """Return each seed's time to the goal."""
        return [curve.seconds_to(GOAL) for curve in self.curves]

    def rates(self) -> list[float]:
        """Return each seed's ESS per second."""
        return [least_ess(run) / run.total.cpu for run in self.runs]


def ours(name: str, task: str, knob: str, sizes: Array) -> Entry:
    """Run our engine afresh at each size, since its result is more than its draws."""

    def point(seed: int, size: int) -> tuple[float, float, bool]:
        request: dict[str, Any] = {knob: size, "at": REFERENCE.quantiles.tolist()}
        run = run_engine(task, seed, case="darwin", data=DATA, **request)
        assert run.cdf is not None
        return run.total.cpu, REFERENCE.error_of_cdf(run.cdf), bool(run.warnings)

    def curve(seed: int) -> Curve:
        seconds, errors, warned = zip(*(point(seed, int(size)) for size in sizes), strict=True)
        return Curve(np.array(seconds), np.array(errors), warned=warned)

    def entry() -> Entry:
        curves = [curve(seed) for seed in SEEDS]
        return Entry(name, [run_engine(task, seed, case="darwin", data=DATA, draws=DRAWS) for seed in SEEDS], curves)

    return kept("ours", f"darwin-{task}", "curves", entry)


def peer(name: str, module: str, **settings: float) -> Entry:
    """Run a peer once for each seed, and look at the start of its chain at several lengths."""
    runs = kept("peers", f"darwin-{module}", "runs", lambda: run_peer(module, data=DATA, **settings))
    fractions = np.geomspace(1 / 32, 1, 11)

    def curve(run: Run) -> Curve:
        errors = [REFERENCE.error_of_draws(run.draws[:, : round(f * run.draws.shape[1])]) for f in fractions]
        return Curve(np.array([run.seconds_until(f) for f in fractions]), np.array(errors), run.warm_up.cpu)

    return Entry(name, runs, [curve(run) for run in runs])


def command(seed: int) -> Run:
    """Run darwinlab fit, and find how far its medians are from the reference's."""
    arguments = (
        *("fit", DATA, "--time", "time", "--density", "density", "--trait", "trait1", "--trait", "trait2"),
        *("--population", "population", "--observation-error", "none", "--threads", "1", "--draws", str(DRAWS)),
        *(word for value in KNOWN for word in ("--fix", value)),
        *("--seed", str(seed), "--json"),
    )
    finished = launch(WORK / "darwinlab", *arguments)
    parameters = json.loads(finished.output)["parameters"]
    shifts = []
    for name, marginal in POSTERIOR.items():
        estimate = parameters[name.removeprefix("ln_")]["estimate"]
        estimate = np.log(estimate) if name.startswith("ln_") else estimate
        shifts.append(abs(estimate - marginal["percentiles"][49]) / marginal["sd"])

    # The same seed gives the same draws, and this time they are written for ArviZ.
    launch(WORK / "darwinlab", *arguments, "--out", WORK / "command")
    rows = np.genfromtxt(WORK / "command" / "draws.csv", delimiter=",", skip_header=1)
    draws = rows[:, 3:].reshape(int(rows[:, 0].max()), -1, len(POSTERIOR))
    return Run(finished.seconds, draws=draws, extra={"shift": max(shifts)}, megabytes=finished.megabytes)


def plot(entries: list[Entry]) -> None:
    """Draw error against time: the median of the seeds, and their range."""
    figure = Figure(figsize=(8, 4.6), layout="constrained")
    axes = figure.subplots()
    for entry, colour, marker in zip(entries, COLOURS, "oPs^vD", strict=True):
        seconds = np.median([curve.seconds for curve in entry.curves], axis=0)
        low, middle, high = np.quantile([curve.errors for curve in entry.curves], [0, 0.5, 1], axis=0)
        axes.fill_between(seconds, low, high, color=colour, alpha=0.2, linewidth=0)
        axes.loglog(seconds, middle, color=colour, marker=marker, markersize=4, label=entry.name)
    axes.axhline(GOAL, color="0.3", linestyle="--", linewidth=1, label=f"error {GOAL}")
    axes.set(xlabel="CPU time on one core, warm-up included (s)", ylabel="CDF error", title="The Darwinian posterior")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
    axes.set_ylim(top=0.1)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(PAGE.with_suffix(".png"), dpi=110, metadata={"Software": None})


def measure() -> None:
    """Time every sampler to the goal and for its ESS."""
    engines = [
        ours("sfpl.Learn, formula", "formula", "evaluations", np.geomspace(7_000, 70_000, 10)),
        ours("darwinfit.Fit", "fit", "draws", np.geomspace(5_000, 80_000, 5)),
        ours("sfpl.Learn, plain Go cost", "plain", "evaluations", np.geomspace(10_000, 40_000, 3)),
    ]
    peers = [
        peer("NumPyro NUTS", "nuts", draws=40_000, warm_up=100),
        peer("CmdStan NUTS", "stan", draws=5_000, warm_up=100),
        peer("emcee", "ensemble", walkers=128, steps=600, warm_up=50),
    ]
    whole = kept("ours", "darwin-command", "runs", lambda: [command(seed) for seed in SEEDS])
    commands = Entry("darwinlab fit, whole command", whole, [])
    soonest = min(median(entry.seconds()) for entry in peers)
    fastest = max(median(entry.rates()) for entry in peers)

    def row(entry: Entry) -> list[str]:
        cells = ["", ""]
        if entry.curves:
            mark = "" if median(curve.reaches(GOAL) for curve in entry.curves) else " †"
            cells = [spread(entry.seconds()) + mark, f"{number(soonest / median(entry.seconds()))}×"]
        ratio = f"{number(median(entry.rates()) / fastest)}×"
        return [entry.name, *cells, spread(entry.rates()), ratio, *overheads(entry.runs)]

    header = ("Sampler", f"Seconds to error {GOAL}", "Against best peer", "ESS per second", "Against best peer")
    shift = max(run.extra["shift"] for run in commands.runs)
    publish(
        "darwin",
        table((*header, *OVERHEADS), map(row, [*engines[:2], commands, engines[2], *peers])),
        "† marks a time extrapolated by 1/√n from a shorter run. The command uses the default priors, and its "
        f"medians lie within {number(shift)} standard deviations of the reference's on every seed.",
    )
    plot(engines + peers)
