"""NumPyro's NUTS, compiled ahead so that no compiling falls in a timed part."""

from functools import partial
from typing import Any

import jax
import numpy as np
from numpyro.infer.hmc import hmc

from harness.peers.targets import Target, darwin
from harness.runs import SEEDS, Run, timed


def run(data: str, **settings: Any) -> list[Run]:
    """Sample the Darwinian posterior."""
    return sample(darwin(data), **settings)


def sample(
    target: Target,
    *,
    draws: int,
    warm_up: int,
    accept: float = 0.8,
    laplace: bool = True,
    dense: bool = True,
    regularise: bool = True,
    depth: int = 10,
) -> list[Run]:
    """Run one chain for each seed, which needs the least warm-up.

    With laplace, the chain is given the mode and the mass matrix for nothing,
    and its warm-up only tunes the step size.
    """
    start, covariance = target.laplace() if laplace else (target.start, None)
    initialise, step = hmc(lambda u: -target.log_density(u), algo="NUTS")

    def advance(state: Any, _: None) -> tuple[Any, tuple[jax.Array, jax.Array, jax.Array]]:
        state = step(state)
        return state, (state.z, state.num_steps, state.diverging)

    def begin(key: jax.Array) -> Any:
        return initialise(
            jax.numpy.asarray(start),
            warm_up,
            inverse_mass_matrix=covariance,
            adapt_mass_matrix=not laplace,
            dense_mass=dense,
            regularize_mass_matrix=regularise,
            target_accept_prob=accept,
            max_tree_depth=depth,
            trajectory_length=None,
            rng_key=key,
        )

    def compile_phases() -> tuple[Any, Any, Any]:
        key = jax.random.key(0)
        first = jax.jit(begin).lower(key).compile()
        scans = (jax.jit(partial(jax.lax.scan, advance, length=n)) for n in (warm_up, draws))
        adapt, draw = (scan.lower(first(key)).compile() for scan in scans)
        return first, adapt, draw

    (first, adapt, draw), compiling = timed(compile_phases)

    def chain(seed: int) -> Run:
        key = jax.random.key(seed)
        (state, (_, early, _)), warming = timed(lambda: jax.block_until_ready(adapt(first(key))))
        (_, (points, steps, diverged)), sampling = timed(lambda: jax.block_until_ready(draw(state)))
        if diverged.mean() > 0.5:
            raise RuntimeError(f"the chain of seed {seed} is stuck, so its time means nothing: change its settings")
        return Run(
            warming + sampling,
            warming,
            target.report_all(np.asarray(points)[None]),
            int(early.sum() + steps.sum()),
            {"divergences": int(diverged.sum())},
            compiling=compiling.cpu,
        )

    return [chain(seed) for seed in SEEDS]
