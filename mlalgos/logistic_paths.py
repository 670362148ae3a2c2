"""Many logistic regressions that differ a little, each started from the last. X is the design matrix."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

import numpy as np

from mlalgos.arrays import Matrix, Vector
from mlalgos.logistic import cost_and_gradient, curvature
from mlalgos.optimizers import Map, newton

MAX_STEPS = 200
SETTLED = 1e-6  # a step that gains less than this share of J is the last, since it leaves about the square of that


def refit(theta: Vector, X: Matrix, y: Vector, lam: float) -> Vector:
    """The θ with the lowest J, by Newton's method from one nearby. It needs λ > 0, and features of about size 1."""

    def inverse_at(theta: Vector) -> Map:
        return partial(np.linalg.solve, curvature(theta, X, lam))

    last = np.inf
    for step in islice(newton(partial(cost_and_gradient, X=X, y=y, lam=lam), theta, inverse_at), MAX_STEPS):
        if last - step.cost <= SETTLED * step.cost:
            break
        last = step.cost
    return step.theta


def along_lambda(X: Matrix, y: Vector, lams: Sequence[float]) -> Matrix:
    """A row of θ for each λ. The largest goes first, since its θ is nearest to 0."""
    theta: Vector = np.zeros(X.shape[1])
    X, found = np.asfortranarray(X), {}  # each column in one piece, which suits the formulas
    for lam in sorted(lams, reverse=True):
        found[lam] = theta = refit(theta, X, y, lam)
    return np.array([found[lam] for lam in lams])
