"""Logistic regression on which words a text holds, as in a spam filter."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.arrays import InputError, Matrix, Vector, require_choice, require_number
from mlalgos.bags import Bag, bag_of
from mlalgos.classifier import Classifier, encode_labels
from mlalgos.estimator import Model
from mlalgos.logistic import cost_and_gradient, sigmoid
from mlalgos.optimizers import lbfgs
from mlalgos.steps import History, record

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


def features_of(bag: Bag, idea: str) -> Bag:
    """Which texts hold which features."""
    return bag.renamed([feature_of(piece, idea) for piece in bag.pieces])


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
        return self.theta_ @ features_of(bag_of(X), self.idea_).design(self.vocabulary_).T

    def predict(self, X: Any) -> NDArray[Any]:
        """The later of the two classes where θᵀx ≥ 0."""
        later = self.decision_function(X) >= 0
        return self.classes_[later.astype(int)]

    def predict_proba(self, X: Any) -> Matrix:
        """A column for each of `classes_`."""
        return sigmoid(np.outer(self.decision_function(X), [-1, 1]))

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
        features = features_of(bag, self.idea)
        self.vocabulary_ = features.commonest(self.n_words)
        X: Any = features.design(self.vocabulary_)  # it multiplies as a matrix does
        targets = codes.astype(float)
        loop = lbfgs(lambda theta: cost_and_gradient(theta, X, targets, self.lam), np.zeros(X.shape[1]))
        history = record(loop, self.n_steps, lambda step: bool(np.linalg.norm(step.gradient) <= self.tol))
        return history, "" if history.status == "converged" else "Take more steps, or raise λ."
