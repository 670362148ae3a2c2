"""The formulas of collaborative filtering.

X has a row x⁽ⁱ⁾ for each item, and Θ a row θ⁽ʲ⁾ for each user. Their first k columns are features. With biases,
each has one more. Only the ratings that exist are stored, so nothing here has a cell for every user and item.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mlalgos.arrays import Matrix, Rows, Vector
from mlalgos.steps import Step

BATCH = 4096  # ratings handled at once, which keeps the work within the processor's cache
TINY = 1e-10  # in place of λ = 0, where a user can have more features than ratings


@dataclass(frozen=True)
class Problem:
    """User j gave item i the rating y, less any mean. Each item and user has a λ of its own."""

    i: Rows
    j: Rows
    y: Vector
    k: int
    item_lam: Vector
    user_lam: Vector

    def unrolled(self, parameters: Vector) -> tuple[Matrix, Matrix]:
        """X and Θ, from one long vector."""
        both = parameters.reshape(len(self.item_lam) + len(self.user_lam), -1)
        return both[: len(self.item_lam)], both[len(self.item_lam) :]

    @cached_property
    def turns(self) -> tuple["Turn", "Turn"]:
        """The ratings by user, and by item."""
        return Turn(self.j, self.i, self.y, self.user_lam, self.k), Turn(self.i, self.j, self.y, self.item_lam, self.k)


def item_means(i: Rows, y: Vector, items: int) -> Vector:
    """μᵢ, the mean of the ratings that item i has. If it has none, the mean of them all."""
    counts = np.bincount(i, minlength=items)
    return np.where(counts > 0, np.bincount(i, y, items) / np.maximum(counts, 1), y.mean())


def grown(lam: float, growth: float, ratings: Any) -> Any:
    """λ(1 + growth × c): the λ of a user or an item with c ratings."""
    return lam * (1 + growth * ratings)


def bias(rows: Matrix, k: int) -> Vector:
    """The column after the features, or 0 if there is none."""
    return rows[..., k] if rows.shape[-1] > k else np.zeros(rows.shape[:-1])


def inputs(rows: Matrix, k: int) -> Matrix:
    """What the other side's parameters multiply: the features, and a 1 for its bias."""
    A = rows.copy()
    A[:, k:] = 1
    return A


def predictions(X: Matrix, Theta: Matrix, i: Rows, j: Rows, k: int) -> Vector:
    """(θ⁽ʲ⁾)ᵀx⁽ⁱ⁾ for each pair of an item i and a user j, plus any biases."""
    A, h = inputs(X, k), bias(X, k)[i]
    for first in range(0, len(h), BATCH):
        some = slice(first, first + BATCH)
        h[some] += np.einsum("rk,rk->r", A.take(i[some], axis=0), Theta.take(j[some], axis=0))
    return h


def cost(X: Matrix, Theta: Matrix, p: Problem) -> float:
    """J = ½ Σ ((θ⁽ʲ⁾)ᵀx⁽ⁱ⁾ − y⁽ⁱʲ⁾)² over the ratings + λ/2 Σ ‖x⁽ⁱ⁾‖² + λ/2 Σ ‖θ⁽ʲ⁾‖²"""
    error = predictions(X, Theta, p.i, p.j, p.k) - p.y
    return float(error @ error + p.item_lam @ np.vecdot(X, X) + p.user_lam @ np.vecdot(Theta, Theta)) / 2


def weighted_sums(weights: Vector, own: Rows, other: Rows, others: Matrix, n: int) -> Matrix:
    """For each of n users, Σ weight × x over the items that they rated. Or the same for items, over their users."""
    return np.column_stack([np.bincount(own, weights * column[other], n) for column in others.T])


def gradient(X: Matrix, Theta: Matrix, p: Problem) -> Vector:
    """∂J/∂x⁽ⁱ⁾ = Σⱼ error × θ⁽ʲ⁾ + λx⁽ⁱ⁾, and then ∂J/∂θ⁽ʲ⁾ = Σᵢ error × x⁽ⁱ⁾ + λθ⁽ʲ⁾, as one long vector."""
    error = predictions(X, Theta, p.i, p.j, p.k) - p.y
    for_X = weighted_sums(error, p.i, p.j, inputs(Theta, p.k), len(X))
    for_Theta = weighted_sums(error, p.j, p.i, inputs(X, p.k), len(Theta))
    return np.append(for_X + p.item_lam[:, None] * X, for_Theta + p.user_lam[:, None] * Theta)


def main_patterns(Theta: Matrix, p: Problem, rounds: int = 2) -> tuple[Matrix, Matrix]:
    """A start near the leading singular vectors of the table with 0 in its gaps, by power iteration from any Θ."""
    users, items = p.turns
    for _ in range(rounds):
        Theta = np.linalg.qr(users.times(items.times(Theta)))[0]
    return items.times(Theta), Theta


def starting_point(p: Problem, biases: bool, informed: bool, seed: int) -> Vector:
    """Random features that predict about the mean, or the main patterns. From zeros, every slope would be 0."""
    start = np.zeros((len(p.item_lam) + len(p.user_lam), p.k + biases))
    if p.k:
        middle, size = np.sqrt(np.array([max(p.y.mean(), 0), p.y.std() / 4]) / p.k)
        start[:, : p.k] = np.random.default_rng(seed).normal(middle, size, (len(start), p.k))
        if informed:
            X, Theta = p.unrolled(start)
            for side, patterns in zip((X, Theta), main_patterns(Theta[:, : p.k], p), strict=True):
                side[:, : patterns.shape[1]] = patterns * np.hypot(middle, size) / (np.sqrt(np.mean(patterns**2)) or 1)
    return start.ravel()


def rmse(y: Vector, predicted: Vector) -> float:
    """√(1/m Σ (h − y)²): the size of a typical miss, in stars."""
    return float(np.sqrt(np.mean((predicted - y) ** 2)))


def ridge(A: Matrix, y: Matrix, lam: Vector) -> Matrix:
    """θ = (AᵀA + λI)⁻¹Aᵀy, for a stack of regressions. With few ratings, Aᵀ(AAᵀ + λI)⁻¹y is the same, and quicker."""
    few = A.shape[1] < A.shape[2]
    square = A @ A.mT if few else A.mT @ A
    diagonal = np.einsum("rkk->rk", square)
    diagonal += np.maximum(lam, TINY * (diagonal.sum(axis=1) + TINY))[:, None]
    if few:
        return (A.mT @ np.linalg.solve(square, y[..., None]))[..., 0]
    return np.linalg.solve(square, A.mT @ y[..., None])[..., 0]


class Turn:
    """One side's turn: a regression for each user on the items that they rated, or the other way round.

    Those with about as many ratings are solved as one stack. Short lists are padded with −1, a row of zeros.
    """

    def __init__(self, own: Rows, other: Rows, y: Vector, lam: Vector, k: int) -> None:
        self.lam, self.k = lam, k
        counts = np.bincount(own, minlength=len(lam))
        order = np.argsort(own.astype(np.min_scalar_type(len(lam))), kind="stable")  # short integers sort sooner
        other, y, firsts = np.append(other[order], -1), np.append(y[order], 0), np.cumsum(counts) - counts
        sizes = np.ceil(np.log(np.maximum(counts, 1)) / np.log(1.3))
        sizes *= len(lam) * counts.max() > BATCH  # a small table is one stack
        self.stacks = []
        for size in set(sizes.tolist()):
            alike = np.flatnonzero(sizes == size)
            place = np.arange(counts[alike].max(initial=1))
            most = max(BATCH // len(place), 1)
            for rows in (alike[first : first + most] for first in range(0, len(alike), most)):
                ratings = np.where(place < counts[rows, None], firsts[rows, None] + place, -1)
                self.stacks.append((rows, other[ratings], y[ratings]))

    def times(self, fixed: Matrix) -> Matrix:
        """The table of ratings, with 0 in its gaps, times a matrix with a row for each of the other side."""
        product = np.empty((len(self.lam), fixed.shape[1]))
        for rows, others, y in self.stacks:
            product[rows] = (y[:, None] @ fixed.take(others, axis=0))[:, 0]
        return product

    def best(self, fixed: Matrix) -> Matrix:
        """This side's parameters with the lowest J, while the other side's stay fixed."""
        A, biases = np.zeros((len(fixed) + 1, fixed.shape[1])), np.zeros(len(fixed) + 1)
        A[:-1], biases[:-1] = inputs(fixed, self.k), bias(fixed, self.k)
        found = np.empty((len(self.lam), fixed.shape[1]))
        for rows, others, y in self.stacks:
            found[rows] = ridge(A.take(others, axis=0), y - biases[others], self.lam[rows])
        return found


def by_turns(X: Matrix, Theta: Matrix, p: Problem) -> Iterator[Step]:
    """Given X, find the best Θ. Given Θ, find the best X. Neither turn can raise J, and neither needs ∇J."""
    users, items = p.turns
    while True:
        yield Step(np.concatenate([X, Theta]).ravel(), cost(X, Theta, p), gradient=np.empty(0))
        Theta = users.best(X)
        yield Step(np.concatenate([X, Theta]).ravel(), cost(X, Theta, p), gradient=np.empty(0))
        X = items.best(Theta)
