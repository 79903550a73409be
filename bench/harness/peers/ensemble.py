"""emcee with differential-evolution moves, on a compiled and vectorised density."""

import emcee
import jax
import numpy as np

from harness.peers.targets import darwin
from harness.runs import SEEDS, Array, Run, timed


def run(data: str, *, walkers: int, steps: int, warm_up: int) -> list[Run]:
    """Sample the Darwinian posterior, from walkers placed in its Laplace approximation for nothing."""
    posterior = darwin(data)
    mode, covariance = posterior.laplace()
    half = np.tile(mode, (walkers // 2, 1))
    batch, compiling = timed(lambda: jax.jit(jax.vmap(posterior.log_density)).lower(half).compile())

    def log_density(points: Array) -> Array:
        if len(points) > len(half):
            return np.concatenate([batch(part) for part in np.split(points, 2)])
        return np.asarray(batch(points))

    def ensemble(seed: int) -> Run:
        sampler = emcee.EnsembleSampler(walkers, len(mode), log_density, moves=emcee.moves.DEMove(), vectorize=True)
        start = emcee.State(
            np.random.default_rng(seed).multivariate_normal(mode, covariance, walkers),
            random_state=np.random.RandomState(seed).get_state(),
        )
        state, warming = timed(lambda: sampler.run_mcmc(start, warm_up, store=False))
        _, sampling = timed(lambda: sampler.run_mcmc(state, steps))
        draws = posterior.report_all(sampler.get_chain().transpose(1, 0, 2))
        return Run(warming + sampling, warming, draws, walkers * (warm_up + steps), compiling=compiling.cpu)

    return [ensemble(seed) for seed in SEEDS]
