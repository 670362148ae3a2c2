"""What a support vector machine minimises. Here y is +1 or −1, and z = θᵀx is an example's score."""

from typing import Any, NamedTuple

import numpy as np

from mlalgos.arrays import Matrix, Vector


class Solution(NamedTuple):
    """Where a solver stands. The lowest possible J lies between `bound` and `cost`."""

    theta: Vector  # θ₀, then a weight for each feature, or for each example as a landmark
    alpha: Vector  # how hard each example pushes on the boundary, from 0 to C
    cost: float  # J
    bound: float  # the dual objective, Σ α − ½ ‖θ‖²
    error: float  # how far from optimal, to compare with the tolerance


def hinge(yz: Vector) -> Vector:
    """max(0, 1 − yz): the course's cost₁(z) when y = +1, and its cost₀(z) when y = −1."""
    return np.maximum(0, 1 - yz)


def log_cost(yz: Vector) -> Vector:
    """log(1 + exp(−yz)): what logistic regression charges for the same score."""
    return np.logaddexp(0, -yz)


def cost(yz: Matrix, theta_squared: Vector | float, C: Vector | float) -> Any:
    """J = C Σ max(0, 1 − yz) + ½ ‖θ‖², where ‖θ‖² leaves out θ₀. Several machines have a row of yz each."""
    return C * hinge(yz).sum(axis=-1) + theta_squared / 2


def margin(theta: Vector) -> float:
    """1 / ‖θ‖: the distance from the boundary z = 0 to the lines z = ±1."""
    length = float(np.linalg.norm(theta[1:]))
    return 1 / length if length else np.inf
