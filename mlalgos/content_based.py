"""Content-based recommendation: the items' features are known, and each user gets a linear regression."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mlalgos.arrays import InputError, Matrix, as_floats, require_number
from mlalgos.estimator import Estimator
from mlalgos.features import with_ones
from mlalgos.least_squares import least_squares


def tastes(X: Matrix, Y: Matrix, lam: float) -> Matrix:
    """Row j is the θ⁽ʲ⁾ with the least ½ Σ (θᵀx⁽ⁱ⁾ − y⁽ⁱʲ⁾)² + λ/2 Σₖ₌₁ θₖ², over the items that user j rated."""
    R = ~np.isnan(Y)
    Theta = np.zeros((Y.shape[1], 1 + X.shape[1]))
    Theta[:, 0] = Y[R].mean()  # for a user who has rated nothing
    for j in np.flatnonzero(R.any(axis=0)):
        Theta[j] = least_squares(X[R[:, j]], Y[R[:, j], j], lam)
    return Theta


def predictions(X: Matrix, Theta: Matrix) -> Matrix:
    """(θ⁽ʲ⁾)ᵀx⁽ⁱ⁾, with a row for each item i and a column for each user j."""
    return with_ones(X) @ Theta.T


@dataclass(kw_only=True, eq=False)
class ContentBased(Estimator):
    """`fit(X, Y)` takes a row for each item. X has its features, and Y a column for each user, with NaN for a gap."""

    kind = "regressor"

    lam: float = 1.0

    def predict(self, X: ArrayLike) -> Matrix:
        """Every user's rating of each item in X, which may be new, kept within the scale that `fit` saw."""
        return np.clip(predictions(self._like_training(X), self.theta_), *self.scale_)

    def _learn(self, X: Matrix, y: ArrayLike | None) -> None:
        require_number("lam", self.lam, least=0)
        try:
            Y = np.asarray(y, dtype=float)
        except (TypeError, ValueError) as error:
            raise InputError(f"Y must be a table of numbers, with NaN for a gap: {error}") from error
        if Y.ndim not in (1, 2) or len(Y) != len(X):
            raise InputError(f"Y needs a row for each of the {len(X)} items in X, but its shape is {Y.shape}.")
        if np.isnan(Y).all():
            raise InputError("Nobody has rated anything, so there is nothing to learn from.")
        given = as_floats(Y[~np.isnan(Y)], "Y")
        self.theta_ = tastes(X, Y.reshape(len(X), -1), self.lam)
        self.scale_ = float(given.min()), float(given.max())
