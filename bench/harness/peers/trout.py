"""The state-space model of docs/model.md and darwinfit/internal/prior, for one trait, in JAX.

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

STABLE, DRIFTING = 10, 14  # parameters
KEPT = 0.95  # of the drift, in each step


class Series(NamedTuple):
    """The data in standard units, and the scales on which the priors are built."""

    rows: Array  # ln density, trait, and the known variances of the trait and of ln density
    change: Array
    spread: float
    animals: float  # the mean count
    known: Array
    time: Array
    follows: Array  # the covariances of ln density and the trait with time
    slopes: Array  # of both on time, and then of the changes of ln density


class Model(NamedTuple):
    """The parameters, in standard units. The last four are None in a stable environment."""

    log_b0: jax.Array
    log_c0: jax.Array
    precision: jax.Array  # 1/w²
    kappa: jax.Array
    optimum: jax.Array
    sigma: jax.Array
    process: jax.Array  # variances, of density and of the trait
    observation: jax.Array
    drift: Any = None  # a variance
    habitat: Any = None  # the trend of ln carrying capacity
    trend: Any = None
    correlation: Any = None


def prepare(data: str, drifting: bool) -> Series:
    """Read a file of year, count, mean trait and standard error, with no gaps.

    A stable fit takes the chance births and sightings of so many animals into its two noises.
    """
    year, count, trait, error = np.loadtxt(data, delimiter=",", skiprows=1, usecols=range(4)).T
    centre, scale = trait.mean(), trait.std(ddof=1)
    standard = [np.log(count / count.mean()), (trait - centre) / scale]
    rows = np.column_stack([*standard, (error / scale) ** 2, drifting / (count + 0.5)])
    change = np.sqrt(np.mean(np.diff(rows[:, :2], axis=0) ** 2, axis=0))
    spread, known = count.std(ddof=1) / count.mean(), rows[:, [3, 2]].mean(axis=0)
    time = (year - year.mean()) * np.sqrt(12) / len(year)
    follows = time @ rows[:, :2] / (len(year) - 1) / time.std(ddof=1)
    slopes = np.append(np.polyfit(time, rows[:, :2], 1)[0], np.polyfit(time[1:], np.diff(rows[:, 0]), 1)[0])
    return Series(rows, change, spread, count.mean(), known, time, follows, slopes)


def softplus(v: jax.Array) -> jax.Array:
    """Return a positive rate that is near v for large v."""
    return 0.15 * jnp.log1p(jnp.exp(v / 0.15))


def habitat_at(score: Any, s: Series) -> Any:
    """Return the trend of the capacity at a standard normal score."""
    t = score * (1 + 0.05 * score**2)
    return 0.22 * s.change[0] / (s.time[1] - s.time[0]) * t * (1.5 - jax.nn.sigmoid(2.2 * t))


def about_guess(z: jax.Array, centre: jax.Array, precision: jax.Array, s: Series) -> tuple[jax.Array, jax.Array]:
    """Return the score of that trend, and its log Jacobian, given a guess at the trend less the counts' slope."""
    with jax.ensure_compile_time_eval():
        scores = np.linspace(-4, 4, 2049)
        at = float(np.interp(s.slopes[0], habitat_at(scores, s), scores))
        slope = float(habitat_at(at + 0.1, s) - habitat_at(at - 0.1, s)) / 0.2
    left = 1 / (1 + precision * slope**2)
    width = jnp.sqrt(left + 0.03**2) * jnp.exp(0.05 * z**2)
    return (1 - left) * (at + centre / slope) + width * z, jnp.log(width * (1 + 0.1 * z**2))


def decode(u: jax.Array, s: Series) -> tuple[Model, jax.Array]:
    """Turn the coordinates into parameters, and give their log prior density."""
    t, change, drifting = u * (1 + 0.05 * u**2), s.change, len(u) == DRIFTING
    total, ratio = (0.7 * change * jnp.exp(t[6:8])) ** 2, (0.6 * jnp.exp(0.6 * t[8:10])) ** 2
    process, observation = total / (1 + ratio) + (0.01 * change) ** 2, total * ratio / (1 + ratio)
    sigma = 0.7 / change[0] * jnp.exp(1.5 * t[5])
    load = jax.lax.rsqrt(jnp.exp(-2.2 * t[1]) / 0.3**2 + 1 / 9)
    kappa = t[3] / jnp.sqrt((sigma * load * s.spread / 0.2) ** 2 + load / (0.15 * change[0]))
    pull = softplus(0.3 + 0.3 * t[2] - jnp.minimum(sigma * kappa**2 * load, 2))

    returns, error = jnp.minimum(jnp.array([load, pull]), 1), observation + s.known
    noise = jnp.sqrt(process + returns**2 * error + 0.1 * change**2)
    optimum = (0.4 * t[4] * noise[1] - sigma * kappa * load) / pull
    lag = process[1] / (process[1] + error[1] * returns[1] * (2 - returns[1]))
    environment: tuple[jax.Array, ...] = ()
    log_c0, growth, log_prior = jnp.log(load), 0.6 * t[0] * noise[0], -u @ u / 2
    if drifting:
        year, years = s.time[1] - s.time[0], len(s.time)
        trend, drift = 0.5 * t[12], (0.06 * change[0] * jnp.exp(0.3 * t[10])) ** 2
        optimum += trend * year / pull
        lag += trend * (trend - 2 * s.follows[1])
        closing = pull / sigma * optimum * (s.slopes[1] - trend)
        centre = (s.slopes[2] - closing) / (load + 0.02) - kappa * s.slopes[1]
        variance = (process[0] + (0.1 * change[0]) ** 2 + load**2 * error[0]) / years + drift * years / 12
        score, log_jacobian = about_guess(u[11], centre, load**2 * s.time.var() / variance, s)
        log_prior += log_jacobian + (u[11] ** 2 - score**2) / 2
        habitat = habitat_at(score, s)
        log_c0 -= habitat * (habitat / 2 - s.follows[0])
        growth += habitat * year
        environment = drift, habitat, trend, jnp.tanh(0.4 * t[13])
    log_b0 = load + pull / sigma * (optimum**2 + lag) / 2 + growth
    return Model(log_b0, log_c0, pull / sigma, kappa, optimum, sigma, process, observation, *environment), log_prior


def log_likelihood(m: Model, s: Series) -> jax.Array:
    """Run the extended Kalman filter on ln density y, the trait t and, if there is one, the drift g.

    It is written in scalars, which XLA runs much faster than small matrices.
    """
    drifting = m.drift is not None
    shared = m.correlation * jnp.sqrt(m.process[0] * m.process[1]) if drifting else 0.0

    def step(state: tuple[jax.Array, ...], row: jax.Array) -> tuple[tuple[jax.Array, ...], jax.Array]:
        y, trait, yy, yt, tt = state[:5]
        log_z, offset = m.log_c0 + y - m.kappa * trait, trait - m.optimum
        if drifting:
            log_z, offset = log_z - m.habitat * row[4], offset - m.trend * row[4]
        z = jnp.exp(log_z)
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
        if drifting:
            g, gy, gt, gg = state[5:]
            gy, gt = a * gy + b * gt, c * gy + d * gt
            y, yy, yt = y + g, yy + 2 * gy + gg, yt + gt + shared
            g, gy, gt, gg = KEPT * g, KEPT * (gy + gg), KEPT * gt, KEPT**2 * gg + m.drift
            births = 1 / (1 + s.animals * jnp.exp(y))  # the variance of chance births and deaths
            y, yy = y - births / 2, yy + births

        noise_y, noise_t = m.observation[0] + row[3], m.observation[1] + row[2]
        determinant = (yy + noise_y) * (tt + noise_t) - yt**2
        inverse_yy, inverse_yt, inverse_tt = (v / determinant for v in (tt + noise_t, -yt, yy + noise_y))
        miss_y, miss_t = row[0] - y, row[1] - trait
        weight_y, weight_t = inverse_yy * miss_y + inverse_yt * miss_t, inverse_yt * miss_y + inverse_tt * miss_t
        updated: tuple[jax.Array, ...] = (
            row[0] - noise_y * weight_y,
            row[1] - noise_t * weight_t,
            noise_y - noise_y**2 * inverse_yy,
            -noise_y * noise_t * inverse_yt,
            noise_t - noise_t**2 * inverse_tt,
        )
        if drifting:
            gain_y, gain_t = gy * inverse_yy + gt * inverse_yt, gy * inverse_yt + gt * inverse_tt
            g, gg = g + gy * weight_y + gt * weight_t, gg - gain_y * gy - gain_t * gt
            updated += g, noise_y * gain_y, noise_t * gain_t, gg
        return updated, miss_y * weight_y + miss_t * weight_t + jnp.log(determinant)

    rows = np.column_stack([s.rows[1:], s.time[:-1]])
    start = [*s.rows[0, :2], m.observation[0] + s.rows[0, 3], 0.0, m.observation[1] + s.rows[0, 2]]
    if drifting:
        start += [0.0, 0.0, 0.0, m.drift / (1 - KEPT**2)]
    return -jnp.sum(jax.lax.scan(step, tuple(map(jnp.float64, start)), rows)[1]) / 2


def trout(data: str, size: int) -> Target:
    """Return the posterior of the model with that many parameters."""
    _, count, trait, _ = np.loadtxt(data, delimiter=",", skiprows=1, usecols=range(4)).T
    centre, scale, s = trait.mean(), trait.std(ddof=1), prepare(data, size == DRIFTING)

    def report(u: jax.Array) -> jax.Array:
        m, units = decode(u, s)[0], np.array([1, scale])
        values = [jnp.exp(m.log_b0), jnp.exp(m.log_c0) / count.mean()]
        values += [scale * m.precision**-0.5, m.kappa / scale, centre + scale * m.optimum, scale**2 * m.sigma]
        values += [*units * jnp.sqrt(m.process), *units * jnp.sqrt(m.observation)]
        if size == DRIFTING:
            year = s.time[1] - s.time[0]
            values += [jnp.sqrt(m.drift), m.habitat * year, m.trend * scale * year, m.correlation]
        return jnp.array(values)

    def log_density(u: jax.Array) -> jax.Array:
        m, log_prior = decode(u, s)
        return log_likelihood(m, s) + log_prior

    return Target(log_density, report, np.zeros(size))


def run(data: str, drifting: bool, **settings: Any) -> list[Run]:
    """Sample the posterior with NUTS."""
    return nuts.sample(trout(data, DRIFTING if drifting else STABLE), **settings)
