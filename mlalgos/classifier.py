"""What classifiers share: labels of any type go in, and the same labels come back."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.arrays import InputError
from mlalgos.estimator import Estimator


def as_labels(y: ArrayLike | None, m: int) -> NDArray[Any]:
    """One label for each of m examples, given flat or as a column."""
    if y is None:
        raise InputError("A classifier needs labels: call fit(X, y).")
    labels = np.asarray(y)
    if labels.ndim == 0 or labels.size != len(labels):
        raise InputError(f"y must be one column of labels, but its shape is {labels.shape}.")
    if len(labels) != m:
        raise InputError(f"X has {m} rows but y has {len(labels)}.")
    if labels.dtype.kind == "f" and not np.isfinite(labels).all():
        raise InputError("y holds NaN or infinity. Leave those rows out.")
    return labels.ravel()


def encode_labels(y: ArrayLike | None, m: int) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The classes in sorted order, and each example's class as a number from 0 to K − 1."""
    labels = as_labels(y, m)
    try:
        classes, codes = np.unique(labels, return_inverse=True)
    except TypeError as error:
        raise InputError("y has a gap, or mixes kinds of label, such as text and numbers.") from error
    if len(classes) < 2:
        raise InputError(f"Every example is of class {classes.tolist()[0]!r}. A classifier needs at least two.")
    return classes, codes


class Classifier(Estimator):
    """`fit` sets `classes_` with `encode_labels`. With two classes, the later one is y = 1."""

    kind = "classifier"
    classes_: NDArray[Any]

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        raise NotImplementedError

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Accuracy: the share of examples that get the right label."""
        predicted = self.predict(X)
        return float(np.mean(predicted == as_labels(y, len(predicted))))
