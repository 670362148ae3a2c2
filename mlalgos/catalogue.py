"""What a collaborative filter has learnt about its items, which is all that it takes to serve someone new."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mlalgos.arrays import InputError, Matrix, Rows, Vector, as_floats, require_choice, require_number
from mlalgos.factorisation import bias, grown, inputs, ridge


class Suggestion(NamedTuple):
    item: Any
    rating: float  # predicted, and kept within the scale
    match: float  # the cosine of the angle between the item's features and the taste, or the other item's
    ratings: int  # how many the item has


def cosines(X: Matrix, direction: Vector) -> Vector:
    """xᵀv / (‖x‖ ‖v‖) for each row x: 1 if they point the same way, and 0 if either has no length."""
    lengths = np.sqrt(np.vecdot(X, X) * (direction @ direction))
    return X @ direction / np.where(lengths > 0, lengths, 1)


@dataclass(frozen=True)
class Catalogue:
    """Each array has a row for each item, and then one for any item that nobody has rated."""

    index: Mapping[Hashable, int]
    X: Matrix
    mu: Vector  # what was taken off each item's ratings before learning
    counts: Rows
    k: int
    lam: float
    growth: float
    scale: tuple[float, float]

    @cached_property
    def items(self) -> list[Hashable]:
        """The id of each row."""
        return list(self.index)

    def rows(self, items: Iterable[Hashable]) -> Rows:
        """Where these items are in the arrays."""
        return np.array([self.index.get(item, -1) for item in items], np.intp)

    def fold_in(self, ratings: Mapping[Any, float]) -> Vector:
        """A new user's θ: one small regression on the features of what they rated. X stays as it is."""
        if not ratings:
            return np.zeros(self.X.shape[1])
        i, y = self.rows(ratings), as_floats(list(ratings.values()), "ratings")
        A, left = inputs(self.X[i], self.k), y - self.mu[i] - bias(self.X[i], self.k)
        return ridge(A[None], left[None], np.array([grown(self.lam, self.growth, len(y))]))[0]

    def predicted(self, theta: Vector) -> Vector:
        """μᵢ + θᵀx⁽ⁱ⁾ and any biases, for every item. It can stray beyond the scale."""
        k = self.k
        return self.mu + self.X[:, :k] @ theta[:k] + bias(self.X, k) + bias(theta, k)

    def terms(self, item: Hashable, theta: Vector) -> list[float]:
        """What one item's prediction adds up: μᵢ, the item's bias, the user's bias, and θᵀx⁽ⁱ⁾."""
        i, k = self.index.get(item, -1), self.k
        return [float(term) for term in (self.mu[i], bias(self.X[i], k), bias(theta, k), self.X[i, :k] @ theta[:k])]

    def recommend(self, theta: Vector, rated: Iterable[Hashable], n: int, by: str, enough: int) -> list[Suggestion]:
        """The n best items not yet rated, by predicted "rating" or by "match". With no taste yet, by rating."""
        require_choice("by", by, ("rating", "match"))
        rating, match = self.predicted(theta), cosines(self.X[:, : self.k], theta[: self.k])
        return self.top(match if by == "match" and match.any() else rating, rating, match, rated, n, enough)

    def related(self, item: Hashable, n: int, enough: int) -> list[Suggestion]:
        """The n items whose features point most nearly the same way as this one's. The ratings are a stranger's."""
        if item not in self.index:
            raise InputError(f"Nobody has rated {item!r}, so nothing is known about it.")
        match = cosines(self.X[:, : self.k], self.X[self.index[item], : self.k])
        return self.top(match, self.mu + bias(self.X, self.k), match, [item], n, enough)

    def top(
        self, score: Vector, rating: Vector, match: Vector, without: Iterable[Hashable], n: int, enough: int
    ) -> list[Suggestion]:
        """Highest score first. But items without enough ratings follow the rest, and those with one come last."""
        require_number("n", n, least=0, whole=True)
        require_number("enough", enough, least=1, whole=True)
        counts = self.counts.copy()
        counts[self.rows(without)] = 0
        best: list[int] = []
        for least, most in ((enough, np.inf), (2, enough), (1, min(2, enough))):
            if len(best) < n:
                rows = np.flatnonzero((least <= counts) & (counts < most))
                best += rows[np.argsort(-score[rows], kind="stable")][: n - len(best)].tolist()
        stars = np.clip(rating[best], *self.scale).tolist()
        return list(map(Suggestion, [self.items[i] for i in best], stars, match[best].tolist(), counts[best].tolist()))
