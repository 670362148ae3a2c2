"""PCA beside other lines, on examples that it has not seen, and for a classifier. X is normalised."""

from timeit import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.arrays import Matrix, Vector
from mlalgos.features import with_ones
from mlalgos.logistic import LogisticRegression, cost_and_gradient, targets_for

MAX_STEPS = 50


class Score(NamedTuple):
    training: float  # the share that is right
    cv: float


def directions(degrees: ArrayLike) -> Matrix:
    """A unit vector in the plane for each angle, as a row."""
    angles = np.radians(np.array(degrees, float, ndmin=1))
    return np.column_stack([np.cos(angles), np.sin(angles)]).round(15)


def angle_of(u: Vector) -> float:
    """The angle of the line along u, from 0° to 180°."""
    radians = float(np.arctan2(u[1], u[0]))
    return float(np.degrees(radians)) % 180


def regression_slope(Sigma: Matrix) -> float:
    """Σ₁₂ / Σ₁₁, of the line that best predicts x₂ from x₁."""
    return float(Sigma[0, 1] / Sigma[0, 0]) if Sigma[0, 0] else 0.0


def retained_of(X: Matrix, Z: Matrix) -> Vector:
    """Σ ‖x_approx‖² / Σ ‖x‖² for k = 1, 2, …, where Z holds the projections of any examples X."""
    return np.cumsum(np.einsum("ij,ij->j", Z, Z)) / (np.einsum("ij,ij->", X, X) or 1)


def scored(X: Matrix, y: Vector, m: int, lam: float) -> Score:
    """Logistic regression's accuracy on the first m examples, which it is trained on, and on the rest."""
    model = LogisticRegression(lam=lam, solver="lbfgs", n_steps=MAX_STEPS, tol=1e-3).fit(X[:m], y[:m])
    right: NDArray[np.bool_] = model.predict(X) == y
    return Score(right[:m].mean(), right[m:].mean())


def seconds_a_step(X: Matrix, y: Vector) -> float:
    """The time to find J and ∇J once, which is most of a step. Other work may slow a try, so it takes the least."""
    design, targets = with_ones(X), targets_for(y, np.unique(y))
    theta = np.full((*targets.shape[:-1], design.shape[1]), 0.01)
    return min(repeat(lambda: cost_and_gradient(theta, design, targets), number=1, repeat=4))
