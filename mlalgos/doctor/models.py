"""The course's models behind one set of settings, so that they can be compared and their remedies tried."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos import kernels
from mlalgos.arrays import Matrix, Vector
from mlalgos.confusion import threshold_curve
from mlalgos.doctor.target import as_columns
from mlalgos.doctor.treatment import BLOCK, relevance
from mlalgos.estimator import Estimator
from mlalgos.features import PolynomialFeatures, mean_and_spread, scale
from mlalgos.linear import LinearRegression
from mlalgos.logistic import LogisticRegression
from mlalgos.network import NeuralNetwork, watched
from mlalgos.steps import Step
from mlalgos.svm import SVM

MAX_VALUES = 4_000_000  # in any one matrix of features
MAX_LANDMARKS, MAX_SVM_ROWS, NETWORK_STEPS = 500, 4000, 100
MULTIPLIED = {2: 30, 3: 10}  # for each degree, at most this many features are multiplied together
REACH = 4  # standard deviations; a value beyond is pulled in before it is multiplied


@dataclass(kw_only=True, eq=False)
class Candidate(Estimator):
    """`family` is "linear", "polynomial", "network" or "kernel". X is scaled, and classes count from 0."""

    family: str = "linear"
    lam: float = 1.0
    degree: int = 2
    hidden: int = 25
    width: float = 1.0  # σ, as a multiple of the one at which 2σ² is the features' total variance
    keep: int | None = None  # how many features to use, the most relevant first
    logs: bool = False  # whether to take logs of features with a long tail
    rare: bool = False  # whether to move the threshold to the best F₁ on the training rows
    seed: int = 0
    watch: Callable[[], None] | None = None  # called often during a fit

    def most_rows(self, m: int, n: int, K: int) -> int:
        """How many of m rows this model can learn from in reasonable time and memory."""
        if self.family == "kernel":
            return min(m, int(MAX_SVM_ROWS / max(K / 4, 1) ** 0.5) if K else MAX_VALUES // MAX_LANDMARKS)
        terms = 500 if self.family == "polynomial" and n > 15 else 0
        return min(m, int(MAX_VALUES / (n + terms) / max(K / 4, 1)) if terms or K > 10 else m)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        examples = self._like_training(X)
        return np.concatenate(
            [self._answer(self._terms(examples[i : i + BLOCK])) for i in range(0, len(examples), BLOCK)]
        )

    def _answer(self, terms: Matrix) -> NDArray[Any]:
        raise NotImplementedError

    def _choose_terms(self, X: Matrix, Y: Matrix) -> None:
        if self.watch:
            self.watch()
        ranked = self.keep is not None or self.family == "polynomial"
        self.chosen_ = np.argsort(-relevance(X, Y), kind="stable")[: self.keep] if ranked else slice(None)
        self.tailed_, self.powers_ = np.arange(0), None
        if self.logs:
            self.tailed_ = long_tailed(X[:, self.chosen_])
            tails = X[:, self.chosen_][:, self.tailed_]
            self.floor_ = tails.min(axis=0)
            self.unit_ = (tails.mean(axis=0) - self.floor_) / 10
            self.log_scale_ = mean_and_spread(np.log1p((tails - self.floor_) / self.unit_))
        if self.family == "polynomial":
            outputs = Y.shape[1] if Y.shape[1] > 2 else 1
            room = max(isqrt(len(X) // (2 * outputs)), 8) if self.degree == 2 else max(10 - outputs // 3, 5)
            first = X[:BLOCK, self.chosen_]
            is_flag = ((first == 0) | (first == 1)).all(axis=0)  # measurements come first: a flag's square is itself
            self.multiplied_ = np.argsort(is_flag, kind="stable")[: min(MULTIPLIED[self.degree], room)]
            self.powers_ = PolynomialFeatures(degree=self.degree).fit(first[:, self.multiplied_])

    def _terms(self, X: Matrix) -> Matrix:
        X = X[:, self.chosen_]
        if len(self.tailed_):
            X = X.copy()
            above = np.maximum(X[:, self.tailed_] - self.floor_, 0)
            X[:, self.tailed_] = scale(np.log1p(above / self.unit_), *self.log_scale_)
        if self.powers_ is None:
            return X
        powers = self.powers_.transform(X[:, self.multiplied_].clip(-REACH, REACH))
        return np.hstack([X, powers[:, len(self.multiplied_) :] / self.degree])

    def _sigma(self, terms: Matrix) -> float:
        return self.width * float(np.sqrt(terms.var(axis=0).sum() / 2) or 1)


def long_tailed(X: Matrix) -> NDArray[np.intp]:
    """The features with a skewness above 1.5, other than those with only two values."""
    X = X[:BLOCK]
    z = scale(X, *mean_and_spread(X))
    between = ((X.min(axis=0) < X) & (X.max(axis=0) > X)).any(axis=0)
    return np.flatnonzero(((z * z * z).mean(axis=0) > 1.5) & between)


class ForNumbers(Candidate):
    """Linear regression: on the features, on their products too, or on their similarities to landmarks."""

    kind = "regressor"

    def _learn(self, X: Matrix, y: ArrayLike | None) -> None:
        targets = np.asarray(y, float)
        self._choose_terms(X, targets[:, None])
        terms = self._terms(X)
        if self.family == "kernel":
            self.landmarks_, self.sigma_ = terms[: min(max(len(X) // 2, 100), MAX_LANDMARKS)].copy(), self._sigma(terms)
            # Mixed by K^−½, so that λ penalises θᵀKθ as in an SVM, and not θᵀθ.
            values, vectors = np.linalg.eigh(kernels.gaussian(self.landmarks_, self.landmarks_, self.sigma_))
            mix = vectors[:, values > 1e-8] / np.sqrt(values[values > 1e-8])
            mixed = np.empty((len(X), mix.shape[1]))
            for i in range(0, len(X), BLOCK):
                mixed[i : i + BLOCK] = kernels.gaussian(terms[i : i + BLOCK], self.landmarks_, self.sigma_) @ mix
            theta = LinearRegression(lam=self.lam).fit(mixed, targets).theta_
            self.theta_ = np.append(theta[0], mix @ theta[1:])
        else:
            self.theta_ = LinearRegression(lam=self.lam).fit(terms, targets).theta_

    def _answer(self, terms: Matrix) -> Vector:
        f = kernels.gaussian(terms, self.landmarks_, self.sigma_) if self.family == "kernel" else terms
        return self.theta_[0] + f @ self.theta_[1:]


class ForClasses(Candidate):
    """Logistic regression with or without products, a network with one hidden layer, or a Gaussian SVM."""

    kind = "classifier"

    def _learn(self, X: Matrix, y: ArrayLike | None) -> None:
        labels = np.asarray(y)
        self._choose_terms(X, as_columns(labels, labels.max() + 1))
        terms = self._terms(X)
        self.model_ = without_history(self._model(terms).fit(terms, labels))
        if self.rare:
            curve = threshold_curve(labels, self._scores(terms))
            self.threshold_ = curve.thresholds[curve.best : curve.best + 2].mean()  # halfway to the next example

    def _model(self, terms: Matrix) -> LogisticRegression | NeuralNetwork | SVM:
        def watch(t: int, J: float) -> None:
            if self.watch:
                self.watch()

        if self.family == "kernel":
            return WatchedSVM(kernel="gaussian", C=1 / self.lam, sigma=self._sigma(terms), tol=0.01, watch=watch)
        if self.family != "network":
            return WatchedLogistic(lam=self.lam, tol=1e-4, n_steps=100, watch=watch)
        return NeuralNetwork(
            hidden=self.hidden, lam=self.lam, n_steps=NETWORK_STEPS, dtype="float32", seed=self.seed, watch=watch
        )

    def _scores(self, terms: Matrix) -> Vector:
        if isinstance(self.model_, NeuralNetwork):
            return self.model_.predict_proba(terms)[:, 1]
        return self.model_.decision_function(terms)

    def _answer(self, terms: Matrix) -> NDArray[Any]:
        return (self._scores(terms) >= self.threshold_).astype(int) if self.rare else self.model_.predict(terms)


@dataclass(kw_only=True, eq=False)
class WatchedLogistic(LogisticRegression):
    watch: Callable[[int, float], None]

    def _loop(self, X: Matrix, y: Matrix, s: Vector) -> Iterator[Step]:
        return watched(super()._loop(X, y, s), self.watch)


@dataclass(kw_only=True, eq=False)
class WatchedSVM(SVM):
    watch: Callable[[int, float], None]

    def _follow(self, loop: Any, n_steps: int) -> Any:
        steps: Any = watched(loop, self.watch)
        return super()._follow(steps, n_steps)


def without_history(model: Any) -> LogisticRegression | NeuralNetwork | SVM:
    """Only the last step is needed to predict, and the others can take megabytes."""
    if isinstance(model, SVM):
        model.history_ = [run[-1:] for run in model.history_]
    else:
        last = {name: getattr(model.history_, name)[-1:].copy() for name in ("steps", "theta", "cost", "gradient")}
        model.history_ = replace(model.history_, **last)
    model.watch = None
    return model


def family_name(model: Candidate) -> str:
    if model.kind == "regressor":
        names = {"linear": "Linear regression", "polynomial": "Polynomial regression", "kernel": "Gaussian landmarks"}
        return names[model.family]
    names = {"linear": "Logistic regression", "polynomial": "Polynomial logistic", "kernel": "Gaussian SVM"}
    return names.get(model.family, "Neural network")


def settings_of(model: Candidate) -> str:
    """Such as "degree 2, λ = 10"."""
    penalty = f"C = {1 / model.lam:.3g}" if (model.family, model.kind) == ("kernel", "classifier") else ""
    size = {"polynomial": f"degree {model.degree}", "network": f"{model.hidden} hidden units"}.get(model.family)
    parts = [
        f"σ × {model.width:g}" if model.family == "kernel" else size,
        penalty or f"λ = {model.lam:g}",
        model.keep and f"the best {model.keep} of the features",
        model.logs and "logs of long tails",
    ]
    return ", ".join(part for part in parts if part)


def first_round(start: Candidate) -> list[Candidate]:
    """A few settings of each family, simplest first, since the first of two equal scores wins."""
    linear = [replace(start, lam=lam) for lam in (100, 3, 0.1)]
    polynomial = [replace(start, family="polynomial", lam=lam) for lam in (30, 1)]
    if start.kind == "regressor":
        pairs = [(0.3, 2), (0.01, 2), (0.1, 0.7)]
        return [*linear, *polynomial, *(replace(start, family="kernel", lam=lam, width=w) for lam, w in pairs)]
    networks = [replace(start, family="network", lam=lam) for lam in (3, 0.3)]
    machines = [replace(start, family="kernel", lam=lam) for lam in (1, 0.1)]
    return [*linear, *polynomial, *networks, *machines]
