"""Print log densities, log tails and their slopes at the edges of their arguments, from 300 digits.

It needs mpmath: python bench/reference_densities.py > internal/density/testdata/edges.txt
"""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from mpmath import beta, betainc, binomial, exp, expm1, gammainc, inf, log, log1p, loggamma, mp, mpf, ncdf, pi

Function = Callable[..., Any]
mp.dps = 300


def logistic(x: Any) -> Any:
    """Return 1/(1 + exp(-x))."""
    return 1 / (1 + exp(-x))


def student(y: Any, nu: Any, mu: Any, s: Any) -> Any:
    """Return the log density of Student's t."""
    return -log(beta(nu / 2, 0.5) * nu**0.5 * s) - (nu + 1) / 2 * log1p(((y - mu) / s) ** 2 / nu)


def student_cdf(t: Any, nu: Any) -> Any:
    """Return the CDF of Student's t."""
    inner = betainc(0.5, nu / 2, 0, t * t / (nu + t * t), regularized=True)
    return (1 + inner) / 2 if t > 0 else (1 - inner) / 2


def gamma(y: Any, shape: Any, rate: Any) -> Any:
    """Return the log density of the gamma distribution."""
    return shape * log(rate) - loggamma(shape) + (shape - 1) * log(y) - rate * y


def coins(y: Any, n: Any, p: Any, q: Any) -> Any:
    """Return the log probability of y successes."""
    return log(binomial(n, y) * p**y * q ** (n - y))


def negative_binomial(y: Any, mean: Any, phi: Any) -> Any:
    """Return the log probability of the negative binomial."""
    ways = loggamma(y + phi) - loggamma(phi) - loggamma(y + 1)
    return ways + y * log(mean / (mean + phi)) - phi * log1p(mean / phi)


def lower_gamma(a: Any, x: Any) -> Any:
    """Return P(a, x)."""
    return gammainc(a, 0, x, regularized=True)


def upper_gamma(a: Any, x: Any) -> Any:
    """Return Q(a, x)."""
    return gammainc(a, x, inf, regularized=True)


def lower_beta(a: Any, b: Any, x: Any) -> Any:
    """Return the regularised incomplete beta function."""
    return betainc(a, b, 0, x, regularized=True)


SHIFTED = [(-1e6, 0.3, 40), (0.5,), (1e-9, 1e9)]
NEAR = [(-70, -3, 0.4999, 0.5, 2, 60), (0.5,), (2,)]
SHAPES, CHANCES, LOGITS = (1e-8, 1, 7.999, 1e4), (1e-200, 0.3, 1 - 1e-13), (-300, 0.3, 45)
HUGE = (1e-6, 7.9, 1e7, 1e16, 1e80)

# Each has the name, how many of its first arguments are counts, the log density, and the values of each argument.
DENSITIES: list[tuple[str, int, Function, list[Any]]] = [
    ("normal", 0, lambda y, m, s: -(((y - m) / s) ** 2) / 2 - log(s) - log(2 * pi) / 2, SHIFTED),
    ("std_normal", 0, lambda y: -(y**2) / 2 - log(2 * pi) / 2, SHIFTED[:1]),
    (
        "lognormal",
        0,
        lambda y, m, s: -(((log(y) - m) / s) ** 2) / 2 - log(s * y) - log(2 * pi) / 2,
        [(1e-100, 3, 1e100), *SHIFTED[1:]],
    ),
    ("student_t", 0, student, [SHIFTED[0], HUGE, (0.5,), (2,)]),
    ("cauchy", 0, lambda y, m, s: student(y, mpf(1), m, s), SHIFTED),
    ("double_exponential", 0, lambda y, m, s: -abs(y - m) / s - log(2 * s), SHIFTED),
    ("logistic", 0, lambda y, m, s: log(logistic((y - m) / s) * logistic((m - y) / s) / s), SHIFTED),
    ("gumbel", 0, lambda y, m, s: (m - y) / s - exp((m - y) / s) - log(s), NEAR),
    ("exponential", 0, lambda y, r: log(r) - r * y, [(1e-100, 2, 1e9), (1e-100, 1e9)]),
    ("gamma", 0, gamma, [(1e-100, 2, 1e4), SHAPES, (1e-9, 1)]),
    ("chi_square", 0, lambda y, nu: gamma(y, nu / 2, mpf(0.5)), [(1e-100, 1e4), SHAPES]),
    ("inv_gamma", 0, lambda y, a, b: gamma(1 / y, a, b) - 2 * log(y), [(1e-4, 1e100), SHAPES, (1e-9, 1)]),
    (
        "weibull",
        0,
        lambda y, k, s: log(k / s) + (k - 1) * log(y / s) - (y / s) ** k,
        [(1e-100, 2, 1e4), (1e-8, 1, 30), (3,)],
    ),
    ("pareto", 0, lambda y, m, a: log(a / y) + a * log(m / y), [(2.001, 1e100), (1e-9, 2), (1e-8, 1e3)]),
    (
        "beta",
        0,
        lambda y, a, b: (a - 1) * log(y) + (b - 1) * log1p(-y) - log(beta(a, b)),
        [(1e-100, 1e-16, 0.3, 1 - 1e-13), (1e-8, 1, 2), (1e-8, 2, 1e16)],
    ),
    ("uniform", 0, lambda _, a, b: -log(b - a), [(0.5,), (-1e100, 0.49), (0.51, 1e100)]),
    ("bernoulli", 1, lambda y, p: coins(y, 1, p, 1 - p), [(0, 1), CHANCES]),
    ("bernoulli_logit", 1, lambda y, x: coins(y, 1, logistic(x), logistic(-x)), [(0, 1), LOGITS]),
    ("binomial", 2, lambda y, n, p: coins(y, n, p, 1 - p), [(0, 3), (3, 1e4, 1e15), (1e-15, *CHANCES)]),
    ("binomial_logit", 2, lambda y, n, x: coins(y, n, logistic(x), logistic(-x)), [(0, 3), (3, 1e15), LOGITS]),
    (
        "beta_binomial",
        2,
        lambda y, n, a, b: log(binomial(n, y) * beta(y + a, n - y + b) / beta(a, b)),
        [(0, 3), (3, 50), (1e-6, 2, 1e16), (1e-6, 3e16)],
    ),
    ("poisson", 1, lambda y, m: y * log(m) - m - loggamma(y + 1), [(0, 3, 1e4), (1e-200, 2, 1e4, 1e15)]),
    ("poisson_log", 1, lambda y, x: y * x - exp(x) - loggamma(y + 1), [(0, 3, 1e4), (-800, *LOGITS)]),
    ("neg_binomial_2", 1, negative_binomial, [(0, 3, 1e4), (1e-100, 2, 1e9), HUGE]),
    (
        "neg_binomial_2_log",
        1,
        lambda y, x, phi: negative_binomial(y, exp(x), phi),
        [(0, 3), (-800, 0.3, 800), HUGE],
    ),
]

GAMMAS = [(1e-30, 0.5, 30, 190), (1e-3, 1, 30.5)]

# These have P(Y ≤ y) in the place of the log density.
TAILS: list[tuple[str, int, Function, list[Any]]] = [
    ("normal", 0, lambda y, m, s: ncdf((y - m) / s), [(-1e5, -70, -3, 0.4999, 0.5, 2, 40), (0.5,), (2,)]),
    ("std_normal", 0, ncdf, [(-9, 0, 9)]),
    ("lognormal", 0, lambda y, m, s: ncdf((log(y) - m) / s), [(1e-9, 3, 1e9), (0.5,), (2,)]),
    ("student_t", 0, lambda y, nu, m, s: student_cdf((y - m) / s, nu), [NEAR[0], (0.1, 3, 200), (0.5,), (2,)]),
    ("student_t", 0, lambda y, nu, m, s: student_cdf((y - m) / s, nu), [(-3, 9), (1e6, 1e16), (0.5,), (2,)]),
    ("cauchy", 0, lambda y, m, s: student_cdf((y - m) / s, mpf(1)), SHIFTED),
    ("double_exponential", 0, lambda y, m, s: exp((y - m) / s) / 2 if y < m else 1 - exp((m - y) / s) / 2, NEAR),
    ("logistic", 0, lambda y, m, s: logistic((y - m) / s), NEAR),
    ("gumbel", 0, lambda y, m, s: exp(-exp((m - y) / s)), [(-9, 2, 200), (0.5,), (2,)]),
    ("exponential", 0, lambda y, r: -expm1(-r * y), [(1e-100, 0.1, 2, 60), (3,)]),
    ("gamma", 0, lambda y, a, r: lower_gamma(a, r * y), [*GAMMAS, (1,)]),
    ("gamma", 0, lambda y, a, r: lower_gamma(a, r * y), [(4900, 5100), (1e4,), (2,)]),
    ("chi_square", 0, lambda y, nu: lower_gamma(nu / 2, y / 2), [(1e-9, 50), (3,)]),
    ("inv_gamma", 0, lambda y, a, b: upper_gamma(a, b / y), [(0.02, 2, 1e9), (3,), (2,)]),
    ("weibull", 0, lambda y, k, s: -expm1(-((y / s) ** k)), [(1e-100, 2, 15), (1e-3, 3), (3,)]),
    ("pareto", 0, lambda y, m, a: 1 - (m / y) ** a, [(2.000001, 1e30), (2,), (1e-8, 3)]),
    ("beta", 0, lambda y, a, b: lower_beta(a, b, y), [(1e-30, 0.3, 1 - 1e-4), (1e-3, 2, 40), (0.5, 20)]),
    ("uniform", 0, lambda y, a, b: (y - a) / (b - a), [(0.5,), (-1e9, 0.49), (0.51, 1e9)]),
    ("bernoulli", 1, lambda _, p: 1 - p, [(0,), (1e-100, 0.3)]),
    ("binomial", 2, lambda y, n, p: lower_beta(n - y, y + 1, 1 - p), [(0, 3), (4, 300), (1e-15, 0.3, 0.99)]),
    ("poisson", 1, lambda y, m: upper_gamma(y + 1, m), [(0, 3, 20), (1e-4, 2, 900)]),
    (
        "neg_binomial_2",
        1,
        lambda y, m, phi: sum(exp(negative_binomial(k, m, phi)) for k in range(int(y) + 1)),
        [(0, 9), (1e-3, 40), (1e-3, 2, 1e6, 1e16)],
    ),
]


def lines(name: str, kind: str, counts: int, f: Function, values: list[Any]) -> Iterator[str]:
    """Yield the arguments, the value and the slope by each argument that is no count."""
    for point in product(*values):
        x, results = [mpf(v) for v in point], []
        results.append(f(*x))
        for k in range(counts, len(x)):
            step = (abs(x[k]) or 1) * mpf(10) ** -40
            up, down = (f(*x[:k], x[k] + side * step, *x[k + 1 :]) for side in (1, -1))
            results.append((up - down) / (2 * step))
        yield " ".join([name, kind, *map(repr, point), "=", *(f"{float(r):.15g}" for r in results)])


def logs(cdf: Function) -> tuple[Function, Function]:
    """Return the logs of both tails."""
    return (lambda *x: log(cdf(*x))), (lambda *x: log1p(-cdf(*x)))


def main() -> None:
    """Print every case."""
    for name, counts, density, values in DENSITIES:
        print(*lines(name, "density", counts, density, values), sep="\n")
    for name, counts, cdf, values in TAILS:
        for kind, tail in zip(("lower", "upper"), logs(cdf), strict=True):
            print(*lines(name, kind, counts, tail, values), sep="\n")


if __name__ == "__main__":
    main()
