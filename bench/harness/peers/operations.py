"""A Gaussian process and a differential equation in JAX, each with its gradient derived by hand."""

import json
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.ode import odeint
from jax.scipy.linalg import cho_solve, solve_triangular

from harness.peers import nuts
from harness.peers.targets import Target
from harness.runs import Array, Run

Table = dict[str, Array]


def gaussian_process(t: Table) -> Target:
    """Return the posterior of a squared-exponential process with noise."""
    squares, y, identity = (t["x"][:, None] - t["x"]) ** 2, t["y"], np.eye(len(t["y"]))

    def value_and_slopes(u: jax.Array) -> tuple[jax.Array, jax.Array]:
        rho, alpha, sigma = jnp.exp(u)
        smooth = alpha**2 * jnp.exp(-squares / (2 * rho**2))
        factor = jnp.linalg.cholesky(smooth + sigma**2 * identity)
        weights, root = cho_solve((factor, True), y), solve_triangular(factor, identity, lower=True)
        excess = jnp.outer(weights, weights) - root.T @ root
        by_rho, by_alpha = jnp.sum(excess * smooth * squares) / (2 * rho**2), jnp.sum(excess * smooth)
        value = -y @ weights / 2 - jnp.sum(jnp.log(jnp.diag(factor)))
        return value, jnp.array([by_rho, by_alpha, sigma**2 * jnp.trace(excess)])

    likelihood = with_slopes(value_and_slopes)

    def log_density(u: jax.Array) -> jax.Array:
        rho, alpha, sigma = jnp.exp(u)
        return jnp.asarray(likelihood(u) - 6 * u[0] - 5 / rho - (alpha**2 + sigma**2) / 2 + jnp.sum(u))

    return Target(log_density, jnp.exp, np.zeros(3), has_hessian=False)


def predator_prey(t: Table) -> Target:
    """Return Lotka and Volterra's equations, solved with their sensitivities at Stan's tolerances."""
    times, seen = np.append(0, t["times"]), np.log(np.column_stack([t["prey"], t["predators"]]))

    def value_and_slopes(x: jax.Array) -> tuple[jax.Array, jax.Array]:
        def slopes(state: jax.Array, _: jax.Array) -> jax.Array:
            (u, v), by = state[:, 0], state[:, 1:]
            du = (x[0] - x[1] * v) * by[0] - x[1] * u * by[1] + jnp.array([u, -u * v, 0, 0, 0, 0])
            dv = x[3] * v * by[0] + (x[3] * u - x[2]) * by[1] + jnp.array([0, 0, -v, u * v, 0, 0])
            return jnp.stack([jnp.append((x[0] - x[1] * v) * u, du), jnp.append((x[3] * u - x[2]) * v, dv)])

        start = jnp.column_stack([x[4:6], jnp.zeros((2, 4)), jnp.eye(2)])
        path = odeint(slopes, start, times, rtol=1e-6, atol=1e-6, mxstep=1000)[1:]
        misses = (seen - jnp.log(path[:, :, 0])) / x[6:]
        by_equation = jnp.sum((misses / x[6:] / path[:, :, 0])[:, :, None] * path[:, :, 1:], axis=(0, 1))
        value = -jnp.sum(misses**2) / 2 - len(seen) * jnp.sum(jnp.log(x[6:]))
        return value, jnp.append(by_equation, (jnp.sum(misses**2, axis=0) - len(seen)) / x[6:])

    likelihood = with_slopes(value_and_slopes)

    def log_density(u: jax.Array) -> jax.Array:
        rates = (jnp.exp(u[:4]) - np.array([1, 0.05, 1, 0.05])) / np.array([0.5, 0.05, 0.5, 0.05])
        squares = jnp.sum(rates**2) + jnp.sum((u[4:6] - np.log(10)) ** 2) + jnp.sum((u[6:] + 1) ** 2)
        return jnp.asarray(likelihood(jnp.exp(u)) - squares / 2 + jnp.sum(u[:4]))

    return Target(log_density, jnp.exp, np.log([0.55, 0.028, 0.8, 0.024, 33, 6, 0.25, 0.25]), has_hessian=False)


def with_slopes(value_and_slopes: Any) -> Any:
    """Return a function that JAX differentiates by the slopes that come with its value."""
    f = jax.custom_vjp(lambda x: value_and_slopes(x)[0])
    f.defvjp(value_and_slopes, lambda slopes, weight: (weight * slopes,))
    return f


MODELS = {"gaussian-process": gaussian_process, "predator-prey": predator_prey}


def run(model: str, data: str, **settings: Any) -> list[Run]:
    """Sample a posterior with NUTS."""
    table = {name: np.array(values, float) for name, values in json.loads(Path(data).read_text()).items()}
    return nuts.sample(MODELS[model](table), **settings)
