"""Learning curves of one table over many splits at once, with the fits that they come from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlalgos.arrays import Matrix, Vector
from mlalgos.curves import Recipe, squared_error, train
from mlalgos.features import PolynomialFeatures, Scaler, mean_and_spread, scale
from mlalgos.paths import ROUGHLY, along_m, lines
from mlalgos.refits import sane_limits, visible_error
from mlalgos.splits import split


@dataclass(frozen=True)
class Splits:
    """Each array has the splits along its first axis. A split's features are scaled by its own training rows."""

    X: Matrix
    y: Matrix
    X_cv: Matrix
    y_cv: Matrix
    places: Matrix  # where to draw the first split's fits
    first: Matrix  # the first feature and y of that split's training rows, as they came

    def held(self, h: Matrix) -> Matrix:
        """Predictions, as (splits, sizes, examples), kept within `sane_limits`."""
        return h.clip(*sane_limits(self.y[:, None]), out=h)

    def cv_error(self, h: Matrix) -> Vector:
        """The median over the splits, for each size."""
        return np.median(visible_error(self.y_cv[:, None], self.held(h)), axis=0)


class Growth(NamedTuple):
    """An entry for each size of training set. Errors are medians over the splits."""

    cv: Vector
    fits: Matrix = np.empty(0)  # h at `places`
    training: Vector = np.empty(0)


def many_splits(X: Matrix, y: Vector, count: int, seed: int, places: Matrix) -> Splits:
    """So many splits of 70:30."""
    rows, cv = map(np.array, zip(*(split(len(y), (0.7, 0.3), count * seed + k) for k in range(count)), strict=True))
    seen = X.take(rows, axis=0)
    mu, s = np.array([mean_and_spread(each) for each in seen]).swapaxes(0, 1)[:, :, None]
    targets: Matrix = y[rows]
    first = np.array([seen[0, :, 0], targets[0]])
    return Splits(scale(seen, mu, s), targets, scale(X[cv], mu, s), y[cv], scale(places, mu[0], s[0]), first)


def polynomial_growth(
    sets: Splits, sizes: Sequence[int], n: int, degree: int, lam: float, cv_only: bool = False
) -> Growth:
    """Linear regression on the scaled powers of the first n features, fitted to the first m rows for each m."""
    powers = PolynomialFeatures(degree=degree, products=False).fit(sets.places[:, :n])

    def terms(X: Matrix) -> Matrix:
        return powers.transform(X[..., :n].reshape(-1, n)).reshape(*X.shape[:-1], -1)

    X, y = terms(sets.X[:, : sizes[-1]]), sets.y[:, : sizes[-1]]
    theta = along_m(X, y, np.array(sizes), lam, Scaler(), ROUGHLY)
    cv = sets.cv_error(lines(theta, terms(sets.X_cv)))
    if cv_only:
        return Growth(cv)
    own = sets.held(lines(theta, X))
    training = [squared_error(y[:, :m], own[:, k, :m]) for k, m in enumerate(sizes)]
    return Growth(cv, lines(theta[0], terms(sets.places)), np.median(training, axis=1))


def model_growth(sets: Splits, sizes: Sequence[int], recipe: Recipe) -> Growth:
    """The same for any other model, one fit at a time, and without the training errors."""
    models = [[train(recipe, X[:m], y[:m]) for m in sizes] for X, y in zip(sets.X, sets.y, strict=True)]
    h = np.array([[fit.predict(X) for fit in fits] for fits, X in zip(models, sets.X_cv, strict=True)])
    return Growth(sets.cv_error(h), np.array([fit.predict(sets.places) for fit in models[0]]))
