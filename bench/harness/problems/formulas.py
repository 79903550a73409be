"""Users' own models, as formulas on wide boxes."""

from statistics import geometric_mean, median
from typing import Any

from harness.measures import condense, disagreement, least_tail_ess, seconds_to_ess, share_timed
from harness.process import run_engine
from harness.report import memory, number, publish, spread, table
from harness.rows import ROWS, data_of, numpyro
from harness.runs import SEEDS, Run
from harness.store import kept

ESS = 10_000


def ours(name: str) -> list[Run]:
    """Compile a row's formula and learn it, on each seed."""
    request: dict[str, Any] = {"case": ROWS[name].model, "data": data_of(name), "ess": ESS}
    return kept("ours", name, "formula", lambda: [condense(run_engine(ROWS[name].task, s, **request)) for s in SEEDS])


def seconds(runs: list[Run]) -> list[float]:
    """Return each seed's time to the ESS."""
    return [seconds_to_ess(run, ESS) for run in runs]


def tail(runs: list[Run]) -> float:
    """Return the tail ESS of the draws that are timed."""
    return median(least_tail_ess(run) * share_timed(run, ESS) for run in runs)


def summary(ratios: list[float]) -> str:
    """Give the geometric mean and the least."""
    return f"{number(geometric_mean(ratios))} (least {number(min(ratios))})"


def measure() -> None:
    """Time both programs on every row whose data are at hand, and check that they agree."""
    lines, ratios, folded_ratios, tail_ratios, faults, worst = [], [], [], [], [], 0.0
    names = list(filter(data_of, ROWS))
    for name in names:
        runs, peer = ours(name), numpyro(name)
        own, best = seconds(runs), seconds(numpyro(name, folded=True) if ROWS[name].folds else peer)
        ratios.append(median(seconds(peer)) / median(own))
        folded_ratios.append(median(best) / median(own))
        tail_ratios.append(ratios[-1] * tail(runs) / tail(peer))
        line = [name, str(len(runs[0].names)), spread(own), spread(seconds(peer)), f"{number(ratios[-1])}×"]
        line.append(f"{number(folded_ratios[-1])}×" if ROWS[name].folds else "")
        lines.append([*line, number(tail(runs)), number(tail(peer)), memory(runs)])
        print(*lines[-1], sep=" | ", flush=True)
        for seed, run in zip(SEEDS, runs, strict=True):
            faults += [f"On {name}, seed {seed} warns: {warning}." for warning in run.warnings]
            worst = max(worst, share := disagreement([run], peer))
            if not share <= 1:
                faults.append(f"On {name}, seed {seed} disagrees with NumPyro.")

    header = ("Posterior", "Parameters", "Formula, s", "NumPyro, s", "Ratio", "If folded by hand")
    compiling = spread(1000 * median(run.extra["compiling"] for run in ours(name)) for name in names)
    publish(
        "formulas",
        table((*header, "Our tail ESS", "NumPyro's", "Our peak MB"), lines),
        f"The ratios' geometric mean is {summary(ratios)}. With NumPyro's models folded by hand it is "
        f"{summary(folded_ratios)}, and for equal tail ESS it is {summary(tail_ratios)}. Compiling takes us "
        f"{compiling} ms, and NumPyro {spread(numpyro(name)[0].compiling for name in names)} s.",
        " ".join(faults)
        or "No run of ours gave a warning. Each agrees with NumPyro's draws in every parameter: the largest "
        f"difference between CDFs is {number(worst)} of what sampling error allows.",
    )
