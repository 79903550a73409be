"""The default state-space model of docs/model.md, for one trait, in JAX.

It uses the coordinates that darwinfit samples in, which straighten the
posterior's ridges for NUTS just as they do for us.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from harness.peers import nuts
from harness.peers.targets import Target
from harness.runs import Array, Run


class Model(NamedTuple):
    """The parameters, for ln density about its mean and a standardised trait."""

    log_b0: jax.Array
    log_c0: jax.Array
    precision: jax.Array  # 1/w²
    kappa: jax.Array
    optimum: jax.Array
    sigma: jax.Array
    process: jax.Array  # variances, of density and of the trait
    observation: jax.Array


def softplus(v: jax.Array) -> jax.Array:
    """Return a positive rate that is near v for large v."""
    return 0.15 * jnp.log1p(jnp.exp(v / 0.15))


def decode(u: jax.Array, change: Array, spread: float, known: Array) -> Model:
    """Turn ten standard normal variables into parameters, given the data's scales."""
    t = u * (1 + 0.05 * u**2)
    total, ratio = (0.7 * change * jnp.exp(t[6:8])) ** 2, (0.8 * jnp.exp(0.6 * t[8:])) ** 2
    process, observation = total / (1 + ratio) + (0.01 * change) ** 2, total * ratio / (1 + ratio)
    sigma = 3 / change[0] * jnp.exp(1.5 * t[5])
    load = softplus(0.3 + 0.3 * t[1])
    kappa = t[3] / jnp.sqrt((sigma * load * spread / 0.2) ** 2 + load / (0.15 * change[0]))
    pull = softplus(0.3 + 0.3 * t[2] - jnp.minimum(sigma * kappa**2 * load, 2))

    returns, error = jnp.minimum(jnp.array([load, pull]), 1), observation + known
    noise = jnp.sqrt(process + returns**2 * error + 0.1 * change**2)
    optimum = (0.4 * t[4] * noise[1] - sigma * kappa * load) / pull
    genuine = process[1] / (process[1] + error[1] * returns[1] * (2 - returns[1]))
    log_b0 = load + pull / sigma * (optimum**2 + genuine) / 2 + 0.4 * t[0] * noise[0]
    return Model(log_b0, jnp.log(load), pull / sigma, kappa, optimum, sigma, process, observation)


def log_likelihood(m: Model, rows: Array) -> jax.Array:
    """Run the extended Kalman filter on rows of ln density, trait and its known variance.

    It is written in scalars, which XLA runs much faster than 2×2 matrices.
    """

    def step(state: tuple[jax.Array, ...], row: jax.Array) -> tuple[tuple[jax.Array, ...], jax.Array]:
        y, trait, yy, yt, tt = state
        z, offset = jnp.exp(m.log_c0 + y - m.kappa * trait), trait - m.optimum
        mean_z = z * (1 + (yy - 2 * m.kappa * yt + m.kappa**2 * tt) / 2)
        y += m.log_b0 - m.precision * (offset**2 + tt) / 2 - mean_z
        trait += m.sigma * (m.kappa * mean_z - m.precision * offset)

        a, b = 1 - z, m.kappa * z - m.precision * offset
        c, d = m.sigma * m.kappa * z, 1 - m.sigma * (m.precision + m.kappa**2 * z)
        first, second = a * yy + b * yt, a * yt + b * tt
        yy, yt, tt = (
            first * a + second * b + (m.precision * tt) ** 2 / 2 + m.process[0],
            first * c + second * d,
            (c * yy + 2 * d * yt) * c + d * d * tt + m.process[1],
        )

        noise_y, noise_t = m.observation[0], m.observation[1] + row[2]
        determinant = (yy + noise_y) * (tt + noise_t) - yt**2
        inverse_yy, inverse_yt, inverse_tt = (v / determinant for v in (tt + noise_t, -yt, yy + noise_y))
        miss_y, miss_t = row[0] - y, row[1] - trait
        weight_y, weight_t = inverse_yy * miss_y + inverse_yt * miss_t, inverse_yt * miss_y + inverse_tt * miss_t
        updated = (
            row[0] - noise_y * weight_y,
            row[1] - noise_t * weight_t,
            noise_y - noise_y**2 * inverse_yy,
            -noise_y * noise_t * inverse_yt,
            noise_t - noise_t**2 * inverse_tt,
        )
        return updated, miss_y * weight_y + miss_t * weight_t + jnp.log(determinant)

    start = (rows[0, 0], rows[0, 1], m.observation[0], 0.0, m.observation[1] + rows[0, 2])
    return -jnp.sum(jax.lax.scan(step, tuple(map(jnp.float64, start)), rows[1:])[1]) / 2


def trout(data: str) -> Target:
    """Return the posterior, given a file of year, count, mean trait and standard error with no gaps."""
    _, count, trait, error = np.loadtxt(data, delimiter=",", skiprows=1).T
    centre, scale = trait.mean(), trait.std(ddof=1)
    rows = np.column_stack([np.log(count / count.mean()), (trait - centre) / scale, (error / scale) ** 2])
    change = np.sqrt(np.mean(np.diff(rows[:, :2], axis=0) ** 2, axis=0))
    scales = change, count.std(ddof=1) / count.mean(), np.array([0, rows[:, 2].mean()])

    def log_density(u: jax.Array) -> jax.Array:
        return log_likelihood(decode(u, *scales), rows) - u @ u / 2

    def report(u: jax.Array) -> jax.Array:
        m, units = decode(u, *scales), np.array([1, scale])
        rates = [jnp.exp(m.log_b0), jnp.exp(m.log_c0) / count.mean()]
        selection = [scale * m.precision**-0.5, m.kappa / scale, centre + scale * m.optimum, scale**2 * m.sigma]
        return jnp.array([*rates, *selection, *units * jnp.sqrt(m.process), *units * jnp.sqrt(m.observation)])

    return Target(log_density, report, np.zeros(10))


def run(data: str, **settings: Any) -> list[Run]:
    """Sample the posterior with NUTS."""
    return nuts.sample(trout(data), **settings)
