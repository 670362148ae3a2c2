"""Finding a column that gives the target away: one that predicts it almost perfectly with no help."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Vector
from mlalgos.doctor.measures import R_SQUARED, Measure

BINS = 30
FEWEST_ROWS = 10  # in the cross-validation set; on fewer, some column is often right by luck


class Leak(NamedTuple):
    column: str
    score: float  # on the cross-validation set, from this column alone


def look_up(x: Vector, y: NDArray[Any], new: Vector, K: int) -> NDArray[Any]:
    """For each new x, the mean target, or the commonest class, of the training rows with the nearest x."""
    values, group = np.unique(x, return_inverse=True)
    if K:
        answers: NDArray[Any] = np.bincount(group * K + y, minlength=len(values) * K).reshape(-1, K).argmax(axis=1)
    else:
        answers = np.bincount(group, y) / np.bincount(group)
    return answers[np.searchsorted(values[:-1] / 2 + values[1:] / 2, new)]


def score_alone(x: Vector, y: NDArray[Any], x_cv: Vector, y_cv: NDArray[Any], measure: Measure, K: int) -> float:
    """The better of two look-ups: by exact value, and by bins, which smooth over noise. A gap is a value too."""
    edges = np.sort(x[~np.isnan(x)])
    edges = edges[:: 1 + len(edges) // BINS]
    exact = [np.nan_to_num(values, nan=-1e300) for values in (x, x_cv)]
    binned = [np.searchsorted(np.append(-1e299, edges), values, "right").astype(float) for values in exact]
    return max(measure.score(y_cv, look_up(seen, y, new, K)) for seen, new in (exact, binned))


def gives_it_away(score: float, baseline: float, measure: Measure) -> bool:
    """Does one column remove nine tenths of the baseline's error? Squared error shrinks faster, so it needs more."""
    return 1 - score <= (0.05 if measure is R_SQUARED else 0.1) * (1 - max(baseline, 0)) and score > baseline
