"""Starts every timed program in a fresh process, pinned to its cores."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from harness.runs import BENCH, WORK, Run, Seconds

# Each of these makes NumPyro faster here than XLA's defaults do.
XLA_FLAGS = " ".join(
    (
        "--xla_cpu_multi_thread_eigen=false",
        # Compile a whole loop of small operations into one function.
        "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=1073741824",
        "--xla_cpu_experimental_ynn_fusion_type=",
        "--xla_cpu_enable_fast_math=true",
        "--xla_cpu_fast_math_honor_nans=true",
        "--xla_cpu_fast_math_honor_infs=true",
    )
)
PEER_SETTINGS = {
    "JAX_ENABLE_X64": "1",
    "JAX_PLATFORMS": "cpu",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PATH": f"{sys.prefix}/bin:{os.environ['PATH']}",
    "PYTHONPATH": str(BENCH),
    "XLA_FLAGS": XLA_FLAGS,
}

_spent: list[Seconds] = []


@dataclass(frozen=True)
class Finished:
    """A whole process, start-up included."""

    output: str
    seconds: Seconds
    megabytes: float


def stan_version() -> str:
    """Return the version of CmdStan that is installed beside this Python."""
    return next(Path(sys.prefix, "conda-meta").glob("cmdstan-[0-9]*")).name.split("-")[1]


def total_spent() -> Seconds:
    """Return the time of all the processes launched on one core."""
    return sum(_spent, Seconds())


def launch(*command: str | Path, cores: int = 1, stdin: str = "") -> Finished:
    """Run a command on that many cores."""
    with tempfile.NamedTemporaryFile("r", dir=WORK) as report:
        launcher = (sys.executable, "-I", "-S", BENCH / "harness" / "launch.py", report.name, str(cores))
        done = subprocess.run(
            (*launcher, *command), input=stdin, capture_output=True, text=True, env=os.environ | PEER_SETTINGS
        )
        if done.returncode != 0:
            raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
        wall, cpu, megabytes = map(float, report.read().split())
    if cores == 1:
        _spent.append(Seconds(wall, cpu))
    return Finished(done.stdout, Seconds(wall, cpu), megabytes)


def run_engine(
    task: str, seed: int, *, program: str = "engine", workers: int = 1, avx512: bool = True, **request: Any
) -> Run:
    """Run one task of bench/engine, whose type request lists the other arguments."""
    with tempfile.NamedTemporaryFile(dir=WORK) as draws:
        request |= {"task": task, "seed": seed, "workers": workers, "output": draws.name}
        prefix = () if avx512 else ("/usr/bin/env", "GODEBUG=cpu.avx512f=off")
        finished = launch(*prefix, WORK / program, cores=workers, stdin=json.dumps(request))
        reply = json.loads(finished.output)
        run = Run(Seconds(reply["Wall"], reply["CPU"]), evaluations=reply["Evaluations"], extra=reply["Extra"] or {})
        run.megabytes, run.names = reply["Megabytes"] or finished.megabytes, reply["Names"] or []
        run.warnings = reply["Warnings"] or []
        if run.names:
            run.draws = np.fromfile(draws.name, "<f8").reshape(len(run.names), reply["Chains"], -1).transpose(1, 2, 0)
        if reply["CDF"]:
            run.cdf = np.array(reply["CDF"])
    return run


def run_peer(module: str, **arguments: Any) -> list[Run]:
    """Call run(**arguments) in that module of harness.peers, for one Run a seed."""
    with tempfile.NamedTemporaryFile(dir=WORK) as output:
        finished = launch(sys.executable, "-m", "harness.peers", module, output.name, stdin=json.dumps(arguments))
        runs: list[Run] = pickle.load(output)
    for run in runs:
        run.megabytes = run.megabytes or finished.megabytes
    return runs
