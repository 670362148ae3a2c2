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


def cost(yz: Matrix, theta_squared: Vector | float, C: Vector | float) -> Any:
    """J = C Σ max(0, 1 − yz) + ½ ‖θ‖², where ‖θ‖² leaves out θ₀. Several machines have a row of yz each."""
    return C * hinge(yz).sum(axis=-1) + theta_squared / 2


def margin(theta: Vector) -> float:
    """1 / ‖θ‖: the distance from the boundary z = 0 to the lines z = ±1."""
    length = float(np.linalg.norm(theta[1:]))
    return 1 / length if length else np.inf


def level_ends(thetas: Matrix, level: float, middle: Vector, reach: float) -> Matrix:
    """Two points of each line θᵀx = level, `reach` to either side of where it passes nearest to `middle`."""
    length = np.maximum(np.linalg.norm(thetas[:, 1:], axis=1), 1e-100)
    normal = thetas[:, 1:] / length[:, None]
    distance = np.clip((level - thetas[:, 0] - thetas[:, 1:] @ middle) / length, -reach, reach)
    nearest, along = middle + distance[:, None] * normal, reach * normal[:, ::-1] * [-1, 1]
    return np.stack([nearest - along, nearest + along], axis=1)


def intruder(X: Matrix, y: Vector, theta: Vector) -> Vector:
    """A place in the plane for an outlier with y = 1: at z = −0.8, and towards one end of the other class."""
    others, normal = X[y != 1], theta[1:]
    along = others @ [-normal[1], normal[0]]
    end = others[np.argmax(np.abs(along - along[np.argmax(others @ normal)]))]
    return end + (-0.8 - theta[0] - end @ normal) * normal / max(np.sum(normal**2), 0.1)
