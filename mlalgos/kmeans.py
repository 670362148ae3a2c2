"""K-means. The formulas work on many runs at once: centroids are (runs, K, n), and labels are (runs, m)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.arrays import InputError, Matrix, Vector, as_floats, as_matrix, require_choice, require_number
from mlalgos.estimator import Model
from mlalgos.features import centre
from mlalgos.steps import History

Labels: TypeAlias = NDArray[np.integer[Any]]

BLOCK = 2**17  # distances to work on at once, so that they stay in the processor's cache
TIGHT = 1e-8  # with J this far below the data's variance, round-off would swamp the quick distances


class Round(NamedTuple):
    """The runs that are still going, just after an assignment step."""

    runs: Labels
    centroids: Matrix
    labels: Labels
    cost: Vector
    finished: NDArray[np.bool_]


def assign(X: Matrix, centroids: Matrix) -> tuple[Labels, Matrix]:
    """c⁽ⁱ⁾ := the k that minimises ‖x⁽ⁱ⁾ − μₖ‖². Also gives that least distance, less ‖x⁽ⁱ⁾‖².

    ‖x − μ‖² = ‖x‖² − 2μᵀx + ‖μ‖², and ‖x‖² is the same for every k, so one matrix product decides.
    """
    runs, K, n = centroids.shape
    mu = centroids.reshape(-1, n)
    scores = (-2 * mu) @ X.T
    scores += np.einsum("kj,kj->k", mu, mu)[:, None]
    scores = scores.reshape(runs, K, len(X))
    least = scores.min(axis=1)
    countdown = np.arange(K, 0, -1, dtype=np.min_scalar_type(K))[:, None]
    return K - ((scores == least[:, None]) * countdown).max(axis=1), least  # argmin, several times quicker


def assign_exactly(X: Matrix, centroids: Matrix) -> tuple[Labels, Matrix]:
    """The labels and the whole squared distances, by subtracting first. It is slower, and loses no digits."""
    distances = np.array([[np.sum((X - mu) ** 2, axis=1) for mu in run] for run in centroids])
    return distances.argmin(axis=1), distances.min(axis=1)


def move(X: Matrix, labels: Labels, K: int, weights: Vector | None = None) -> Matrix:
    """μₖ := the mean of the examples with c⁽ⁱ⁾ = k. A centroid with none jumps to the worst-served example."""
    runs, n = len(labels), X.shape[1]
    sums, sizes = np.zeros((runs * K, n)), np.zeros(runs * K)
    for rows in blocks(len(X), runs * K):
        members = (labels[:, None, rows] == np.arange(K, dtype=labels.dtype)[:, None]).reshape(runs * K, -1)
        shares = members.astype(float) if weights is None else members * weights[rows]
        sums += shares @ X[rows]
        sizes += shares @ np.ones(shares.shape[1])
    centroids = (sums / np.where(sizes, sizes, 1)[:, None]).reshape(runs, K, n)
    for run, k in (divmod(empty, K) for empty in np.flatnonzero(sizes == 0)):
        taken = (sizes.reshape(runs, K)[run] > 0) | (np.arange(K) < k)
        centroids[run, k] = X[nearest(X, centroids[run, taken][None], exact=True)[1].argmax()]
    return centroids


def cost(X: Matrix, labels: Labels, centroids: Matrix, weights: Vector | None = None) -> float:
    """One run's J = 1/m Σ ‖x⁽ⁱ⁾ − μ_c⁽ⁱ⁾‖², which the course calls the distortion."""
    gaps = X - centroids[labels]
    return float(np.average(np.einsum("ij,ij->i", gaps, gaps), weights=weights))


def lloyd(X: Matrix, centroids: Matrix, weights: Vector | None = None, tol: float = 0.0) -> Iterator[Round]:
    """Assign, move, assign, … A run ends when no example changes cluster, or J falls by at most tol × J."""
    share = np.full(len(X), 1 / len(X)) if weights is None else weights / weights.sum()
    variance = np.einsum("ij,ij->i", X, X) @ share  # X has a mean of 0
    runs, labels_before, J_before = np.arange(len(centroids)), None, np.full(len(centroids), np.inf)
    while len(runs):
        labels, least = nearest(X, centroids)
        J = variance + least @ share
        if J.min() <= TIGHT * variance:
            labels, distances = nearest(X, centroids, exact=True)
            J = distances @ share
        going = J_before - J > tol * J
        if labels_before is not None:
            going &= (labels != labels_before).any(axis=1)
        yield Round(runs, centroids, labels, J, ~going)
        runs, labels_before, J_before = runs[going], labels[going], J[going]
        if len(runs):
            centroids = move(X, labels_before, centroids.shape[1], weights)


def blocks(m: int, width: int) -> Iterator[slice]:
    """m rows in stretches of about BLOCK numbers, where each row needs `width`."""
    rows = max(BLOCK // width, 256)
    return (slice(start, start + rows) for start in range(0, m, rows))


def nearest(X: Matrix, centroids: Matrix, exact: bool = False) -> tuple[Labels, Matrix]:
    """The assignment step, a block of examples at a time."""
    step = assign_exactly if exact else assign
    parts = [step(X[rows], centroids) for rows in blocks(len(X), centroids[..., 0].size)]
    return parts[0] if len(parts) == 1 else (np.hstack([c for c, _ in parts]), np.hstack([d for _, d in parts]))


def random_examples(X: Matrix, K: int, runs: int, rng: np.random.Generator, weights: Vector | None = None) -> Matrix:
    """The course's start: K different examples, picked at random."""
    lots = rng.standard_exponential((runs, len(X))) / (1 if weights is None else weights)
    return X[np.sort(lots.argpartition(K - 1)[:, :K])]


def spread_examples(X: Matrix, K: int, runs: int, rng: np.random.Generator, weights: Vector | None = None) -> Matrix:
    """k-means++: draw examples in proportion to their squared distance from the centroids so far.

    Of a few such draws, the next centroid is the one that lowers J most.
    """
    each, weights = np.arange(runs), np.ones(len(X)) if weights is None else weights
    squares, draws = np.einsum("ij,ij->i", X, X), rng.random((runs, K, 2 + int(np.log(K))))
    chosen, least, odds = np.empty((runs, K), int), np.full((runs, len(X)), np.inf), np.tile(weights, (runs, 1))
    for k in range(K):
        lots = zip(odds.cumsum(axis=1), draws[:, k, : None if k else 1], strict=True)
        tried = np.array([totals.searchsorted(draw * totals[-1]) for totals, draw in lots])
        distances = ((-2 * X[tried.ravel()]) @ X.T).reshape(runs, -1, len(X))
        distances += squares
        distances += squares[tried][..., None]
        np.minimum(distances, least[:, None], out=distances)
        best = (distances @ weights).argmin(axis=1)
        chosen[:, k], least = tried[each, best], np.maximum(distances[each, best], 0)
        odds = least * weights
    return X[chosen]


STARTS = {"k-means++": spread_examples, "examples": random_examples}


def distinct(X: Matrix, most: int) -> int:
    """How many different rows X has, counting no further than `most`."""
    seen = set()
    for row in X:
        seen.add((row + 0.0).tobytes())  # −0 + 0 is 0
        if len(seen) == most:
            break
    return len(seen)


@dataclass(kw_only=True, eq=False)
class KMeans(Model):
    """Finds k centroids with a low J. It runs from `restarts` random starts, and keeps the best.

    `start` is "k-means++", or "examples" as in the course, or the k centroids of a single run.
    A step is a move and the assignment after it, and `history_` holds the best run's.
    """

    kind = "clusterer"

    k: int = 3
    restarts: int = 10
    start: str | ArrayLike = "k-means++"
    n_steps: int = 1000
    tol: float = 1e-6
    seed: int = 0

    def fit(self, X: ArrayLike, y: ArrayLike | None = None, weights: ArrayLike | None = None) -> Self:
        """Cluster the rows of X. A row with a weight of 3 counts as three examples. y is ignored."""
        self._weights = None if weights is None else as_floats(weights, "weights").ravel()
        return super().fit(X)

    def fit_predict(self, X: ArrayLike, y: ArrayLike | None = None) -> Labels:
        """Cluster the rows of X, and give each one's cluster."""
        return self.fit(X).labels_

    @property
    def centroids_(self) -> Matrix:
        """μ₁ … μₖ, a row each."""
        return self.theta_

    def predict(self, X: ArrayLike) -> Labels:
        """The nearest centroid to each row of X, counting from 0."""
        offsets = self._like_training(X) - self._origin
        return nearest(offsets, self.centroids_[None] - self._origin, self._tight)[0][0].astype(int)

    def score(self, X: ArrayLike, y: ArrayLike | None = None) -> float:
        """−J on these examples, so that higher is better."""
        return -cost(self._like_training(X), self.predict(X), self.centroids_)

    def at(self, t: int) -> Self:
        """This model as it stood after t steps. Earlier labels are not kept: `predict` gives them."""
        earlier = super().at(t)
        if t < self.n_steps_:
            vars(earlier).pop("labels_", None)
        return earlier

    def _train(self, X: Matrix, y: ArrayLike | None) -> tuple[History, str]:
        self._check(X)
        X, self._origin = centre(X)  # so that points at 1.7e9 and 1.7e9 + 1 are still 1 apart
        X = np.asfortranarray(X)
        ends, costs, lowest = [], [], np.inf
        for starts in self._starts(X):
            trail, last, J = [], starts.copy(), np.empty(len(starts))
            labels, finished = np.empty((len(starts), len(X)), np.int32), np.empty(len(starts), bool)
            for t, now in enumerate(islice(lloyd(X, starts, self._weights, self.tol), self.n_steps + 1)):
                trail.append(now._replace(labels=now.labels[:0].copy()))
                if len(done := now.runs[ending := now.finished | (t == self.n_steps)]):
                    last[done], labels[done] = now.centroids[ending], now.labels[ending]
                    J[done], finished[done] = now.cost[ending], now.finished[ending]
            if J[best := int(J.argmin())] < lowest:
                lowest, self.labels_ = J[best], labels[best].astype(int)
                history = self._history(trail, best, finished[best])
            ends.append(last + self._origin)
            costs.append(J)
        self.restart_centroids_, self.restart_costs_ = np.concatenate(ends), np.concatenate(costs)
        self._tight = bool(lowest <= TIGHT * np.vdot(X.T, X.T) / len(X))
        return history, "" if history.status == "converged" else "Take more steps, or raise tol."

    def _check(self, X: Matrix) -> None:
        for name, least in [("k", 1), ("restarts", 1), ("n_steps", 0), ("seed", 0)]:
            require_number(name, getattr(self, name), least=least, whole=True)
        require_number("tol", self.tol, least=0)
        if self._weights is not None and (len(self._weights) != len(X) or self._weights.min() <= 0):
            raise InputError(f"weights must be {len(X)} positive numbers, one for each row of X.")
        if (found := distinct(X, self.k)) < self.k:
            raise InputError(f"K = {self.k} needs at least {self.k} different examples, and these data have {found}.")

    def _starts(self, X: Matrix) -> Iterator[Matrix]:
        """The starting centroids, in batches that are run together."""
        if isinstance(self.start, str):
            require_choice("start", self.start, tuple(STARTS))
            rng, batch = np.random.default_rng(self.seed), max(4 * BLOCK // (self.k * max(X.shape)), 1)
            for done in range(0, self.restarts, batch):
                yield STARTS[self.start](X, self.k, min(batch, self.restarts - done), rng, self._weights)
        elif (given := as_matrix(self.start, "start")).shape == (self.k, X.shape[1]):
            yield given[None] - self._origin
        else:
            raise InputError(f"start must be k × n, which is {self.k} × {X.shape[1]}, but its shape is {given.shape}.")

    def _history(self, trail: list[Round], run: int, finished: bool) -> History:
        """One run's steps out of a batch's. K-means has no use for a gradient, so that is left empty."""
        places = [(now, i) for now in trail if (i := now.runs.searchsorted(run)) < len(now.runs) and now.runs[i] == run]
        path, J = np.array([now.centroids[i] for now, i in places]), np.array([now.cost[i] for now, i in places])
        steps = np.arange(len(J))
        return History(steps, path + self._origin, J, np.empty((len(J), 0)), "converged" if finished else "unconverged")


def elbow(X: ArrayLike, most: int = 10, **settings: Any) -> list[KMeans]:
    """A fit for each K from 1 to `most`, or to the number of different examples. `settings` go to KMeans."""
    require_number("most", most, least=1, whole=True)
    return [KMeans(k=k, **settings).fit(X) for k in range(1, distinct(as_matrix(X), most) + 1)]


def sharpest_bend(costs: Vector) -> tuple[int, float]:
    """Of J for K = 1, 2, …: the K where the fall in log J slows most, and how many times slower it gets.

    A fall counts as no smaller than any after it, so that one poor fit does not pass for an elbow.
    """
    falls = -np.diff(np.log(np.maximum(costs, 1e-12 * costs[0] + 1e-300)))
    if len(falls) < 2:
        return 1, 1.0
    ratios = falls[:-1] / np.maximum(np.maximum.accumulate(falls[::-1])[::-1][1:], 0.01)
    return int(ratios.argmax()) + 2, float(ratios.max())


def purity(counts: NDArray[np.int_]) -> float:
    """The share of examples that are of their cluster's commonest class. `counts` has a column for each cluster."""
    return float(counts.max(axis=0).sum() / counts.sum())
