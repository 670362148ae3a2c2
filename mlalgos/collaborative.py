"""Collaborative filtering: the items' features and the users' tastes, both learnt from ratings alone."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.arrays import InputError, Matrix, Rows, Vector, as_targets, require_choice, require_number
from mlalgos.catalogue import Catalogue, Suggestion
from mlalgos.estimator import Model
from mlalgos.factorisation import (
    Problem,
    by_turns,
    cost,
    gradient,
    grown,
    item_means,
    predictions,
    starting_point,
)
from mlalgos.metrics import r_squared
from mlalgos.optimizers import gradient_descent, lbfgs
from mlalgos.steps import History, Step, record

REPLAYABLE = 5_000  # a model with more parameters remembers only its start and its end


def as_pairs(pairs: ArrayLike) -> NDArray[Any]:
    """A row (user, item) for each rating. Each id keeps its type."""
    numeric = getattr(getattr(pairs, "values", pairs), "dtype", np.dtype(object)).kind in "iu"
    array = np.asarray(pairs, dtype=None if numeric else object)
    if array.size == 0 or array.shape[-1:] != (2,) or array.ndim > 2:
        raise InputError(f"pairs needs one or more rows of (user, item), but its shape is {array.shape}.")
    return array.reshape(-1, 2)


def numbered(ids: NDArray[Any]) -> tuple[dict[Hashable, int], Rows]:
    """A number for each distinct id, and the ids as those numbers."""
    if ids.dtype != object:
        distinct, rows = np.unique(ids, return_inverse=True)
        return {name: row for row, name in enumerate(distinct.tolist())}, rows
    index: dict[Hashable, int] = {}
    try:
        rows = np.array([index.setdefault(name, len(index)) for name in ids])
        if any(name is None or name != name for name in index):
            raise TypeError("one is missing, or NaN")
    except TypeError as error:
        raise InputError(f"Each user and item needs a name or a number as its id: {error}.") from error
    return index, rows


def looked_up(ids: NDArray[Any], index: Mapping[Hashable, int]) -> Rows:
    """The numbers that `fit` gave these ids, and −1 for those that it never saw."""
    distinct, rows = numbered(ids)
    return np.array([index.get(name, -1) for name in distinct])[rows]


def has_levelled(tol: float) -> Callable[[Step], bool]:
    """A test, after each of the users' turns, that J fell by less than tol × J since their last."""
    costs: list[float] = []

    def settled(step: Step) -> bool:
        costs.append(step.cost)
        return len(costs) > 2 and len(costs) % 2 == 0 and costs[-3] - costs[-1] <= tol * costs[-1] + 1e-14 * costs[0]

    return settled


def record_ends(loop: Iterator[Step], n_steps: int, settled: Callable[[Step], bool]) -> History:
    """`record`, without ever holding more than the first step and the latest."""
    ends = [next(loop)] * 2

    def outlines() -> Iterator[Step]:
        for step in chain(ends[:1], loop):
            if np.isfinite(step.cost):
                ends[1] = step
            yield Step(np.zeros(1), step.cost, np.zeros(1))

    run = record(outlines(), n_steps, lambda _: settled(ends[1]))
    theta, J, slopes = (np.array(column) for column in zip(*ends, strict=True))
    return replace(run, steps=run.steps[[0, -1]], theta=theta, cost=J, gradient=slopes)


@dataclass(kw_only=True, eq=False)
class CollaborativeFilter(Model):
    """Learns k features for each item and each user, whose product predicts the rating.

    With `biases`, it also learns how far each user and item is from the overall mean. Without, `normalise`
    takes each item's mean off first. A user or item with c ratings pays λ(1 + `growth` × c).
    The course's own filter has biases=False and growth=0.

    The solver "als" learns Θ and X by turns. "lbfgs" and "gd" learn them jointly. The lecture's `start` is
    "random"; "svd" begins at the table's main patterns, and so meets far fewer local optima.
    """

    kind = "regressor"

    k: int = 20
    lam: float = 4.0
    growth: float = 0.02
    biases: bool = True
    normalise: bool = True
    solver: str = "als"
    start: str = "svd"
    learning_rate: float | None = None
    n_steps: int = 500
    tol: float = 1e-3
    seed: int = 0

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn from ratings y, where each row of X is the (user, item) that a rating belongs to."""
        self._learn(as_pairs(X), y)
        self.n_features_in_ = 2
        return self

    @property
    def catalogue_(self) -> Catalogue:
        """The items' ids, features and means. It can serve new users without the rest of the model."""
        X, _ = self._sides()
        return replace(self._catalogue, X=X)

    def taste(self, user: Hashable | Mapping[Hashable, float]) -> Vector:
        """θ for a user's id, or for a new user's {item: rating}. It is 0 for a stranger."""
        if isinstance(user, Mapping):
            return self.catalogue_.fold_in(user)
        return self._sides()[1][self.users_.get(user, -1)]

    def paths(self, items: Iterable[Hashable], users: Iterable[Hashable]) -> tuple[Matrix, Matrix]:
        """X for these items and Θ for these users, at each step in `history_`. A stranger's row is 0."""
        X, Theta = self._sides(slice(None))
        return X[:, self._catalogue.rows(items)], Theta[:, [self.users_.get(user, -1) for user in users]]

    def predict(self, pairs: ArrayLike) -> Vector:
        """The rating for each row of (user, item), kept within the scale that `fit` saw."""
        (X, Theta), (users, items), known = self._sides(), as_pairs(pairs).T, self._catalogue
        i, j = looked_up(items, known.index), looked_up(users, self.users_)
        return np.clip(known.mu[i] + predictions(X, Theta, i, j, known.k), *known.scale)

    def score(self, pairs: ArrayLike, y: ArrayLike) -> float:
        """R²: 1 is a perfect fit, and 0 is no better than the mean."""
        predicted = self.predict(pairs)
        return r_squared(as_targets(y, len(predicted)), predicted)

    def recommend(
        self, user: Hashable | Mapping[Hashable, float], n: int = 10, *, by: str = "match", enough: int = 40
    ) -> list[Suggestion]:
        """Items that this user has not rated, best first. Those with fewer than `enough` ratings come last."""
        theta, p, items = self.taste(user), self._problem, list(self._catalogue.index)
        rated = user if isinstance(user, Mapping) else [items[i] for i in p.i[p.j == self.users_.get(user, -1)]]
        return self.catalogue_.recommend(theta, rated, n, by, enough)

    def related(self, item: Hashable, n: int = 10, *, enough: int = 40) -> list[Suggestion]:
        """The items most like this one."""
        return self.catalogue_.related(item, n, enough)

    def _sides(self, steps: int | slice = -1) -> tuple[Matrix, Matrix]:
        """X and Θ, each with a last row of zeros for whatever was never seen."""
        if not hasattr(self, "n_features_in_"):
            raise InputError("This CollaborativeFilter has learnt nothing yet: call fit first.")
        theta, items = self.history_.theta[steps], len(self._catalogue.index)
        both = theta.reshape(*theta.shape[:-1], items + len(self.users_), -1)
        both = np.insert(both, [items, items + len(self.users_)], 0, axis=-2)
        return both[..., : items + 1, :], both[..., items + 1 :, :]

    def _train(self, pairs: NDArray[Any], y: ArrayLike | None) -> tuple[History, str]:
        require_choice("solver", self.solver, ("als", "lbfgs", "gd"))
        require_choice("start", self.start, ("svd", "random"))
        require_number("k", self.k, least=0 if self.biases else 1, whole=True)
        require_number("n_steps", self.n_steps, least=0, whole=True)
        for name in ("lam", "growth", "tol"):
            require_number(name, getattr(self, name), least=0)
        if y is None:
            raise InputError("A collaborative filter needs ratings: call fit(pairs, ratings).")
        ratings = as_targets(y, len(pairs))
        (users, j), (items, i) = numbered(pairs[:, 0]), numbered(pairs[:, 1])
        if self.normalise and not self.biases:
            mu = item_means(i, ratings, len(items) + 1)
        else:
            mu = np.full(len(items) + 1, ratings.mean() if self.normalise else 0.0)
        counts, scale = np.bincount(i, minlength=len(mu)), (float(ratings.min()), float(ratings.max()))
        lams = (grown(self.lam, self.growth, c) for c in (counts[:-1], np.bincount(j)))
        problem = Problem(i, j, ratings - mu[i], self.k, *lams)

        start = starting_point(problem, bool(self.biases), self.start == "svd", self.seed)
        loop, settled = self._loop(problem, start)
        history = (record if start.size <= REPLAYABLE else record_ends)(loop, self.n_steps, settled)
        self.users_, self._problem = users, replace(problem)  # a copy, which lets go of the turns' stacks
        self._catalogue = Catalogue(items, np.empty(0), mu, counts, self.k, self.lam, self.growth, scale)
        advice = {"converged": "", "unconverged": "Take more steps, or raise λ.", "diverged": "Lower α."}
        return history, advice[history.status]

    def _loop(self, p: Problem, start: Vector) -> tuple[Iterator[Step], Callable[[Step], bool]]:
        if self.solver == "als":
            return by_turns(*p.unrolled(start), p), has_levelled(self.tol)
        size = float(np.linalg.norm(p.y))

        def objective(parameters: Vector) -> tuple[float, Vector]:
            return cost(*p.unrolled(parameters), p), gradient(*p.unrolled(parameters), p)

        def is_flat(step: Step) -> bool:
            return bool(np.linalg.norm(step.gradient) <= self.tol * size)

        if self.solver == "lbfgs":
            return lbfgs(objective, start), is_flat
        alpha = self.learning_rate
        if alpha is None:  # about half the largest stable rate, as far as that can be told in advance
            busiest = max(np.bincount(p.i).max(), np.bincount(p.j).max())
            alpha = 1 / (2 * size + max(p.item_lam.max(), p.user_lam.max()) + 2 * busiest * self.biases or 1)
        require_number("learning_rate", alpha, least=np.finfo(float).tiny)
        return gradient_descent(objective, start, alpha), is_flat
