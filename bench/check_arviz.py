"""Check that ArviZ reads darwinlab's draws, and agrees with its R-hat and ESS.

Usage: python bench/check_arviz.py PATH-OF-DARWINLAB
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import arviz as az
import pandas as pd

FITS = [
    [],
    ["--example", "bison", "--draws", "1000"],
    ["--example", "kangaroo-rats", "--trait", "weight_g", "--trait", "hindfoot_mm"],
]
TOLERANCE = 1e-9  # relative: the definitions are the same, so only rounding may differ


def differences(folder: Path) -> dict[str, float]:
    """Return each diagnostic's largest relative difference over the parameters of one fit."""
    frame = pd.read_csv(folder / "draws.csv", float_precision="round_trip").drop(columns=".draw")
    draws = frame.rename(columns={".chain": "chain", ".iteration": "draw"}).set_index(["chain", "draw"]).to_xarray()
    theirs = {
        "rhat": az.rhat(draws),
        "ess_bulk": az.ess(draws, method="bulk"),
        "ess_tail": az.ess(draws, method="tail", prob=(0.05, 0.95)),
    }
    ours = json.loads((folder / "summary.json").read_text())["parameters"]
    free = [name for name, p in ours.items() if not p["fixed"]]
    return {
        key: float(pd.Series([abs(ours[name][key] / float(values[name]) - 1) for name in free]).max(skipna=False))
        for key, values in theirs.items()
    }


def main(darwinlab: str) -> int:
    """Print the differences for each fit, and return 1 if any is too large."""
    agreed = True
    for flags in FITS:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([darwinlab, "fit", *flags, "--out", folder], check=True, stdout=subprocess.DEVNULL)
            found = differences(Path(folder))
        print("darwinlab fit", *flags, "|", ", ".join(f"{key} {value:.1e}" for key, value in found.items()))
        agreed = agreed and all(value <= TOLERANCE for value in found.values())
    print(f"ArviZ {az.__version__}", "agrees" if agreed else "DISAGREES")
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
