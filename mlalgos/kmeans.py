"""K-means. The formulas work on many runs at once: centroids are (runs, K, n), and labels are (runs, m)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.arrays import InputError, Matrix, Vector, as_floats, as_matrix, require_choice, require_number
from mlalgos.blocks import BLOCK, blocks
from mlalgos.estimator import Model
from mlalgos.features import centre
from mlalgos.steps import History, Status

type Labels = NDArray[np.integer[Any]]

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
    empty = (sizes == 0).reshape(runs, K)
    centroids = sums.reshape(runs, K, n) / (sizes.reshape(runs, K) + empty)[..., None]
    for run, k in zip(*empty.nonzero(), strict=True):
        taken = ~empty[run] | (np.arange(K) < k)
        centroids[run, k] = X[nearest(X, centroids[run, taken][None], exact=True)[1].argmax()]
    return centroids


def cost(X: Matrix, labels: Labels, centroids: Matrix, weights: Vector | None = None) -> float:
    """One run's J = 1/m Σ ‖x⁽ⁱ⁾ − μ_c⁽ⁱ⁾‖², which the course calls the distortion."""
    gaps = X - centroids.take(labels, axis=0)
    return float(np.vdot(gaps, gaps) / len(X) if weights is None else (weights @ gaps**2).sum() / weights.sum())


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


def batches(X: Matrix, K: int, runs: int) -> list[range]:
    """As many runs at a time as take a few megabytes."""
    most = max(4 * BLOCK // (K * max(X.shape)), 1)
    return [range(done, min(done + most, runs)) for done in range(0, runs, most)]


def random_starts(
    X: Matrix, K: int, restarts: int, seed: int, way: str = "k-means++", weights: Vector | None = None
) -> Matrix:
    """K centroids for each restart."""
    require_choice("start", way, tuple(STARTS))
    require_number("restarts", restarts, least=1, whole=True)
    require_number("seed", seed, least=0, whole=True)
    rng = np.random.default_rng(seed)
    return np.concatenate([STARTS[way](X, K, len(runs), rng, weights) for runs in batches(X, K, restarts)])


def distinct(X: Matrix, most: int) -> int:
    """How many different rows X has, counting no further than `most`."""
    seen = set()
    for row in X:
        seen.add((row + 0.0).tobytes())  # −0 + 0 is 0
        if len(seen) == most:
            break
    return len(seen)


def require_distinct(X: Matrix, K: int) -> None:
    """Refuse more clusters than there are different examples."""
    if (found := distinct(X, K)) < K:
        raise InputError(f"K = {K} needs at least {K} different examples, and these data have {found}.")


@dataclass(kw_only=True, eq=False)
class KMeans(Model):
    """Finds k centroids with a low J. It runs from `restarts` random starts, and keeps the best.

    `start` is "k-means++", or "examples" as in the course, or the k centroids of a run, or a stack of those.
    A step is a move and the assignment after it, and `history_` holds the best run's.
    """

    kind = "clusterer"

    k: int = 3
    restarts: int = 10
    start: str | ArrayLike = "k-means++"
    n_steps: int = 1000
    tol: float = 1e-4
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
        return nearest(offsets, self.centroids_[None] - self._origin, self.tight_)[0][0].astype(int)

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
        starts, lowest = self._starts(X), np.inf
        ends, J = np.empty(starts.shape), np.empty(len(starts))
        for batch in map(np.array, batches(X, self.k, len(starts))):
            trail = []
            for t, now in enumerate(islice(lloyd(X, starts[batch], self._weights, self.tol), self.n_steps + 1)):
                runs, best = batch[now.runs], now.cost.argmin()  # J only falls, so the best run leads when it ends
                trail.append((runs, now.centroids, now.cost))
                ends[runs], J[runs] = now.centroids, now.cost
                if (now.finished[best] or t == self.n_steps) and now.cost[best] < lowest:
                    lowest, self.labels_ = now.cost[best], now.labels[best].astype(int)
                    winner = trail, runs[best], bool(now.finished[best])
        history = self._history(*winner)
        self.restart_centroids_, self.restart_costs_ = ends + self._origin, J
        self.tight_ = bool(lowest <= TIGHT * np.vdot(X.T, X.T) / len(X))
        return history, "" if history.status == "converged" else "Take more steps, or raise tol."

    def _check(self, X: Matrix) -> None:
        require_number("k", self.k, least=1, whole=True)
        require_number("n_steps", self.n_steps, least=0, whole=True)
        require_number("tol", self.tol, least=0)
        if self._weights is not None and (len(self._weights) != len(X) or self._weights.min() <= 0):
            raise InputError(f"weights must be {len(X)} positive numbers, one for each row of X.")
        require_distinct(X, self.k)

    def _starts(self, X: Matrix) -> Matrix:
        if isinstance(self.start, str):
            return random_starts(X, self.k, self.restarts, self.seed, self.start, self._weights)
        given, n = as_floats(self.start, "start"), X.shape[1]
        if given.shape[-2:] != (self.k, n) and (given.shape, n) != ((self.k,), 1):
            raise InputError(f"start must be k × n, which is {self.k} × {n}, but its shape is {given.shape}.")
        return given.reshape(-1, self.k, n) - self._origin

    def _history(self, trail: list[tuple[Labels, Matrix, Vector]], run: int, finished: bool) -> History:
        """One run's steps out of a batch's. K-means has no use for a gradient, so that is left empty."""
        runs, centroids, J = zip(*trail, strict=True)
        places = [i for going in runs if (i := going.searchsorted(run)) < len(going) and going[i] == run]
        path, costs = (np.array([step[i] for step, i in zip(each, places, strict=False)]) for each in (centroids, J))
        status: Status = "converged" if finished else "unconverged"
        return History(np.arange(len(path)), path + self._origin, costs, np.empty((len(path), 0)), status)


def elbow(X: ArrayLike, most: int = 10, restarts: int = 10, seed: int = 0, **settings: Any) -> list[KMeans]:
    """A fit for each K from 1 to `most`, or to the number of different examples. `settings` go to KMeans.

    K-means++ picks its centroids one by one, so the first K of a start are a start for K clusters.
    """
    require_number("most", most, least=1, whole=True)
    centred, origin = centre(as_matrix(X))
    starts = origin + random_starts(centred, distinct(centred, most), restarts, seed)
    fits = (KMeans(k=K, start=starts[:, :K] if K > 1 else starts[0, :1], **settings) for K in range(1, most + 1))
    return [model.fit(X) for model in islice(fits, starts.shape[1])]
