"""Which classes a classifier takes for which, and the measures that suit a rare class, y = 1."""

from dataclasses import dataclass
from math import exp, lgamma
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.arrays import InputError, Vector
from mlalgos.classifier import as_labels

type Tally = Any  # one number, or an array with one for each threshold or class


def confusion_matrix(y: ArrayLike, predicted: ArrayLike, K: int) -> NDArray[np.int_]:
    """Row j, column k counts the examples of class j that were predicted to be k. Classes count from 0."""
    counts = np.zeros((K, K), dtype=int)
    np.add.at(counts, (np.asarray(y), np.asarray(predicted)), 1)
    return counts


def share(part: Tally, whole: Tally) -> Tally:
    """part / whole, where a share of nothing is 0."""
    return part / (whole + (whole == 0))


@dataclass(frozen=True)
class Outcomes:
    """The counts of true positives, false positives, false negatives and true negatives."""

    tp: Tally
    fp: Tally
    fn: Tally
    tn: Tally

    @property
    def accuracy(self) -> Tally:
        """The share of all answers that are right."""
        return share(self.tp + self.tn, self.tp + self.fp + self.fn + self.tn)

    @property
    def precision(self) -> Tally:
        """P: of those called positive, the share that are."""
        return share(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> Tally:
        """R: of those that are positive, the share that were called so."""
        return share(self.tp, self.tp + self.fn)

    @property
    def f1(self) -> Tally:
        """F₁ = 2PR / (P + R), written in counts so that equal scores come out exactly equal."""
        return share(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    def __getitem__(self, i: Any) -> "Outcomes":
        """The counts at some of the thresholds, or for some of the classes."""
        return Outcomes(self.tp[i], self.fp[i], self.fn[i], self.tn[i])


def chance_of_guessing(o: Outcomes) -> float:
    """How often saying yes to as many examples, picked blindly, would find as many positives: Fisher's exact test."""

    def log_ways(n: int, k: int) -> float:
        return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)

    said, positives, negatives = o.tp + o.fp, o.tp + o.fn, o.fp + o.tn
    every, found = log_ways(positives + negatives, said), range(o.tp, min(said, positives) + 1)
    return sum(exp(log_ways(positives, k) + log_ways(negatives, said - k) - every) for k in found)


def as_flags(y: ArrayLike, m: int, name: str = "y") -> NDArray[np.bool_]:
    """Which of m examples are positive, given as 0s and 1s or as booleans."""
    labels = as_labels(y, m)
    if m == 0:
        raise InputError(f"{name} is empty: there is nothing to score.")
    if labels.dtype.kind in "SU" or not ((labels == 0) | (labels == 1)).all():
        raise InputError(f"{name} must hold only 0 and 1. For other labels, pass a comparison such as y == 'spam'.")
    return labels.astype(bool)


def outcomes(y: ArrayLike, predicted: ArrayLike) -> Outcomes:
    """Count the four ways in which a yes-or-no answer can turn out."""
    said = as_flags(predicted, len(np.atleast_1d(predicted)), "predicted")
    true = as_flags(y, len(said))
    return Outcomes(*(int(np.count_nonzero(a)) for a in (said & true, said & ~true, ~said & true, ~said & ~true)))


def log_odds(threshold: ArrayLike) -> Vector:
    """The θᵀx at which h = g(θᵀx) reaches a threshold t: log t − log(1 − t)."""
    t = np.asarray(threshold, dtype=float)
    with np.errstate(divide="ignore"):  # ∓∞ is right for 0 and 1
        return np.log(t) - np.log(1 - t)


def sweep(y: NDArray[np.bool_], scores: Vector) -> tuple[Vector, Outcomes]:
    """Lower the threshold past one example at a time: each becomes a true or a false positive."""
    order = np.argsort(-scores)
    ranked, tp, fp = scores[order], np.cumsum(y[order]), np.cumsum(~y[order])
    last = np.append(ranked[1:] != ranked[:-1], True)  # equal scores cross together
    return ranked[last], Outcomes(tp, fp, tp[-1] - tp, fp[-1] - fp)[last]


@dataclass(frozen=True)
class ThresholdCurve:
    """The outcomes of saying y = 1 where score ≥ threshold, for each distinct score from the highest down."""

    thresholds: Vector
    outcomes: Outcomes

    @property
    def best(self) -> int:
        """The place of the highest F₁. Among equals, it is the one with the highest threshold."""
        return int(np.argmax(self.outcomes.f1))

    def at(self, threshold: ArrayLike) -> Outcomes:
        """The outcomes at any threshold, or at each of several."""
        o = self.outcomes
        passed = np.searchsorted(-self.thresholds, -np.asarray(threshold, dtype=float), side="right")
        tp, fp = np.append(0, o.tp)[passed], np.append(0, o.fp)[passed]
        return Outcomes(tp, fp, o.tp[-1] - tp, o.fp[-1] - fp)


def threshold_curve(y: ArrayLike, scores: ArrayLike) -> ThresholdCurve:
    """Precision, recall and F₁ at every threshold, for the price of one sort. A higher score means y = 1."""
    try:
        values = np.asarray(scores, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"scores must be numbers: {error}") from error
    if values.ndim == 0 or values.size != len(values) or np.isnan(values).any():
        raise InputError("scores must hold one number for each example, and no NaN.")
    return ThresholdCurve(*sweep(as_flags(y, len(values)), values.ravel()))
