"""Learning from a few examples at a time, and Adam, a kind of descent that suits it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice, pairwise
from math import ceil, sqrt

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Matrix, Vector
from mlalgos.features import with_ones
from mlalgos.steps import Objective, Step

type Rows = NDArray[np.intp] | slice
type ObjectiveOn = Callable[[Vector, Rows], tuple[float, Vector]]  # J and ∇J, on some of the examples
type Batch = tuple[Matrix, Matrix]  # some rows of the design matrix, and their y
type Link = Callable[[Matrix], Matrix]  # from z = θᵀx to h(x)

HANDFUL = 120_000  # numbers at a time, which then stay in the processor's cache


def batch_edges(m: int, size: int) -> list[int]:
    """Where to cut m examples into the fewest batches of at most `size`, all as nearly equal as can be.

    Every batch gets a whole step, so a last one of a few leftovers would jolt θ at the end of each pass.
    """
    batches = ceil(m / size)
    return (np.arange(batches + 1) * m // batches).tolist()


def mini_batches(m: int, size: int, rng: np.random.Generator | None) -> Iterator[Rows]:
    """Shuffle the m examples, deal them out in batches, and start again. With no `rng` they keep their order."""
    edges = batch_edges(m, size)
    while True:
        order = None if rng is None else rng.permutation(m)
        for first, end in pairwise(edges):
            yield slice(first, end) if order is None else order[first:end]


def deal(X: Matrix, y: Matrix, size: int, rng: np.random.Generator | None) -> Iterator[Batch]:
    """The examples of `mini_batches`, with x₀ = 1 put in front. They are fetched several batches at a time."""
    edges, several = batch_edges(len(X), size), max(HANDFUL // (size * X.shape[1]), 1)
    while True:
        order = None if rng is None else rng.permutation(len(X))
        for k in range(0, len(edges) - 1, several):
            cuts = edges[k : k + several + 1]
            rows = slice(cuts[0], cuts[-1]) if order is None else order[cuts[0] : cuts[-1]]
            design, targets = with_ones(X[rows]), y[..., rows]
            for first, end in pairwise(cut - cuts[0] for cut in cuts):
                yield design[first:end], targets[..., first:end]


def decaying(alpha: float, decay: float, first: int = 0) -> Iterator[float]:
    """α / (1 + decay × t) for update t. The course writes the same thing as c₁ / (t + c₂)."""
    return (alpha / (1 + decay * t) for t in count(first))


def stochastic_descent(
    g: Link, theta: Matrix, batches: Iterable[Batch], rates: Iterable[float], shrinkage: Vector | None = None
) -> Iterator[tuple[Matrix, Matrix]]:
    """θ := θ − α/b Σ (h(x) − y) x over each batch of b examples, where h(x) = g(θᵀx).

    Each new θ comes with the batch's z = θᵀx from before the update. `shrinkage` is λ/m for each θⱼ.
    """
    for (X, y), alpha in zip(batches, rates, strict=False):
        z = theta.dot(X.T)
        if shrinkage is not None:
            theta = theta * (1 - alpha * shrinkage)
        theta = theta - alpha / len(X) * (g(z) - y).dot(X)
        yield theta, z


def identity(z: Matrix) -> Matrix:
    """Linear regression's g, for h(x) = θᵀx."""
    return z


def squared_cost(z: Matrix, y: Matrix) -> Matrix:
    """½ (h(x) − y)²: what each example costs in linear regression."""
    return (z - y) ** 2 / 2


def averaged(costs: Vector, window: int) -> Vector:
    """The mean of each run of `window` costs: a check on progress that needs no pass through the data."""
    window = min(window, len(costs))
    return costs[: len(costs) // window * window].reshape(-1, window).mean(axis=1)


def in_batches(objective_on: ObjectiveOn, batches: Iterator[Rows]) -> Objective:
    """An objective that sees the next batch at each call. Gradient descent on it is mini-batch descent."""
    return lambda theta: objective_on(theta, next(batches))


def in_blocks(objective_on: ObjectiveOn, m: int, size: int) -> Objective:
    """The objective on all m examples, averaged over blocks of them so that little memory is needed at once."""

    def objective(theta: Vector) -> tuple[float, Vector]:
        J, gradient = 0.0, np.zeros_like(theta)
        for first in range(0, m, size):
            share = min(size, m - first) / m
            block_J, block_gradient = objective_on(theta, slice(first, first + size))
            J += share * block_J
            gradient += share * block_gradient
        return J, gradient

    return objective if m > size else lambda theta: objective_on(theta, slice(m))


def each_pass(loop: Iterator[Step], updates: int, objective: Objective) -> Iterator[Step]:
    """One step for each pass of so many updates, with J and ∇J measured on all the examples."""
    for step in islice(loop, 0, None, updates):
        yield Step(step.theta, *objective(step.theta))


def adam(objective: Objective, theta: Vector, alpha: float, beta1: float = 0.9, beta2: float = 0.999) -> Iterator[Step]:
    """θ := θ − α v / √s, where v and s are running means of ∇J and its square: each θⱼ has its own pace."""
    v, s = np.zeros_like(theta), np.zeros_like(theta)
    for t in count(1):
        J, gradient = objective(theta)
        yield Step(theta, J, gradient)
        v += (1 - beta1) * (gradient - v)
        s += (1 - beta2) * (gradient * gradient - s)
        rate = alpha * sqrt(1 - beta2**t) / (1 - beta1**t)  # both means start at 0, and so run low at first
        theta = theta - rate * v / (np.sqrt(s) + 1e-8)
