"""Run the named problems, or all of them."""

import argparse
import importlib
import os
import re
import subprocess
from importlib.metadata import version
from pathlib import Path

from harness import process, store
from harness.report import publish
from harness.runs import Seconds

PROBLEMS = ("formulas", "operations", "darwin", "trout", "arm", "plain", "minimise", "scaling", "kernels")
PACKAGES = {"NumPyro": "numpyro", "JAX": "jax", "emcee": "emcee", "SciPy": "scipy", "cma": "cma", "ArviZ": "arviz"}


def describe_machine(spent: Seconds) -> str:
    """Name the processor and the versions, and say how quiet the machine was."""
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [os.uname().machine]
    go = subprocess.check_output(("go", "env", "GOVERSION"), text=True).strip().removeprefix("go")
    stan = process.stan_version()
    packages = ", ".join(f"{name} {version(package)}" for name, package in PACKAGES.items())
    return (
        f"Measured on {os.cpu_count()} cores of an {processor[0]}, with Go {go}, CmdStan {stan}, {packages}. "
        f"The runs on one core took {spent.cpu / 60:.1f} minutes of CPU time and {spent.wall / 60:.1f} of wall time."
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="harness", description=__doc__)
    parser.add_argument("problems", nargs="*", choices=PROBLEMS)
    parser.add_argument("--side", choices=("ours", "peers"), help="run one side, and reuse the other's last results")
    parser.add_argument("--row", action="append", default=[], help="run this row, and reuse the others' last results")
    arguments = parser.parse_args()
    chosen = arguments.problems
    store.choice.sides, store.choice.rows = [arguments.side] if arguments.side else [], arguments.row
    for name in chosen or PROBLEMS:
        print(f"## {name}\n", flush=True)
        importlib.import_module(f"harness.problems.{name}").measure()
    if not chosen:
        publish("machine", describe_machine(sum(store.spent.values(), Seconds())))


if __name__ == "__main__":
    main()
