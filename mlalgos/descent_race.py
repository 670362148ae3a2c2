"""Batch, mini-batch and stochastic descent side by side, update by update."""

from dataclasses import dataclass
from itertools import islice
from math import ceil
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Matrix, Vector
from mlalgos.steps import BLOW_UP
from mlalgos.stochastic import Batch, deal, decaying, identity, squared_cost, stochastic_descent


@dataclass(frozen=True)
class Walk:
    """One descent from θ = 0. Row t is how it stood after t updates."""

    theta: Matrix
    cost: Vector  # of each example in turn, before learning from it
    first: Batch  # the very first example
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
    batches = list(islice(deal(X, y, size, None if seed is None else np.random.default_rng(seed)), passes * updates))
    thetas, scores, clock = [np.zeros(X.shape[1] + 1)], [], [perf_counter()]
    with np.errstate(over="ignore", invalid="ignore"):
        for theta, z in stochastic_descent(identity, thetas[0], batches, decaying(alpha, decay * m / updates)):
            thetas.append(theta)
            scores.append(z)
            clock.append(perf_counter())
        cost = squared_cost(np.concatenate(scores), np.concatenate([targets for _, targets in batches]))
    seen = np.cumsum([0, *map(len, scores)])
    (wild,) = np.nonzero(~(cost <= BLOW_UP * np.max(y**2)))
    end = int(np.searchsorted(seen, wild[0], side="right")) if len(wild) else len(seen)  # nothing later is of use
    first, pace = (batches[0][0][:1].copy(), batches[0][1][:1].copy()), float(np.median(np.diff(clock)))
    path = np.concatenate(thetas[:end]).reshape(end, -1)
    return Walk(path, cost[: seen[end - 1]], first, seen[:end], alpha, pace, bool(len(wild)))
