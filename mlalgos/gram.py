"""The Gram matrix K of a training set, in as little memory as will do."""

from collections.abc import Callable
from itertools import combinations_with_replacement
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Matrix, Rows, Vector

type Kernel = Callable[[NDArray[Any], NDArray[Any]], Matrix]

CHUNK = 100_000  # kernel values at a time, which fit in the processor's cache
TEXTS = 1000  # texts at a time: many, since each call indexes the landmarks' texts anew


class Gram:
    """Computes each part of K when it is asked for."""

    def __init__(self, kernel: Kernel, X: NDArray[Any]) -> None:
        self.kernel, self.X = kernel, X

    def among(self, rows: Rows) -> Matrix:
        """Kᵢⱼ for every i and j in `rows`, which are in order."""
        return every_pair(self.kernel, self.X[rows])

    def combine(self, rows: Rows, weights: Vector, columns: Rows | slice) -> Vector:
        """The sum of some rows of K, each times its weight, in these columns."""
        return weighted_similarities(self.kernel, self.X[columns], self.X[rows], weights)


class WholeGram(Gram):
    """Keeps all of K."""

    def __init__(self, kernel: Kernel, X: NDArray[Any]) -> None:
        self.K = every_pair(kernel, X)

    def among(self, rows: Rows) -> Matrix:
        return self.K if len(rows) == len(self.K) else self.K.take(rows[:, None] * len(self.K) + rows)

    def combine(self, rows: Rows, weights: Vector, columns: Rows | slice) -> Vector:
        return (weights @ self.K[rows])[columns]


def every_pair(kernel: Kernel, X: NDArray[Any]) -> Matrix:
    """K is symmetric, so each square tile of it is computed once and used twice."""
    side = TEXTS if X.dtype == object else isqrt(CHUNK)
    if len(X) <= side:
        return kernel(X, X)
    K = np.empty((len(X), len(X)))
    for rows, columns in combinations_with_replacement([slice(i, i + side) for i in range(0, len(X), side)], 2):
        K[rows, columns] = tile = kernel(X[rows], X[columns])
        if rows != columns:
            K[columns, rows] = tile.T
    return K


def weighted_similarities(kernel: Kernel, X: NDArray[Any], L: NDArray[Any], weights: Matrix) -> Matrix:
    """Σⱼ weightⱼ k(x, lⱼ) for every x, a few at a time."""
    if not len(L):
        return np.zeros((len(X), *weights.shape[1:]))
    size = TEXTS if X.dtype == object else max(CHUNK // len(L), 128)
    return np.concatenate([kernel(X[i : i + size], L) @ weights for i in range(0, len(X), size)])
