"""Logistic regression on which words a text holds, as in a spam filter."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, compress, count
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.arrays import InputError, Matrix, Vector, require_choice, require_number
from mlalgos.classifier import Classifier, encode_labels
from mlalgos.estimator import Model
from mlalgos.logistic import cost_and_gradient, sigmoid
from mlalgos.optimizers import lbfgs
from mlalgos.steps import History, record
from mlalgos.words import WORD

PIECE = re.compile(rf"{WORD}|[^\w\s]")
IDEAS = ("words", "capitals", "stems", "signs", "numbers", "both")


def feature_of(piece: str, idea: str) -> str:
    """What a run of letters, a run of digits or a sign counts as. "" leaves it out."""
    if piece.isdecimal():
        size = f"{len(piece)}-digit" if len(piece) < 7 else "long"
        return f"{size} number" if idea in ("numbers", "both") else ""
    if not piece.isalnum():
        return piece if idea in ("signs", "both") else ""
    if idea == "capitals":
        return piece
    return piece.lower()[:5] if idea == "stems" else piece.lower()


@dataclass(frozen=True)
class Ones:
    """A matrix of 0s and 1s, kept as the places of its 1s. A text holds few of the words, so that saves most work."""

    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    shape: tuple[int, int]

    __array_ufunc__ = None  # so that NumPy leaves v @ X to us

    def __len__(self) -> int:
        return self.shape[0]

    def __rmatmul__(self, v: Vector) -> Vector:
        return np.bincount(self.columns, v[self.rows], self.shape[1]).astype(float, copy=False)

    @property
    def T(self) -> "Ones":
        return Ones(self.columns, self.rows, self.shape[::-1])


@dataclass(frozen=True)
class Bag:
    """Which texts hold which pieces. Cutting texts up is slow, so one bag can serve several classifiers."""

    pieces: list[str]
    held: Ones

    def __len__(self) -> int:
        return len(self.held)

    def __getitem__(self, rows: NDArray[np.intp]) -> "Bag":
        """Some of the texts, each named once."""
        place = np.full(len(self), -1)
        place[rows] = np.arange(len(rows))
        kept = place[self.held.rows] >= 0
        used = np.bincount(self.held.columns[kept], minlength=len(self.pieces)) > 0
        columns = (np.cumsum(used) - 1)[self.held.columns[kept]]
        pieces = list(compress(self.pieces, used))
        return Bag(pieces, Ones(place[self.held.rows[kept]], columns, (len(rows), len(pieces))))

    def design(self, features: Sequence[str], vocabulary: Sequence[str]) -> Ones:
        """x₀ = 1, and xⱼ = 1 if the text holds a piece whose feature is word j of the vocabulary."""
        m, n = len(self), len(vocabulary) + 1
        column = {word: j for j, word in enumerate(vocabulary, 1)}
        columns = np.array([column.get(feature, 0) for feature in features], int)[self.held.columns]
        places = np.sort(np.append(self.held.rows * n + columns, np.arange(m) * n))
        rows, columns = np.divmod(places[np.diff(places, prepend=-1) > 0], n)  # once, however often it is there
        return Ones(rows, columns, (m, n))


def bag_of(texts: Any) -> Bag:
    """Cut each text into runs of letters, runs of digits, and signs."""
    if isinstance(texts, Bag):
        return texts
    cells = np.asarray(texts, dtype=object)
    if cells.ndim == 0 or not 0 < len(cells) == cells.size or not all(isinstance(text, str) for text in cells.flat):
        raise InputError("X must be a list of one or more texts, with no gaps.")
    number: dict[str, int] = defaultdict(count().__next__)  # a new piece takes the next number
    found = [list(map(number.__getitem__, PIECE.findall(text))) for text in cells.flat]
    rows = np.repeat(np.arange(len(found)), [len(pieces) for pieces in found])
    columns = np.fromiter(chain.from_iterable(found), int, len(rows))
    return Bag(list(number), Ones(rows, columns, (len(found), len(number))))


def commonest_features(bag: Bag, features: Sequence[str], n: int) -> list[str]:
    """Up to n features, by how many of the texts hold them. Ties go by the alphabet."""
    every = sorted(set(features) - {""})
    texts_holding = (np.ones(len(bag)) @ bag.design(features, every))[1:]
    return [every[j] for j in np.argsort(-texts_holding, kind="stable")[:n] if texts_holding[j]]


@dataclass(kw_only=True, eq=False)
class TextClassifier(Model, Classifier):
    """Tells two classes of text apart by the `n_words` commonest features of the training texts.

    `idea` says what a feature is: lower-case "words", words with their "capitals", five-letter "stems", or words
    together with "signs", with the lengths of "numbers", or with "both".
    """

    kind = "classifier"

    idea: str = "both"
    n_words: int = 1000
    lam: float = 0.3
    n_steps: int = 1000
    tol: float = 1e-5

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """Learn from a list of texts, or from their `bag_of`."""
        self._learn(bag_of(X), y)  # type: ignore[arg-type]
        return self

    def decision_function(self, X: Any) -> Vector:
        """θᵀx for each text."""
        if not hasattr(self, "history_"):
            raise InputError("This TextClassifier has learnt nothing yet: call fit first.")
        bag = bag_of(X)
        return self.theta_ @ bag.design(self._features(bag), self.vocabulary_).T

    def predict(self, X: Any) -> NDArray[Any]:
        """The later of the two classes where θᵀx ≥ 0."""
        later = self.decision_function(X) >= 0
        return self.classes_[later.astype(int)]

    def predict_proba(self, X: Any) -> Matrix:
        """A column for each of `classes_`."""
        return sigmoid(np.outer(self.decision_function(X), [-1, 1]))

    def _features(self, bag: Bag) -> list[str]:
        return [feature_of(piece, self.idea_) for piece in bag.pieces]

    def _train(self, bag: Any, y: ArrayLike | None) -> tuple[History, str]:
        require_choice("idea", self.idea, IDEAS)
        require_number("n_words", self.n_words, least=1, whole=True)
        require_number("n_steps", self.n_steps, least=0, whole=True)
        require_number("lam", self.lam, least=0)
        require_number("tol", self.tol, least=0)
        classes, codes = encode_labels(y, len(bag))
        if len(classes) > 2:
            raise InputError(f"y has {len(classes)} classes. Set one against the rest, as in y == 'spam'.")
        self.classes_, self.idea_ = classes, self.idea
        features = self._features(bag)
        self.vocabulary_ = commonest_features(bag, features, self.n_words)
        X, targets = bag.design(features, self.vocabulary_), codes.astype(float)
        loop = lbfgs(lambda theta: cost_and_gradient(theta, X, targets, self.lam), np.zeros(X.shape[1]))
        history = record(loop, self.n_steps, lambda step: bool(np.linalg.norm(step.gradient) <= self.tol))
        return history, "" if history.status == "converged" else "Take more steps, or raise λ."
