"""What one more example with y = 1 does to a classifier of one feature, as it moves ever further out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Matrix, Vector
from mlalgos.features import with_ones
from mlalgos.logistic_paths import refit


class Rule(NamedTuple):
    """A classifier, with a row for each place of the extra example."""

    theta: Matrix
    boundary: Vector  # infinite if θ₁ = 0
    wrong: NDArray[np.bool_]  # which of the other examples it gets wrong


def line_rule(x: Vector, y: Vector, places: Vector) -> Rule:
    """The least-squares line, read as y = 1 wherever it is at least 0.5."""
    theta = [np.linalg.lstsq(with_ones(np.append(x, place)), np.append(y, 1))[0] for place in places]
    return cut_at(0.5, np.array(theta), x, y)


def logistic_rule(x: Vector, y: Vector, places: Vector, lam: float) -> Rule:
    """Logistic regression, read as y = 1 wherever θᵀx is at least 0."""
    theta: list[Vector] = [np.zeros(2)]
    for place in places:
        theta.append(refit(theta[-1], with_ones(np.append(x, place)), np.append(y, 1), lam))
    return cut_at(0, np.array(theta[1:]), x, y)


def cut_at(level: float, theta: Matrix, x: Vector, y: Vector) -> Rule:
    """The rule that says y = 1 wherever θ₀ + θ₁x reaches a level."""
    intercept, slope = theta.T
    boundary = np.divide(level - intercept, slope, out=np.full(len(theta), np.inf), where=np.abs(slope) > 1e-12)
    return Rule(theta, boundary, (theta @ with_ones(x).T >= level) != y)
