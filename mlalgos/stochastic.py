"""Learning from a few examples at a time, and Adam, a kind of descent that suits it. For any cost."""

from collections.abc import Callable, Iterator
from itertools import count, islice
from math import sqrt
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Vector
from mlalgos.steps import Objective, Step

Rows: TypeAlias = NDArray[np.intp] | slice
ObjectiveOn: TypeAlias = Callable[[Vector, Rows], tuple[float, Vector]]  # J and ∇J, on some of the examples


def mini_batches(m: int, size: int, rng: np.random.Generator) -> Iterator[Rows]:
    """Shuffle the m examples, deal them out `size` at a time, and start again."""
    while True:
        order = rng.permutation(m)
        for first in range(0, m, size):
            yield order[first : first + size]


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
