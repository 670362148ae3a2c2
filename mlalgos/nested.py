"""Gradient descent for several nested models at once, such as polynomials of every degree."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlalgos.arrays import Matrix, Vector
from mlalgos.linear import cost, largest_stable_rate


class Descents(NamedTuple):
    """Where each model ended, a row each. θⱼ is 0 for a feature that the model does not have."""

    theta: Matrix
    cost: Vector
    alpha: Vector


def descend_together(X: Matrix, y: Vector, widths: Sequence[int], n_steps: int) -> Descents:
    """Model k has the first widths[k] columns of X. Each starts at θ = 0, with half its largest stable α."""
    m, n = X.shape
    alpha = np.array([largest_stable_rate(X[:, :width]) / 2 for width in widths])
    rates = alpha[:, None] * np.greater.outer(widths, range(n))  # 0 for the features that a model lacks
    H, b = X.T @ X / m, X.T @ y / m  # ∇J = 1/m Xᵀ(Xθ − y) = Hθ − b
    theta = np.zeros_like(rates)
    for _ in range(n_steps):
        theta = theta - rates * (theta.dot(H) - b)
    return Descents(theta, np.array([cost(row, X, y) for row in theta]), alpha)
