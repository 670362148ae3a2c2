"""Two more ways to fit a curve, to set beside polynomials: a small network, and the nearest examples."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mlalgos import backprop
from mlalgos.arrays import InputError, Matrix, Vector, as_targets, require_number
from mlalgos.estimator import Estimator, Model
from mlalgos.logistic import sigmoid
from mlalgos.metrics import r_squared
from mlalgos.optimizers import lbfgs
from mlalgos.steps import History, record

TANH = backprop.ACTIVATIONS["tanh"]
BLOCK = 1_000_000  # distances to hold at once


class Regressor(Estimator):
    """What predicts a number."""

    kind = "regressor"

    def predict(self, X: ArrayLike) -> Vector:
        raise NotImplementedError

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """R²: 1 is a perfect fit, and 0 is no better than the mean."""
        predicted = self.predict(X)
        return r_squared(as_targets(y, len(predicted)), predicted)

    def _targets(self, y: ArrayLike | None, m: int) -> Vector:
        if y is None:
            raise InputError(f"{type(self).__name__} needs targets: call fit(X, y).")
        return as_targets(y, m)


@dataclass(kw_only=True, eq=False)
class NetworkRegression(Model, Regressor):
    """The course's network, with one layer of `hidden` tanh units. Features are used as given, so scale them first.

    Its output is a sigmoid, so y is rescaled to run from ¼ to ¾ for training, and predictions are scaled back.
    """

    hidden: int = 5
    lam: float = 0.01
    n_steps: int = 500
    tol: float = 1e-5
    seed: int = 0

    def predict(self, X: ArrayLike) -> Vector:
        """h(x) for each row of X, in the units of y."""
        examples = self._like_training(X)
        z, _ = backprop.forward(backprop.roll(self.theta_, self.sizes_), examples, TANH)
        return self.middle_ + self.reach_ * (sigmoid(z[-1][:, 0]) - 0.5)

    def _train(self, X: Matrix, y: ArrayLike | None) -> tuple[History, str]:
        for name, least, whole in [("hidden", 1, True), ("n_steps", 0, True), ("seed", 0, True), ("lam", 0, False)]:
            require_number(name, getattr(self, name), least=least, whole=whole)
        require_number("tol", self.tol, least=0)
        targets = self._targets(y, len(X))
        self.middle_, self.reach_ = (targets.max() + targets.min()) / 2, 2 * np.ptp(targets)
        Y = 0.5 + (targets[:, None] - self.middle_) / (self.reach_ or 1)
        self.sizes_ = (X.shape[1], self.hidden, 1)
        rng = np.random.default_rng(self.seed)
        first, last = backprop.random_start(self.sizes_, rng)
        # A wide layer's usual start is nearly straight, and takes very long to bend.
        start = backprop.unroll([rng.normal(0, 2 / np.sqrt(X.shape[1]), first.shape), last / 4])
        loop = lbfgs(lambda theta: backprop.cost_and_gradient(theta, self.sizes_, X, Y, self.lam, TANH), start)
        history = record(loop, self.n_steps, lambda step: bool(np.abs(step.gradient).max() < self.tol))
        return history, "" if history.status == "converged" else "Take more steps, if J is still falling."


@dataclass(kw_only=True, eq=False)
class NearestNeighbours(Regressor):
    """h(x) is the mean y of the k training examples nearest to x. By default k is about √m."""

    k: int | None = None

    def _learn(self, X: Matrix, y: ArrayLike | None) -> None:
        k = round(len(X) ** 0.5) if self.k is None else self.k
        require_number("k", k, least=1, whole=True)
        self.examples_, self.targets_, self.k_ = X.copy(), self._targets(y, len(X)).copy(), min(k, len(X))

    def predict(self, X: ArrayLike) -> Vector:
        """h(x) for each row of X."""
        new, means = self._like_training(X), []
        for block in np.array_split(new, min(len(new), 1 + len(new) * self.examples_.size // BLOCK)):
            distances = np.square(block[:, None] - self.examples_).sum(axis=2)
            nearest = np.argpartition(distances, self.k_ - 1, axis=1)[:, : self.k_]
            means.append(self.targets_[nearest].mean(axis=1))
        return np.concatenate(means)
