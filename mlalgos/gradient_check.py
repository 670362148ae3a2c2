"""Gradient checking: slopes measured from J alone, to hold against those that a formula gives."""

from collections.abc import Callable, Iterator

import numpy as np

from mlalgos.arrays import Vector

type Cost = Callable[[Vector], float]


def nudges(n: int, epsilon: float) -> Iterator[Vector]:
    """For each j in turn, the vector with ε in place j and 0 elsewhere."""
    return (epsilon * (np.arange(n) == j) for j in range(n))


def two_sided(J: Cost, theta: Vector, epsilon: float = 1e-4) -> Vector:
    """∂J/∂θⱼ ≈ (J(θⱼ + ε) − J(θⱼ − ε)) / 2ε. The error shrinks as ε², until round-off takes over."""
    return np.array([(J(theta + e) - J(theta - e)) / (2 * epsilon) for e in nudges(len(theta), epsilon)])


def one_sided(J: Cost, theta: Vector, epsilon: float = 1e-4) -> Vector:
    """∂J/∂θⱼ ≈ (J(θⱼ + ε) − J(θ)) / ε. The error shrinks only as ε."""
    here = J(theta)
    return np.array([(J(theta + e) - here) / epsilon for e in nudges(len(theta), epsilon)])


def relative_difference(measured: Vector, claimed: Vector) -> float:
    """‖a − b‖ / (‖a‖ + ‖b‖): about 1e-9 or less for a right gradient, and never more than 1."""
    size = np.linalg.norm(measured) + np.linalg.norm(claimed)
    return float(np.linalg.norm(measured - claimed) / size) if size else 0.0
