"""Users' own models, as formulas on wide boxes."""

from statistics import geometric_mean, median
from typing import Any

from harness.measures import condense, disagreement, seconds_to_ess
from harness.process import run_engine
from harness.report import number, publish, spread, table
from harness.rows import ROWS, data_of, numpyro
from harness.runs import SEEDS, Run
from harness.store import kept

ESS = 10_000


def ours(name: str) -> list[Run]:
    """Compile a row's formula and learn it, on each seed."""
    request: dict[str, Any] = {"case": ROWS[name].model, "data": data_of(name), "ess": ESS}
    return kept("ours", name, "formula", lambda: [condense(run_engine("formula", s, **request)) for s in SEEDS])


def seconds(runs: list[Run]) -> list[float]:
    """Return each seed's time to the ESS."""
    return [seconds_to_ess(run, ESS) for run in runs]


def measure() -> None:
    """Time both programs on every row whose data are at hand, and check that they agree."""
    lines, ratios, folded_ratios, faults, worst = [], [], [], [], 0.0
    for name in filter(data_of, ROWS):
        runs, peer = ours(name), numpyro(name)
        own, best = seconds(runs), seconds(numpyro(name, folded=True) if ROWS[name].folds else peer)
        ratios.append(median(seconds(peer)) / median(own))
        folded_ratios.append(median(best) / median(own))
        line = [name, str(len(runs[0].names)), spread(own), spread(seconds(peer)), f"{number(ratios[-1])}×"]
        line += [spread(best), f"{number(folded_ratios[-1])}×"] if ROWS[name].folds else ["", ""]
        lines.append([*line, number(1000 * median(run.extra["compiling"] for run in runs)), number(peer[0].compiling)])
        print(*lines[-1], sep=" | ", flush=True)
        for seed, run in zip(SEEDS, runs, strict=True):
            faults += [f"On {name}, seed {seed} warns: {warning}." for warning in run.warnings]
            worst = max(worst, share := disagreement([run], peer))
            if not share <= 1:
                faults.append(f"On {name}, seed {seed} disagrees with NumPyro.")

    header = ("Posterior", "Parameters", "Formula, s", "NumPyro, s", "Ratio", "NumPyro folded by hand, s", "Ratio")
    publish(
        "formulas",
        table((*header, "Our compiling, ms", "NumPyro's, s"), lines),
        f"The ratios' geometric mean is {number(geometric_mean(ratios))}, and the least is {number(min(ratios))}. "
        f"With NumPyro's models folded by hand they are {number(geometric_mean(folded_ratios))} and "
        f"{number(min(folded_ratios))}.",
        " ".join(faults)
        or "No run of ours gave a warning. Each agrees with NumPyro's draws in every parameter: the largest "
        f"difference between CDFs is {number(worst)} of what sampling error allows.",
    )
