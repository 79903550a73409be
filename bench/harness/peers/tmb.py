"""TMB's Laplace approximation of the trout's stable model."""

import hashlib
import json
from pathlib import Path

import numpy as np

from harness.peers.trout import STABLE, prepare, trout
from harness.process import launch
from harness.runs import BENCH, ROOT, WORK, Run, Seconds

TOOLS = ROOT / ".env" / "tmb" / "bin"
RSCRIPT = ("/usr/bin/env", f"PATH={TOOLS}:/usr/bin:/bin", "Rscript")
DRAWS = 20_000


def build() -> tuple[Path, float]:
    """Return the model's library and the CPU time of compiling it, which is done once."""
    source = (BENCH / "tmb" / "trout.cpp").read_text()
    library = WORK / f"trout_{hashlib.sha256(source.encode()).hexdigest()[:8]}"
    record = library.with_suffix(".seconds")
    if not record.exists():
        library.with_suffix(".cpp").write_text(source)
        script = f"stopifnot(TMB::compile({json.dumps(f'{library}.cpp')}, framework = 'TMBad') == 0)"
        record.write_text(str(launch(*RSCRIPT, "-e", script).seconds.cpu))
    return library, float(record.read_text())


def run(data: str) -> list[Run]:
    """Fit the model five times. The draws, from the normal approximation, are not timed."""
    library, compiling = build()
    path = WORK / "tmb-data.json"
    path.write_text(json.dumps(prepare(data, False)._asdict(), default=lambda array: array.tolist()))
    finished = launch(*RSCRIPT, BENCH / "tmb" / "trout.R", library, path)
    rng, target = np.random.default_rng(1), trout(data, STABLE)
    return [
        Run(
            Seconds(fit["wall"], fit["cpu"]),
            draws=target.report_all(rng.multivariate_normal(fit["mode"], fit["covariance"], (1, DRAWS))),
            megabytes=finished.megabytes,
            compiling=compiling,
        )
        for fit in json.loads(finished.output)
    ]
