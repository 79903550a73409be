"""The formulas' posteriors in JAX, with their parameters in the same order."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from harness.peers import nuts
from harness.peers.targets import Target
from harness.runs import Array, Run

Table = dict[str, Array]
Prior = Callable[[jax.Array, jax.Array], Any]


def half_cauchy(sigma: jax.Array) -> jax.Array:
    """Return the log density of the prior that several models give their noise."""
    return -jnp.log1p((sigma / 2.5) ** 2)


def exponentiate_last(u: jax.Array) -> jax.Array:
    """Report a last coordinate that is a logarithm."""
    return u.at[-1].set(jnp.exp(u[-1]))


def regression(x: Array, y: Array, prior: Prior, folded: bool) -> Target:
    """Return a linear regression, with prior(coefficients, sigma).

    Folded, the rows are replaced by the least-squares fit and XᵀX.
    """
    best = np.linalg.lstsq(x, y)[0]
    least, products, columns = np.sum((y - x @ best) ** 2), x.T @ x, np.ascontiguousarray(x.T)

    def squares(beta: jax.Array) -> jax.Array:
        if folded:
            return least + (beta - best) @ products @ (beta - best)
        if len(best) > 2:
            return jnp.sum((y - beta @ columns) ** 2)
        # Written out, a short sum fuses into one loop.
        return jnp.sum((y - beta[0] - beta[1] * columns[1]) ** 2)

    def log_density(u: jax.Array) -> jax.Array:
        sigma = jnp.exp(u[-1])
        return jnp.asarray(prior(u[:-1], sigma) + (1 - len(y)) * u[-1] - squares(u[:-1]) / (2 * sigma**2))

    return Target(log_density, exponentiate_last, np.append(best, np.log(least / len(y)) / 2))


def design(*columns: Array) -> Array:
    """Put a column of ones before the columns."""
    return np.column_stack([np.ones(len(columns[0])), *columns])


def linear(name: str, t: Table) -> tuple[Array, Array, Prior]:
    """Return the design, the response and the prior of a linear regression."""
    match name:
        case "ar-k":
            lags = design(*(t["y"][4 - k : -1 - k] for k in range(5)))
            return lags, t["y"][5:], lambda beta, sigma: half_cauchy(sigma) - beta @ beta / 200
        case "correlated-regression":
            return t["X"], t["y"], lambda beta, sigma: -(beta @ beta + sigma**2) / 200
        case "diamonds":
            x = np.column_stack([t["X"][:, 1:] - t["X"][:, 1:].mean(axis=0), t["X"][:, 0]])
            return (
                x,
                t["Y"],
                lambda b, s: -b[:-1] @ b[:-1] / 2 - 2 * jnp.log((1 + (b[-1] - 8) ** 2 / 300) * (1 + s**2 / 300)),
            )
        case "earnings":
            return design(t["height"]), t["earn"], lambda _, __: 0
        case "kidiq":
            return design(t["mom_iq"]), t["kid_score"], lambda _, sigma: half_cauchy(sigma)
        case "mesquite":
            names = ("diam1", "diam2", "canopy_height", "total_height", "density", "group")
            return design(*(t[column] for column in names)), t["weight"], lambda _, __: 0
    raise ValueError(f"there is no posterior {name}")


def arma(t: Table) -> Target:
    """Return an ARMA(1, 1) model.

    Theta is kept within ±1. Beyond that the errors overflow, and trap a chain in warm-up.
    """
    y = t["y"]

    def report(u: jax.Array) -> jax.Array:
        return jnp.array([u[0], u[1], jnp.tanh(u[2]), jnp.exp(u[3])])

    def log_density(u: jax.Array) -> jax.Array:
        mu, phi, theta, sigma = report(u)

        def step(error: jax.Array, miss: jax.Array) -> tuple[jax.Array, jax.Array]:
            error = miss - theta * error
            return error, error

        first = y[0] - mu - phi * mu
        errors = jax.lax.scan(step, first, y[1:] - mu - phi * y[:-1])[1]
        prior = half_cauchy(sigma) - mu**2 / 200 - (phi**2 + theta**2) / 8 + jnp.log1p(-(theta**2))
        return prior + (1 - len(y)) * u[3] - (first**2 + errors @ errors) / (2 * sigma**2)

    return Target(log_density, report, np.array([0, 0.9, 0, -1.5]))


def eight_schools(t: Table) -> Target:
    """Return the non-centred eight schools posterior."""

    def log_density(u: jax.Array) -> jax.Array:
        effects, mu, tau = u[:8], u[8], jnp.exp(u[9])
        misses = (t["y"] - mu - tau * effects) / t["sigma"]
        return u[9] - jnp.sum(effects**2 + misses**2) / 2 - mu**2 / 50 - jnp.log1p((tau / 5) ** 2)

    return Target(log_density, exponentiate_last, np.zeros(10))


def gauss_mix(t: Table) -> Target:
    """Return the posterior of an ordered mixture of two normal distributions."""

    def report(u: jax.Array) -> jax.Array:
        return jnp.array([u[0], u[0] + jnp.exp(u[1]), jnp.exp(u[2]), jnp.exp(u[3]), jax.nn.sigmoid(u[4])])

    def log_density(u: jax.Array) -> jax.Array:
        x = report(u)
        first = x[4] / x[2] * jnp.exp(-(((t["y"] - x[0]) / x[2]) ** 2) / 2)
        second = (1 - x[4]) / x[3] * jnp.exp(-(((t["y"] - x[1]) / x[3]) ** 2) / 2)
        prior = -jnp.sum(x[:4] ** 2) / 8 + 5 * jnp.log(x[4] * (1 - x[4])) + jnp.sum(u[1:4])
        return prior + jnp.sum(jnp.log(first + second))

    return Target(log_density, report, np.array([-1.0, 1, 0, 0, 0]))


def hmm(t: Table) -> Target:
    """Return a hidden Markov model of two states.

    The forward algorithm is rescaled at each step, so its loop has no exp or log.
    """

    def report(u: jax.Array) -> jax.Array:
        return jnp.concatenate([jax.nn.sigmoid(u[:2]), jnp.cumsum(jnp.exp(u[2:]))])

    def log_density(u: jax.Array) -> jax.Array:
        x = report(u)
        first, second = (jnp.exp(-((t["y"] - mu) ** 2) / 2) for mu in (x[2], x[3]))

        def step(chance: jax.Array, densities: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
            ahead = x[1] + chance * (x[0] - x[1])
            total = ahead * densities[0] + (1 - ahead) * densities[1]
            return ahead * densities[0] / total, total

        start = first[0] + second[0]
        totals = jax.lax.scan(step, first[0] / start, (first[1:], second[1:]))[1]
        prior = jnp.sum(jnp.log(x[:2] * (1 - x[:2])) + u[2:]) - ((x[2] - 3) ** 2 + (x[3] - 10) ** 2) / 2
        return prior + jnp.log(start) + jnp.sum(jnp.log(totals))

    return Target(log_density, report, np.array([0, 0, 1, 1.8]))


def logistic(t: Table) -> Target:
    """Return a logistic regression with standard normal priors."""
    signed = t["x"] * (2 * t["y"] - 1)[:, None]
    return Target(
        lambda u: -u @ u / 2 - jnp.sum(jnp.log(1 + jnp.exp(-(signed @ u)))), lambda u: u, np.zeros(signed.shape[1])
    )


def random_effects(t: Table) -> Target:
    """Return the counts at many sites. The visits are balanced, so broadcasting replaces the index."""
    sites = int(t["site"].max()) + 1
    count, x = t["count"].reshape(-1, sites), t["x"].reshape(-1, sites)

    def log_density(u: jax.Array) -> jax.Array:
        s, z = jnp.exp(u[2]), u[3:]
        rate = u[0] + u[1] * x + s * z
        return u[2] - z @ z / 2 - (u[0] ** 2 + u[1] ** 2) / 50 - s**2 / 8 + jnp.sum(count * rate - jnp.exp(rate))

    return Target(log_density, lambda u: u.at[2].set(jnp.exp(u[2])), np.append([0, 0, -1], np.zeros(sites)))


def radon(t: Table, folded: bool) -> Target:
    """Return the intercepts by county, non-centred by hand.

    Folded, the rows are replaced by each county's means and the products of the differences from them.
    """
    county, rows = t["county_idx"].astype(int) - 1, np.array([t["log_radon"], t["log_uppm"], t["floor_measure"]])
    counts = np.bincount(county)
    means = np.array([np.bincount(county, row) for row in rows]) / counts
    products = (rows - means[:, county]) @ (rows - means[:, county]).T

    def report(u: jax.Array) -> jax.Array:
        return jnp.concatenate([u[-5] + jnp.exp(u[-2]) * u[:-5], u[-5:-2], jnp.exp(u[-2:])])

    def squares(a: jax.Array, b: jax.Array) -> jax.Array:
        if not folded:
            return jnp.sum((rows[0] - a[county] - b[0] * rows[1] - b[1] * rows[2]) ** 2)
        weights = jnp.append(1, -b)
        return weights @ products @ weights + jnp.sum(counts * (means[0] - a - b[0] * means[1] - b[1] * means[2]) ** 2)

    def log_density(u: jax.Array) -> jax.Array:
        x = report(u)
        prior = u[-2] + u[-1] - (u[:-5] @ u[:-5] + x[-2:] @ x[-2:]) / 2 - x[-5:-2] @ x[-5:-2] / 200
        return prior - len(county) * u[-1] - squares(x[:-5], x[-4:-2]) / (2 * x[-1] ** 2)

    return Target(log_density, report, np.append(np.zeros(len(counts)), [1, 0, 0, -1, 0]))


def gp_poisson(t: Table) -> Target:
    """Return counts whose log mean is a Gaussian process, non-centred."""
    squares, jitter = (t["x"][:, None] - t["x"]) ** 2, 1e-10 * np.eye(len(t["x"]))

    def log_density(u: jax.Array) -> jax.Array:
        (rho, alpha), z = jnp.exp(u[:2]), u[2:]
        f = jnp.linalg.cholesky(alpha**2 * jnp.exp(-squares / (2 * rho**2)) + jitter) @ z
        return 25 * u[0] - 4 * rho + u[1] - alpha**2 / 8 - z @ z / 2 + jnp.sum(t["k"] * f - jnp.exp(f))

    return Target(log_density, lambda u: u.at[:2].set(jnp.exp(u[:2])), np.append([1.8, 0.5], np.zeros(len(t["x"]))))


def capture_recapture(t: Table) -> Target:
    """Return a closed population whose animals differ in how easily they are caught."""

    def report(u: jax.Array) -> jax.Array:
        return u.at[:3].set(jax.nn.sigmoid(u[:3]) * np.array([1, 1, 5]))

    def log_density(u: jax.Array) -> jax.Array:
        shares, e = jax.nn.sigmoid(u[:3]), u[3:]
        odds = u[1] + 5 * shares[2] * e
        chance = shares[0] / (1 + jnp.exp(odds)) ** int(t["T"]) + (t["y"] == 0) * (1 - shares[0])
        return jnp.sum(jnp.log(shares * (1 - shares))) - e @ e / 2 + jnp.sum(t["y"] * odds + jnp.log(chance))

    return Target(log_density, report, np.zeros(3 + len(t["y"])))


MODELS = {
    "arma": arma,
    "capture-recapture": capture_recapture,
    "eight-schools": eight_schools,
    "gauss-mix": gauss_mix,
    "gp-poisson": gp_poisson,
    "hmm": hmm,
    "logistic": logistic,
    "random-effects": random_effects,
}


def run(model: str, data: str, folded: bool = False, **settings: Any) -> list[Run]:
    """Sample a posterior with NUTS."""
    table = {name: np.array(values, float) for name, values in json.loads(Path(data).read_text()).items()}
    if model == "radon":
        return nuts.sample(radon(table, folded), **settings)
    return nuts.sample(
        MODELS[model](table) if model in MODELS else regression(*linear(model, table), folded), **settings
    )
