"""One experiment run on many training sets at once, to see what is luck and what is not."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Matrix, Vector
from mlalgos.curves import squared_error
from mlalgos.paths import along_degree, powers


def draws(rows: int, count: int, size: int, seed: int = 0) -> NDArray[np.intp]:
    """`count` random samples of `size` row numbers, a row each. No sample holds a row twice."""
    (rng,) = np.random.default_rng(seed).spawn(1)  # its own stream: the rows may have been picked by this seed too
    return np.array([rng.choice(rows, size, replace=False) for _ in range(count)])


@dataclass(frozen=True)
class Polynomials:
    """A fit of each degree to each training set. The other fields have a row for each set."""

    theta: Matrix  # (sets, degrees, terms)
    middle: Matrix
    reach: Matrix
    lowest: Matrix
    highest: Matrix

    def predict(self, x: Matrix) -> Matrix:
        """h as (sets, degrees, examples). x is one row for all the sets, or a row for each."""
        terms = powers((x - self.middle) / self.reach, self.theta.shape[2] - 1)
        return np.clip(self.theta @ terms.transpose(0, 2, 1), self.lowest[..., None], self.highest[..., None])

    def last(self) -> "Polynomials":
        """The highest degree alone."""
        return replace(self, theta=self.theta[:, -1:])


def fit_polynomials(x: Matrix, y: Matrix, degree: int, lam: float = 0.0) -> Polynomials:
    """Degrees 1 to `degree` for each row of x and y, with x rescaled so that its training set runs from −1 to 1."""
    reach = np.ptp(x, axis=1, keepdims=True) / 2
    middle = x.min(axis=1, keepdims=True) + reach
    reach = np.where(reach > 0, reach, 1)
    theta = along_degree((x - middle) / reach, y, degree, lam)
    return Polynomials(theta, middle, reach, *sane_limits(y))


def sane_limits(y: Matrix) -> tuple[Matrix, Matrix]:
    """Where to hold h: within half of y's range beyond the lowest and the highest y in training.

    A high power can shoot off to millions just past the training set, and one such guess would swamp any average.
    """
    lowest, highest = y.min(axis=-1, keepdims=True), y.max(axis=-1, keepdims=True)
    return lowest - (highest - lowest) / 2, highest + (highest - lowest) / 2


def sane_error(training_y: Vector) -> Callable[[Vector, Vector], float]:
    """`squared_error`, once h is held within the limits that these targets set."""
    lowest, highest = sane_limits(training_y)
    return lambda y, h: squared_error(y, np.minimum(np.maximum(h, lowest), highest))


def errors(h: Matrix, y: Matrix) -> Matrix:
    """J = 1/2m Σ (h − y)², with no λ term, along the last axis."""
    return np.mean((h - y) ** 2, axis=-1) / 2


def bias_and_variance(h: Matrix, y: Vector) -> tuple[Vector, Vector]:
    """The refits' mean error in two parts: that of their average h̄, and their spread about it.

    h has the refits along its first axis. The first part is bias and noise together, and the second is variance.
    """
    average = h.mean(axis=0)
    return errors(average, y), errors(h, average).mean(axis=0)


def chance_margin(differences: Vector) -> float:
    """How far the mean of these may stray from its true value by chance: three standard errors."""
    return float(3 * differences.std(ddof=1) / np.sqrt(len(differences)))
