"""The posteriors in JAX, on the unbounded coordinates that Stan uses too."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import scipy.optimize

from harness.runs import Array


@dataclass(frozen=True)
class Target:
    """A log density, and the map from its coordinates to the reported parameters."""

    log_density: Callable[[jax.Array], jax.Array]
    report: Callable[[jax.Array], jax.Array]
    start: Array
    stan_data: dict[str, Any] = field(default_factory=dict)
    stan_parameters: Callable[[Array], dict[str, Any]] = lambda _: {}

    def report_all(self, draws: Array) -> Array:
        """Apply report to an array by chain, draw and coordinate."""
        return np.asarray(jax.vmap(jax.vmap(self.report))(draws))

    def laplace(self) -> tuple[Array, Array]:
        """Return the mode, and the covariance that its curvature implies."""
        cost = jax.jit(jax.value_and_grad(lambda u: -self.log_density(u)))
        mode = scipy.optimize.minimize(cost, self.start, jac=True, method="BFGS").x
        covariance = np.linalg.inv(-jax.jit(jax.hessian(self.log_density))(mode))
        return mode, (covariance + covariance.T) / 2


def darwin(data: str) -> Target:
    """Return the Darwinian posterior, by the same algebra as our kernel.

    Each residual is a weighted sum of features of the data and of the load z.
    Only the products with z need a pass over the rows.
    """
    table = np.loadtxt(data, delimiter=",", skiprows=1)
    state = np.vstack([np.log(table[:, 2]), table[:, 3:].T])
    steps = np.flatnonzero(np.diff(table[:, 0]) == 0)
    y, traits, change = state[0, steps], state[1:, steps], state[:, steps + 1] - state[:, steps]
    features = np.vstack([change, np.ones_like(y), traits, traits**2 / 2])
    products = features @ features.T
    sigma = np.array([0.2, 0.3])
    lower = np.array([0, -8, 0.5, 0.5, -2, -2, 0.01, 0.01, 0.01])
    upper = np.array([3, 0, 10, 10, 2, 2, 1, 1, 1])

    def report(u: jax.Array) -> jax.Array:
        return jnp.asarray(lower + (upper - lower) * jax.nn.sigmoid(u))

    @jax.custom_jvp
    def load_sums(kappa: jax.Array) -> jax.Array:
        z = jnp.exp(y - kappa[0] * traits[0] - kappa[1] * traits[1])
        return jnp.append(features @ z, z @ z)

    # The sums' derivatives are sums too, so one pass serves the gradient.
    wide = np.vstack([features, features * -traits[0], features * -traits[1]])
    wide_squares = np.vstack([np.ones_like(y), -2 * traits])

    @load_sums.defjvp
    def load_sums_jvp(primals: tuple[jax.Array], tangents: tuple[jax.Array]) -> tuple[jax.Array, jax.Array]:
        (kappa,), (tangent,) = primals, tangents
        z = jnp.exp(y - kappa[0] * traits[0] - kappa[1] * traits[1])
        sums = jnp.column_stack([(wide @ z).reshape(3, -1), wide_squares @ (z * z)])
        return sums[0], tangent @ sums[1:]

    def log_density(u: jax.Array) -> jax.Array:
        x = report(u)
        d, kappa, sd = x[2:4] ** -2, x[4:6], x[6:]
        weights = jnp.array(
            [
                [1, 0, 0, -x[0], 0, 0, d[0], d[1]],
                [0, 1, 0, 0, sigma[0] * d[0], 0, 0, 0],
                [0, 0, 1, 0, 0, sigma[1] * d[1], 0, 0],
            ]
        )
        load = jnp.exp(x[1]) * jnp.append(1.0, -sigma * kappa)
        sums = load_sums(kappa)
        squares = jnp.sum((weights @ products) * weights, axis=1) + load * (2 * weights @ sums[:-1] + load * sums[-1])
        jacobian = jnp.sum(jnp.log((x - lower) * (upper - x)))
        return jacobian - jnp.sum(squares / (2 * sd**2) + len(y) * jnp.log(sd))

    return Target(
        log_density,
        report,
        np.zeros(9),
        {"N": len(y), "y": y, "traits": traits.T, "features": features, "sigma": sigma, "low": lower, "high": upper},
        lambda x: {"x": x},
    )


def eight_schools(data: str) -> Target:
    """Return the non-centred eight schools posterior."""
    table = json.loads(Path(data).read_text())
    y, sigma = np.array(table["y"], float), np.array(table["sigma"], float)

    def log_density(u: jax.Array) -> jax.Array:
        effects, mu, tau = u[:8], u[8], jnp.exp(u[9])
        misses = (y - mu - tau * effects) / sigma
        return u[9] - jnp.sum(effects**2 + misses**2) / 2 - mu**2 / 50 - jnp.log1p((tau / 5) ** 2)

    return Target(
        log_density,
        lambda u: u.at[9].set(jnp.exp(u[9])),
        np.zeros(10),
        table,
        lambda x: {"effects": x[:8], "mu": x[8], "tau": x[9]},
    )


def gauss_mix(data: str) -> Target:
    """Return the posterior of an ordered mixture of two normal distributions."""
    table = json.loads(Path(data).read_text())
    y = np.array(table["y"])

    def report(u: jax.Array) -> jax.Array:
        return jnp.array([u[0], u[0] + jnp.exp(u[1]), jnp.exp(u[2]), jnp.exp(u[3]), jax.nn.sigmoid(u[4])])

    def log_density(u: jax.Array) -> jax.Array:
        x = report(u)
        first = x[4] / x[2] * jnp.exp(-(((y - x[0]) / x[2]) ** 2) / 2)
        second = (1 - x[4]) / x[3] * jnp.exp(-(((y - x[1]) / x[3]) ** 2) / 2)
        prior = -jnp.sum(x[:4] ** 2) / 8 + 5 * jnp.log(x[4] * (1 - x[4])) + jnp.sum(u[1:4])
        return prior + jnp.sum(jnp.log(first + second))

    return Target(
        log_density,
        report,
        np.array([-1.0, 1, 0, 0, 0]),
        table,
        lambda x: {"mu": x[:2], "sigma": x[2:4], "theta": x[4]},
    )


def kidiq(data: str) -> Target:
    """Return the posterior of a regression with strongly correlated coefficients."""
    table = json.loads(Path(data).read_text())
    score, iq = np.array(table["kid_score"], float), np.array(table["mom_iq"], float)

    def log_density(u: jax.Array) -> jax.Array:
        variance = jnp.exp(2 * u[2])
        squares = jnp.sum((score - u[0] - u[1] * iq) ** 2)
        return (1 - len(score)) * u[2] - jnp.log1p(variance / 2.5**2) - squares / (2 * variance)

    return Target(
        log_density,
        lambda u: u.at[2].set(jnp.exp(u[2])),
        np.array([score.mean(), 0, math.log(score.std())]),
        {"N": len(score), "score": score, "iq": iq[:, None]},
        lambda x: {"intercept": x[0], "slope": x[1:2], "sigma": x[2]},
    )


def logistic(data: str) -> Target:
    """Return a logistic regression with labels ±1 and standard normal priors."""
    table = json.loads(Path(data).read_text())
    signed = np.array(table["x"]) * np.array(table["y"])[:, None]
    return Target(
        lambda u: -u @ u / 2 - jnp.sum(jnp.log(1 + jnp.exp(-(signed @ u)))), lambda u: u, np.zeros(signed.shape[1])
    )


TARGETS = {
    "darwin": darwin,
    "eight-schools": eight_schools,
    "gauss-mix": gauss_mix,
    "kidiq": kidiq,
    "logistic": logistic,
}
