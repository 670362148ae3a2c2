"""Scores that are best at 1, and how far chance alone can move them.

Each is worked out from sums over the rows, so leaving one row out is a subtraction.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Matrix, Vector
from mlalgos.confusion import Outcomes, share

SKEWED = 0.6  # classes are skewed if the rarest has less than this much of an equal share


class Estimate(NamedTuple):
    value: float
    noise: float  # two standard errors

    @property
    def beyond_noise(self) -> bool:
        return abs(self.value) > self.noise


def jackknife(without_each: Vector) -> float:
    """Two standard errors of a score, from its m values with each row left out in turn: 2 √((m − 1) variance)."""
    return float(2 * np.sqrt((len(without_each) - 1) * without_each.var()))


@dataclass(frozen=True)
class Measure:
    name: str
    tallies: Callable[[Any, Any], Matrix]  # from y and the predictions, what each row adds to the sums
    of_sums: Callable[[Matrix], Any]

    def score(self, y: NDArray[Any], predicted: NDArray[Any]) -> float:
        return float(self.of_sums(self.tallies(y, predicted).sum(axis=0)))

    def without_each(self, y: NDArray[Any], predicted: NDArray[Any]) -> Vector:
        tallies = self.tallies(y, predicted)
        return self.of_sums((tallies.sum(axis=0) - tallies).T)

    def estimate(self, y: NDArray[Any], predicted: NDArray[Any]) -> Estimate:
        return Estimate(self.score(y, predicted), jackknife(self.without_each(y, predicted)))

    def gain(self, y: NDArray[Any], before: NDArray[Any], after: NDArray[Any]) -> Estimate:
        """Both are scored on the same rows, so a row that is hard for both adds no noise."""
        noise = jackknife(self.without_each(y, after) - self.without_each(y, before))
        return Estimate(self.score(y, after) - self.score(y, before), noise)


def squares(y: Vector, predicted: Vector) -> Matrix:
    unit = np.ptp(y) or abs(y[0]) or 1.0
    centred = (y - y.mean()) / unit
    return np.column_stack([np.ones(len(y)), centred, centred**2, ((predicted - y) / unit).clip(-1e20, 1e20) ** 2])


def explained(sums: Matrix) -> Any:
    """R² = 1 − Σ (h − y)² / Σ (y − ȳ)², or 0 if y does not vary."""
    m, total, total_of_squares, missed = sums
    spread = total_of_squares - share(total**2, m)
    return np.where(spread > 1e-9, 1 - missed / np.maximum(spread, 1e-9), 0.0)


def hits(y: NDArray[np.intp], predicted: NDArray[np.intp]) -> Matrix:
    return np.column_stack([predicted == y, np.ones(len(y))])


def accuracy(sums: Matrix) -> Any:
    return share(sums[0], sums[1])


def outcomes_for(classes: range, y: NDArray[np.intp], predicted: NDArray[np.intp]) -> Matrix:
    true, said = y[:, None] == classes, predicted[:, None] == classes
    return np.hstack([said & true, said & ~true, ~said & true]).astype(np.int32)


def f1(sums: Matrix) -> Any:
    tp, fp, fn = np.split(sums, 3)
    return Outcomes(tp, fp, fn, tn=0).f1.mean(axis=0)


R_SQUARED = Measure("R²", squares, explained)
ACCURACY = Measure("accuracy", hits, accuracy)
F1 = Measure("F₁", partial(outcomes_for, range(1, 2)), f1)


def suitable_measure(y: NDArray[Any], K: int) -> Measure:
    """R² for a number. For K classes, accuracy, unless it would reward ignoring a rare one."""
    if not K:
        return R_SQUARED
    if np.bincount(y, minlength=K).min() >= SKEWED * len(y) / K:
        return ACCURACY
    return F1 if K == 2 else Measure("mean F₁", partial(outcomes_for, range(K)), f1)


def baseline(measure: Measure, y: NDArray[Any], m: int, seed: int) -> tuple[str, NDArray[Any]]:
    """The best that can be done with no features at all: its name, and its m predictions."""
    if measure is R_SQUARED:
        return "always the mean", np.full(m, y.mean())
    if measure is ACCURACY:
        return "always the commonest class", np.full(m, np.bincount(y).argmax())
    if measure is F1:  # never saying so would score 0, which any guess beats
        return "always the rare class", np.ones(m, int)
    return "a guess", np.random.default_rng(seed).choice(y, m)
