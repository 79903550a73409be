"""CmdStan's NUTS with a dense metric, compiled with its optimiser for this processor."""

import hashlib
import json
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np

from harness.peers.targets import darwin
from harness.process import launch, stan_version
from harness.runs import BENCH, SEEDS, WORK, Run

TOOLS = Path(sys.prefix, "bin")
OPTIONS = (
    "STANCFLAGS=--O1",
    "STAN_CPP_OPTIMS=true",
    # This also has CmdStan's main program built afresh. The ready-built one cannot be mixed with AVX code.
    "STAN_NO_RANGE_CHECKS=true",
    f"CXX={next(TOOLS.glob('*-conda-*-c++')).name} -march=native",
)


def build(name: str) -> tuple[Path, float]:
    """Return the model's program and the CPU time of compiling it, which is done once."""
    source = (BENCH / "stan" / f"{name}.stan").read_text()
    recipe = hashlib.sha256(repr((source, stan_version(), OPTIONS)).encode()).hexdigest()
    program = WORK / f"{name}_{recipe[:8]}"
    record = program.with_suffix(".seconds")
    if not record.exists():
        program.with_suffix(".stan").write_text(source)
        make = ("make", "-C", TOOLS / "cmdstan", *OPTIONS)
        launch(*make, "src/cmdstan/main_nochecks.o")
        record.write_text(str(launch(*make, program).seconds.cpu))
    return program, float(record.read_text())


def write(name: str, values: dict[str, Any]) -> Path:
    """Write one of CmdStan's input files."""
    path = WORK / f"stan-{name}.json"
    path.write_text(json.dumps(values, default=lambda array: array.tolist()))
    return path


def run(data: str, *, draws: int, warm_up: int, accept: float = 0.8) -> list[Run]:
    """Sample the Darwinian posterior, given its mode and curvature as nuts.sample is."""
    posterior = darwin(data)
    program, compiling = build("darwin")
    mode, covariance = posterior.laplace()
    start = posterior.stan_parameters(posterior.report_all(mode[None, None])[0, 0])
    output = WORK / "stan-draws.csv"
    # With no window, warm-up leaves the metric alone.
    adaptation = f"init_buffer=0 window=0 term_buffer={warm_up}"
    metric = ("metric=dense_e", f"metric_file={write('metric', {'inv_metric': covariance})}")
    arguments = (
        *f"sample num_samples={draws} num_warmup={warm_up} adapt delta={accept} {adaptation} algorithm=hmc".split(),
        *metric,
        *("data", f"file={write('data', posterior.stan_data)}", f"init={write('start', start)}"),
        *("output", f"file={output}", "refresh=0", "sig_figs=7"),
    )

    def chain(seed: int) -> Run:
        finished = launch(program, *arguments, "random", f"seed={seed}")
        text = output.read_text()
        warming, sampling = map(float, re.findall(r"([\d.]+) seconds \((?:Warm-up|Sampling)\)", text))
        header, *rows = (line for line in text.splitlines() if not line.startswith("#"))
        table, columns = np.loadtxt(rows, delimiter=","), header.split(",")
        return Run(
            finished.seconds,
            finished.seconds * (warming / (warming + sampling)),
            table[None, :, -len(mode) :],
            int(table[:, columns.index("n_leapfrog__")].sum()),
            {"divergences": table[:, columns.index("divergent__")].sum()},
            megabytes=finished.megabytes,
            compiling=compiling,
        )

    return [chain(seed) for seed in SEEDS]
