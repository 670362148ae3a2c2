"""Comparing optimisers fairly: by evaluations of J, line searches included, and against descent's best α."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Matrix, Vector
from mlalgos.optimizers import Counted, Loop, Map
from mlalgos.steps import BLOW_UP, Objective

GLANCE = 20  # the search for α needs J only to see who has finished, so it looks every so many steps


@dataclass(frozen=True)
class Lap:
    """One optimiser's steps, a row each, and how many evaluations it had used by each of them."""

    theta: Matrix
    cost: Vector
    evaluations: NDArray[np.int_]
    finished: bool

    def rows_after(self, evaluations: NDArray[np.int_]) -> NDArray[np.int_]:
        """The step at which it stood after each of these counts. During a line search it has not moved."""
        return np.searchsorted(self.evaluations, evaluations, side="right") - 1


def lap(loop: Loop, objective: Objective, start: Vector, goal: float, budget: int) -> Lap:
    """Follow a loop until J is down to the goal, it blows up, or its budget of evaluations is spent."""
    counted, steps, spent = Counted(objective), [], []
    for step in loop(counted, start):
        if counted.evaluations > budget:
            break
        steps.append(step)
        spent.append(counted.evaluations)
        if not goal < step.cost < BLOW_UP * steps[0].cost:
            break
    theta, cost, _ = (np.array(column) for column in zip(*steps, strict=True))
    return Lap(theta, cost, np.array(spent), bool(cost[-1] <= goal))


def rates_to_try(curvature: Matrix) -> list[float]:
    """Rates around 2 / (sharpest + gentlest curvature at the minimum), which is the best α close to it."""
    gentlest, sharpest = np.linalg.eigvalsh(curvature)[[0, -1]]
    shares = (0.3, 0.4, 0.5, 0.6, 0.75, 0.9, 0.95, 1, 1.3)
    return [float(f"{share * 2 / (sharpest + gentlest):.3g}") for share in shares]


def best_rate(
    costs: Callable[[Matrix], Vector], gradient: Map, start: Vector, rates: Sequence[float], goal: float, budget: int
) -> float:
    """Descend at every α at once, a row of θ each. The best reaches the goal first or, failing that, gets lowest."""
    alpha, walk = np.array(rates)[:, None], [np.tile(start, (len(rates), 1))]
    with np.errstate(over="ignore", invalid="ignore"):
        for t in range(1, budget):
            walk.append(walk[-1] - alpha * gradient(walk[-1]))
            if t % GLANCE == 0 and (costs(walk[-1]) <= goal).any():
                break
        for theta in walk[-GLANCE:]:
            if ((J := costs(theta)) <= goal).any():
                break
    return rates[int(np.nanargmin(J))]


def along_the_valley(costs: Callable[[Matrix], Vector], best: Vector, H: Matrix, side: Vector) -> tuple[Matrix, Vector]:
    """The axes of the curvature H as columns, and J − J(best) on a grid of side × side along them, row by row."""
    axes = np.linalg.eigh(H)[1]
    rows = [costs(best + np.column_stack([side, np.full(len(side), up)]) @ axes.T) for up in side]
    return axes, np.maximum(np.concatenate(rows) - costs(best), 0)
