"""One experiment run on many training sets at once, to see what is luck and what is not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.arrays import Matrix, Vector
from mlalgos.curves import squared_error
from mlalgos.paths import ROUGHLY, along_degree, along_lambda, powers

ROUND_OFF = 1e-10  # as a share of y


def draws(rows: int, count: int, size: int, seed: int = 0) -> NDArray[np.intp]:
    """`count` random samples of `size` row numbers, a row each. No sample holds a row twice."""
    (rng,) = np.random.default_rng(seed).spawn(1)  # its own stream: the rows may have been picked by this seed too
    return np.array([rng.choice(rows, size, replace=False) for _ in range(count)])


@dataclass(frozen=True)
class Polynomials:
    """Several fits to each training set. The other fields have a row for each set."""

    theta: Matrix  # (sets, fits, terms)
    middle: Matrix
    reach: Matrix
    lowest: Matrix
    highest: Matrix

    def predict(self, x: Matrix) -> Matrix:
        """h as (sets, fits, examples). x is one row for all the sets, or a row for each."""
        h = self.theta @ powers((x - self.middle) / self.reach, self.theta.shape[2] - 1).mT
        return h.clip(self.lowest[..., None], self.highest[..., None], out=h)

    def pick(self, sets: ArrayLike, fits: ArrayLike) -> "Polynomials":
        """One fit from each of the named sets."""
        k, j = np.asarray(sets), np.asarray(fits)
        return Polynomials(self.theta[k, j, None], self.middle[k], self.reach[k], self.lowest[k], self.highest[k])


def fit_polynomials(x: Matrix, y: Matrix, degree: int, lams: Sequence[float] = ()) -> Polynomials:
    """For each row of x and y, a fit of each degree from 1; or, given `lams`, one of this degree for each λ.

    x is rescaled so that each training set runs from −1 to 1.
    """
    reach = np.ptp(x, axis=1, keepdims=True) / 2
    middle = x.min(axis=1, keepdims=True) + reach
    reach = np.where(reach > 0, reach, 1)
    scaled = (x - middle) / reach
    if lams:
        sets = zip(powers(scaled, degree)[..., 1:], y, strict=True)
        theta = np.array([along_lambda(X, targets, np.array(lams), ROUGHLY) for X, targets in sets])
    else:
        theta = along_degree(scaled, y, degree)
    return Polynomials(theta, middle, reach, *sane_limits(y))


def sane_limits(y: Matrix) -> tuple[Matrix, Matrix]:
    """Where to hold h: within half of y's range beyond the lowest and the highest y in training.

    A high power can shoot off to millions just past the training set, and one such guess would swamp any average.
    """
    lowest, highest = y.min(axis=-1, keepdims=True), y.max(axis=-1, keepdims=True)
    return lowest - (highest - lowest) / 2, highest + (highest - lowest) / 2


def visible_error(y: Matrix, h: Matrix) -> Matrix:
    """`squared_error`, but 0 where it is only round-off. So perfect fits tie, and chance does not rank them."""
    J = squared_error(y, h)
    return np.where((ROUND_OFF * np.abs(y).max()) ** 2 < J, J, 0.0)


def bias_and_variance(h: Matrix, y: Vector) -> tuple[Vector, Vector]:
    """The refits' mean error in two parts: that of their average h̄, and their spread about it.

    h has the refits along its first axis. The first part is bias and noise together, and the second is variance.
    """
    average = h.mean(axis=0)
    return visible_error(y, average), visible_error(average, h).mean(axis=0)


def chance_margin(differences: Vector) -> float:
    """How far the mean of these may stray from its true value by chance: three standard errors."""
    return float(3 * differences.std(ddof=1) / np.sqrt(len(differences)))
