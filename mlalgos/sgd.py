"""Linear and logistic regression that learn from a few examples at a time, from a table or from a stream."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from math import ceil, sqrt
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.arrays import InputError, Matrix, Vector, as_floats, as_matrix, as_targets, require_choice, require_number
from mlalgos.classifier import as_labels, encode_labels
from mlalgos.estimator import Model, column_names
from mlalgos.features import centre, mean_and_spread, with_ones
from mlalgos.linear import LinearRegression, largest_stable_rate
from mlalgos.logistic import LogisticRegression, is_level, log_cost, sigmoid, targets_for
from mlalgos.steps import BLOW_UP, History, Step, record
from mlalgos.stochastic import HANDFUL, Link, deal, decaying, identity, squared_cost, stochastic_descent

SAMPLE = 500  # examples, which are enough to gauge the features' sizes


def steady_rate(X: Matrix, size: int, bend: float, shrinkage: float) -> float:
    """An α that a batch of this size will bear: 1 / (the curvature to expect of its J).

    One example curves J by up to `bend` × ‖x‖², and a larger batch by ever nearer what all of them do.
    """
    together = longest = 1 + float(np.vecdot(X, X).max())
    if size > 1 and X.shape[1] < 1000:
        together = 2 / largest_stable_rate(with_ones(X))
    return 1 / (bend * (together + (longest - together) / size) + shrinkage)


@dataclass(kw_only=True, eq=False)
class Stochastic(Model):
    """Updates θ after every `batch_size` examples, with α = `learning_rate` / (1 + `decay` × updates so far).

    In `fit` a step is one pass, shuffled unless `shuffle` is off. The run ends after `n_steps`, or once J is flat to
    within `tol`. By default α suits the features' size, and is halved after the first pass (or 100 updates,
    if that is longer). Features are used as given, so scale them first.
    """

    bend: ClassVar[float]  # the most that one example's cost curves with θᵀx
    g: ClassVar[Link]
    cost_of: ClassVar[Callable[[Matrix, Matrix], Matrix]]  # each example, from its z and y

    lam: float = 0.0
    solver: str = "sgd"
    learning_rate: float | None = None
    n_steps: int = 100
    tol: float = 1e-2
    start: ArrayLike | None = None
    batch_size: int = 32
    decay: float | None = None
    shuffle: bool = True
    seed: int = 0

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn from the next examples of a stream, once and in order, and keep none of them.

        α does not decay unless `decay` is given, so the model can follow change. λ is spread over the examples seen
        so far. `cost_` is this call's averaged cost without λ, each measured before learning from it, and `history_`
        holds only the latest θ. A classifier needs `classes` at the first call, unless that holds them all.
        """
        self._check_settings()
        fresh = not hasattr(self, "history_")
        features = as_matrix(X) if fresh else self._like_training(X)
        m, targets = len(features), self._targets(y, len(features), classes, fresh)
        start, t = (self._first_theta(features, targets), 0) if fresh else (self.theta_, self.n_updates_)
        seen, updates = m + (0 if fresh else self.n_seen_), ceil(m / self.batch_size)
        alpha = self._rate(features, seen)
        if self.learning_rate is None and not fresh:
            alpha = min(alpha, self.learning_rate_)

        loop = self._updates(features, targets, start, None, decaying(alpha, self.decay or 0.0, t), seen)
        with np.errstate(over="ignore", invalid="ignore"):
            thetas, scores = zip(*islice(loop, updates), strict=True)
            J = self._mean_cost(np.concatenate(scores, axis=-1), targets)
            last = self._measure(thetas[-1], features, targets, seen)
            first = self._measure(start, features, targets, seen).cost if fresh else self._usual_cost
            usual = max(first, self._mean_cost(0 * targets, targets))
        if not (np.isfinite(J) and last.cost <= BLOW_UP * usual):
            raise InputError(f"α = {alpha:g} diverges on these examples, so θ is unchanged. Lower α, or scale them.")

        if fresh:
            self.n_features_in_, self._columns = features.shape[1], column_names(X)
        self.learning_rate_: float = alpha
        self.n_updates_: int = t + updates
        self.n_seen_: int = seen
        self._usual_cost: float = usual
        steps = np.array([1 if fresh else self.n_steps_ + 1])
        self.history_ = History(steps, last.theta[None], np.array([J]), last.gradient[None], "unconverged", noisy=True)
        self.advice_ = ""
        return self

    def _targets(self, y: ArrayLike | None, m: int, classes: ArrayLike | None, fresh: bool) -> Matrix:
        raise NotImplementedError

    def _unit(self, y: Matrix) -> float:
        """What the gradient is measured against."""
        return 1.0

    def _train(self, X: Matrix, y: ArrayLike | None) -> tuple[History, str]:
        self._check_settings()
        m, targets, updates = len(X), self._targets(y, len(X), None, True), ceil(len(X) / self.batch_size)
        self.learning_rate_ = alpha = self._rate(X, m)
        start, rng = self._first_theta(X, targets), np.random.default_rng(self.seed) if self.shuffle else None
        rates = decaying(alpha, 1 / max(updates, 100) if self.decay is None else self.decay)
        ends = (
            theta for theta, _ in islice(self._updates(X, targets, start, rng, rates, m), updates - 1, None, updates)
        )
        passes = (self._measure(theta, X, targets, m) for theta in chain([start], ends))
        settled = is_level(*mean_and_spread(X[:: max(m // SAMPLE, 1)]), self.tol * self._unit(targets))
        history = record(passes, self.n_steps, settled, noisy=True)
        self.n_updates_, self.n_seen_ = int(history.steps[-1]) * updates, m
        self._usual_cost = float(history.cost[0])
        if history.status == "diverged":
            return (
                history,
                f"α = {alpha:g} is too large for batches of {self.batch_size}. Lower α, or scale the features.",
            )
        advice = "Scale the features, take more steps, or let α decay if J only wanders."
        return history, "" if history.status == "converged" else advice

    def _updates(
        self, X: Matrix, y: Matrix, theta: Matrix, rng: np.random.Generator | None, rates: Iterator[float], m: int
    ) -> Iterator[tuple[Matrix, Matrix]]:
        shrinkage = self._shrinkage(theta, m) if self.lam else None
        return stochastic_descent(type(self).g, theta, deal(X, y, self.batch_size, rng), rates, shrinkage)

    def _shrinkage(self, theta: Matrix, m: int) -> Vector:
        """λ/m for every θⱼ but θ₀."""
        return self.lam / m * (np.arange(theta.shape[-1]) > 0)

    def _mean_cost(self, z: Matrix, y: Matrix) -> float:
        return float(type(self).cost_of(z, y).sum()) / y.shape[-1]

    def _measure(self, theta: Matrix, X: Matrix, y: Matrix, m: int) -> Step:
        """J and ∇J on some of m examples. X may be huge, so it is read only once and gets no column of ones."""
        J, gradient, slopes, size = 0.0, np.zeros_like(theta), theta[..., 1:], max(2 * HANDFUL // X.shape[1], 100)
        for first in range(0, len(X), size):
            some, targets = X[first : first + size], y[..., first : first + size]
            z = (slopes @ some.T if slopes.any() else 0) + theta[..., :1]  # at the usual start, all share one z
            errors = type(self).g(z) - targets
            J += self._mean_cost(z, targets) * len(some) / len(X)
            gradient[..., 0] += errors.sum(axis=-1)
            gradient[..., 1:] += errors @ some
        penalty = self._shrinkage(theta, m) * theta
        return Step(theta, J + float(np.vdot(penalty, theta)) / 2, gradient / len(X) + penalty)

    def _check_settings(self) -> None:
        require_choice("solver", self.solver, ("sgd",))
        for name in ("lam", "tol"):
            require_number(name, getattr(self, name), least=0)
        for name, least in (("n_steps", 0), ("seed", 0), ("batch_size", 1)):
            require_number(name, getattr(self, name), least=least, whole=True)
        if self.decay is not None:
            require_number("decay", self.decay, least=0)
        if self.learning_rate is not None:
            require_number("learning_rate", self.learning_rate, least=np.finfo(float).tiny)

    def _rate(self, X: Matrix, m: int) -> float:
        return self.learning_rate or steady_rate(X, min(self.batch_size, len(X)), self.bend, self.lam / m)

    def _first_theta(self, X: Matrix, y: Matrix) -> Vector:
        shape = (*y.shape[:-1], X.shape[1] + 1)
        theta = np.zeros(shape) if self.start is None else as_floats(self.start, "start")
        if theta.shape != shape:
            raise InputError(f"start needs the shape {shape}, θ₀ first, but it has {theta.shape}.")
        return theta


@dataclass(kw_only=True, eq=False)
class StochasticLinearRegression(Stochastic, LinearRegression):
    """Linear regression by stochastic or mini-batch descent. `Stochastic` has the settings."""

    bend, g, cost_of = 1.0, identity, squared_cost

    def _targets(self, y: ArrayLike | None, m: int, classes: ArrayLike | None, fresh: bool) -> Vector:
        if y is None:
            raise InputError("Linear regression needs targets: call fit(X, y).")
        return as_targets(y, m)

    def _unit(self, y: Matrix) -> float:
        deviations = centre(y[:, None])[0]
        return sqrt(np.vdot(deviations, deviations) / len(y)) or abs(float(y[0])) or 1.0


@dataclass(kw_only=True, eq=False)
class StochasticLogisticRegression(Stochastic, LogisticRegression):
    """Logistic regression by stochastic or mini-batch descent, and one-vs-all past two classes."""

    bend, g, cost_of = 0.25, sigmoid, log_cost

    lam: float = 1.0

    def _targets(self, y: ArrayLike | None, m: int, classes: ArrayLike | None, fresh: bool) -> Matrix:
        labels = as_labels(y, m)
        if fresh:
            known: NDArray[Any] = labels if classes is None else np.ravel(classes)
            if known.dtype.kind == "f":  # numbering every example's class is slow, and not needed here
                known = np.unique(known)
            self.classes_ = encode_labels(known, len(known))[0]
        if len(strange := labels[~(labels == self.classes_[:, None]).any(axis=0)]):
            raise InputError(f"{strange.tolist()[0]!r} is a new class. Give them all as `classes` at the first call.")
        return targets_for(labels, self.classes_)
