"""Batch, mini-batch and stochastic descent side by side, update by update."""

from dataclasses import dataclass
from itertools import islice
from math import ceil
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Matrix, Vector
from mlalgos.sgd import on_rows, squared_error
from mlalgos.steps import BLOW_UP
from mlalgos.stochastic import batch_edges, decaying, mini_batches, stochastic_descent


@dataclass(frozen=True)
class Walk:
    """One descent from θ = 0. Row t is how it stood after t updates."""

    theta: Matrix
    cost: Vector  # on the next batch, before learning from it
    seen: NDArray[np.int_]  # how many examples it had used
    alpha: float
    pace: float  # the median seconds of an update, which a busy moment does not move
    blew_up: bool

    @property
    def seconds(self) -> Vector:
        return self.pace * np.arange(len(self.theta))


def walk(X: Matrix, y: Vector, size: int, alpha: float, decay: float, passes: int, seed: int | None) -> Walk:
    """So many passes in batches of `size`, shuffled if there is a seed. `decay` is for each example seen."""
    m, updates = len(y), ceil(len(y) / size)
    batches = mini_batches(m, size, None if seed is None else np.random.default_rng(seed))
    rates = decaying(alpha, decay * m / updates)
    loop = stochastic_descent(on_rows(squared_error, X, y), np.zeros(X.shape[1]), batches, rates)
    steps, clock, limit = [], [perf_counter()], BLOW_UP * float(np.max(y**2))
    for step in islice(loop, passes * updates + 1):
        steps.append(step)
        clock.append(perf_counter())
        if step.cost > limit:
            break
    seen = np.cumsum(np.append(0, np.resize(np.diff(batch_edges(m, size)), len(steps) - 1)))
    theta, cost = np.array([step.theta for step in steps]), np.array([step.cost for step in steps])
    return Walk(theta, cost, seen, alpha, float(np.median(np.diff(clock))), bool(cost[-1] > limit))
