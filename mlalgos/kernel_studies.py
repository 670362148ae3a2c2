"""Kernels side by side on one data set, and whole models side by side as the training set grows."""

from dataclasses import dataclass
from time import thread_time
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Matrix, Rows, Vector
from mlalgos.features import PolynomialFeatures, Scaler
from mlalgos.kernels import histograms
from mlalgos.logistic import LogisticRegression
from mlalgos.network import NeuralNetwork
from mlalgos.progress import Progress
from mlalgos.svm import SVM
from mlalgos.words import commonest_words, word_features

C, SIGMA = 10, 0.7  # nothing is tuned
MOST_NUMBERS = 510_000
HISTOGRAM_KERNELS = ("chi_square", "intersection")


class Split(NamedTuple):
    y: Rows
    train: Rows
    test: Rows

    @property
    def guess(self) -> float:
        """The test accuracy of always naming the commonest class."""
        return float(np.bincount(self.y[self.test]).max() / len(self.test))

    def accuracy(self, model: Any, X: NDArray[Any]) -> float:
        return float(model.score(X[self.test], self.y[self.test]))


def as_numbers(X: NDArray[Any], train: Rows, n: int) -> Matrix:
    """Texts become 0s and 1s for the training set's n commonest words, or as many as there is room for."""
    return word_features(X, commonest_words(X[train], min(n, MOST_NUMBERS // len(X)))) if X.dtype == object else X


def most_varied(X: Matrix, train: Rows, n: int) -> Matrix:
    """The n features that vary most within their range, scaled so that ‖x‖² averages 1."""
    X = Scaler(method="range").fit(X[train]).transform(X)
    variance = X[train].var(axis=0)
    kept = np.argsort(-variance, kind="stable")[:n]
    return X[:, kept] / (np.sqrt(variance[kept].sum()) or 1)


@dataclass
class Kernels:
    accuracy: dict[str, float]
    grams: dict[str, Matrix]  # of the first training examples, for a valid kernel and for tanh
    scores: dict[int, float]  # each machine's for one example, under the chosen kernel


def compare_kernels(X: NDArray[Any], split: Split, kernel: str, example: int, shown: int) -> Kernels:
    """The chosen kernel, beside the linear one and tanh."""
    found, numbers = Kernels({}, {}, {}), as_numbers(X, split.train, 200)
    scaled = most_varied(numbers, split.train, 200)
    for name in ["linear", "gaussian" if kernel == "tanh" else kernel, "tanh"]:
        given = X if name == "string" else histograms(numbers) if name in HISTOGRAM_KERNELS else scaled
        model = SVM(kernel=name, C=C, sigma=SIGMA, solver="smo", tol=1e-3)
        found.accuracy[name] = split.accuracy(model.fit(given[split.train], split.y[split.train]), given)
        if name != "linear":
            found.grams[name] = model.gram(given[split.train[:shown]])
        if name == kernel:
            z = model.decision_function(given[[example]]).ravel()
            found.scores = dict(zip(model.classes_[-len(z) :].tolist(), z.tolist(), strict=True))
    return found


@dataclass
class Race:
    n: int
    sizes: list[int]
    accuracy: dict[str, Vector]  # of each model at each size, with the two linear ones first
    seconds: dict[str, Vector]

    @property
    def gain(self) -> Vector:
        """How far the Gaussian SVM is ahead of the better of the two linear models."""
        return self.accuracy["Gaussian SVM"] - np.max(list(self.accuracy.values())[:2], axis=0)


def compare_models(X: NDArray[Any], split: Split, n: int, huge: bool, report: Progress) -> Race:
    """Each model on a growing share of the training set. With a `huge` one, features are added in place of a kernel."""
    (y, train, _), X = split, most_varied(as_numbers(X, split.train, n), split.train, n)
    sizes = sorted({max(len(train) // share, len(set(y))) for share in ((27, 9, 3, 1) if huge else (9, 3, 1))})
    race = Race(X.shape[1], sizes, {}, {})
    logistic = LogisticRegression(lam=1 / C, solver="newton" if race.n <= 100 else "lbfgs", tol=1e-5)
    models: dict[str, tuple[Any, Matrix]] = {"logistic regression": (logistic, X)}
    if huge:  # with many features, products would be too many
        more = PolynomialFeatures(degree=5 if race.n <= 2 else 2, products=race.n <= 10).fit_transform(X)
        models["logistic, more features"] = logistic, more
    else:
        models["linear SVM"] = SVM(C=C), X
    models["Gaussian SVM"] = SVM(C=C, kernel="gaussian", sigma=SIGMA), X
    if not huge:
        models["network"] = NeuralNetwork(hidden=25, lam=1 / C, n_steps=100), X
    for done, (name, (model, given)) in enumerate(models.items()):
        race.accuracy[name], race.seconds[name] = np.zeros((2, len(sizes)))
        for k, m in enumerate(sizes):
            report((done + k / len(sizes)) / len(models), f"Training on {m:,} examples: {name}")
            began = thread_time()
            model.fit(given[train[:m]], y[train[:m]])
            race.seconds[name][k] = thread_time() - began
            race.accuracy[name][k] = split.accuracy(model, given)
    return race
