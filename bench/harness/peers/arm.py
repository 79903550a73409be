"""The default Bayesian network of package sfpl/neural, 2–16–2, in JAX."""

import json
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from harness.peers import nuts
from harness.peers.targets import Target
from harness.runs import Array, Run

UNITS = 16


def split(w: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
    """Return the hidden weights with their biases in the last row, the output weights and the output biases."""
    return w[: 3 * UNITS].reshape(3, UNITS), w[3 * UNITS : -2].reshape(2, UNITS), w[-2:]


def network(w: jax.Array, x: Array) -> jax.Array:
    """Return the outputs for some inputs, both with one case in each column."""
    hidden, output, bias = split(w)
    sums = hidden[0, :, None] * x[0] + hidden[1, :, None] * x[1] + hidden[2, :, None]
    # XLA has vector code for exp in double precision, and this form is quicker than its tanh.
    return output @ (2 * jax.nn.sigmoid(2 * sums) - 1) + bias[:, None]


def group_cost(values: jax.Array, scale: float, freedom: int) -> jax.Array:
    """Return minus the log density of normal values whose shared variance is integrated out."""
    return (values.size + freedom) / 2 * jnp.log(freedom + jnp.sum(values**2) / scale**2)


def run(data: str, **settings: Any) -> list[Run]:
    """Sample the weights with NUTS, and find the test error of the mean prediction."""
    table = {name: np.array(rows).T for name, rows in json.loads(Path(data).read_text()).items()}
    inputs, outputs = table["inputs"], table["outputs"]

    def standard(values: Array, like: Array) -> Array:
        return np.asarray((values - like.mean(axis=1, keepdims=True)) / like.std(axis=1, keepdims=True))

    x, y = standard(inputs, inputs), standard(outputs, outputs)

    def log_density(w: jax.Array) -> jax.Array:
        hidden, output, bias = split(w)
        groups = ((hidden[0], 0.5**0.5), (hidden[1], 0.5**0.5), (hidden[2], 1), (output, UNITS**-0.5), (bias, 1))
        prior = sum(group_cost(weights, scale, 3) for weights, scale in groups)
        return -prior - sum(group_cost(misses, 0.01, 1) for misses in network(w, x) - y)

    start = np.random.default_rng(0).normal(scale=0.3, size=5 * UNITS + 2)
    runs = nuts.sample(Target(log_density, lambda w: w, start), laplace=False, dense=False, **settings)
    test_x, test_y = standard(table["testInputs"], inputs), standard(table["testOutputs"], outputs)
    for result in runs:
        mean = jax.vmap(lambda w: network(w, test_x))(result.draws[0]).mean(axis=0)
        result.extra["error"] = float(np.sqrt(np.mean(((mean - test_y) * outputs.std(axis=1, keepdims=True)) ** 2)))
    return runs
