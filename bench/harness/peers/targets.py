"""The Darwinian posterior in JAX, on the unbounded coordinates that Stan uses too."""

from collections.abc import Callable
from dataclasses import dataclass, field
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
    has_hessian: bool = True  # or else the curvature comes from differences of the gradient

    def report_all(self, draws: Array) -> Array:
        """Apply report to an array by chain, draw and coordinate."""
        return np.asarray(jax.vmap(jax.vmap(self.report))(draws))

    def laplace(self) -> tuple[Array, Array]:
        """Return the mode, and the covariance that its curvature implies."""
        cost = jax.jit(jax.value_and_grad(lambda u: -self.log_density(u)))
        mode = scipy.optimize.minimize(cost, self.start, jac=True, method="BFGS").x
        if self.has_hessian:
            curvature = -jax.jit(jax.hessian(self.log_density))(mode)
        else:
            step = 1e-4
            curvature = np.array([cost(mode + d)[1] - cost(mode - d)[1] for d in step * np.eye(len(mode))]) / (2 * step)
        covariance = np.linalg.inv(curvature)
        return mode, (covariance + covariance.T) / 2


def darwin(data: str) -> Target:
    """Return the Darwinian posterior, folded by hand into sums over the rows.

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
