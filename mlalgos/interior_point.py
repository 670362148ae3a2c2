"""The linear SVM and its dual, solved together by Mehrotra's interior-point method.

Each example has a shortfall ξ and a surplus s, with yθᵀx = 1 − ξ + s, and a push α with β = C − α to spare.
At the optimum θ = Σ αyx and αs = βξ = 0. Newton's method drives those products to 0 while all four stay
positive. It takes a few dozen steps whatever C and the features' units are, where SMO can take millions.
"""

from collections.abc import Iterator

import numpy as np

from mlalgos.arrays import Matrix, Vector
from mlalgos.features import centre, with_ones
from mlalgos.margin import Solution, cost

NEARLY = 0.995  # a step goes at most this share of the way to any zero


def interior_point(features: Matrix, y: Matrix, C: Vector) -> Iterator[Solution]:
    """A step costs about mn². Given several rows of y and a C for each, it trains their machines side by side."""
    X, mu = centre(features)  # θ₀ is free, so moving the origin changes nothing else
    A = np.multiply(y[..., None, :], with_ones(X).T, order="C")  # yx, with a column for each example
    theta: Matrix = np.zeros(A.shape[:-1])
    state: Matrix = np.empty((4, *y.shape))  # α, β, s and ξ, which start well away from 0
    state[0], state[1], state[2], state[3] = C[..., None] / 4, 3 * C[..., None] / 4, 2, 3
    while True:
        alpha, s, weights = state[0], state[2], theta[..., 1:]
        J, pull = cost(np.vecmat(theta, A), np.vecdot(weights, weights), C), np.matvec(A, alpha)
        bound = alpha.sum(axis=-1) - np.vecdot(pull[..., 1:], pull[..., 1:]) / 2
        gap = abs(J - bound) + abs(pull.T[0]) * (1 + abs(theta.T[0]))  # the bound holds only once Σ αy = 0
        pushing = alpha > s * alpha.max(axis=-1, keepdims=True)  # of α and s, one is on its way to 0
        uncentred = theta.copy()
        uncentred.T[0] -= weights.dot(mu)
        yield Solution(uncentred, alpha * pushing, J, bound, (gap / J) ** 0.5)

        now = products(state)
        if not np.count_nonzero(going := now > 1e-15 * J):  # past that, round-off allows no more
            return
        pull[..., 1:] -= weights  # what is unmet of θ = Σ αyx and Σ αy = 0
        d_theta, change, t = newton_step(A, pull, state, now)
        t = (t * going)[..., None]
        theta, state = theta + t * d_theta, state + t * change


def products(state: Matrix) -> Vector:
    """Σ αs + Σ βξ"""
    both = np.vecdot(state[:2], state[2:])
    return both[0] + both[1]


def newton_step(A: Matrix, unmet: Matrix, state: Matrix, now: Vector) -> tuple[Matrix, Matrix, Vector]:
    """Aim the products αs and βξ at 0, see how far that gets, and then aim again at what can be reached."""
    duals, slacks = state[:2], state[2:]
    ratios = slacks / duals
    weight = 1 / (ratios[0] + ratios[1])
    weighted = A * np.sqrt(weight)[..., None, :]
    hessian = weighted @ weighted.mT
    diagonal = hessian.reshape(*unmet.shape[:-1], -1)[..., :: A.shape[-2] + 1]
    diagonal *= 1 + 1e-14  # twin columns stay solvable
    diagonal[..., 1:] += 1

    def towards(wanted: Matrix) -> tuple[Matrix, Matrix, Vector]:
        push = weight * (wanted[0] - wanted[1])
        d_theta = np.linalg.solve(hessian, (np.matvec(A, push) + unmet)[..., None])[..., 0]
        d_alpha = push - weight * np.vecmat(d_theta, A)
        d_duals = np.array([d_alpha, -d_alpha])  # β falls as α rises
        change = np.concatenate([d_duals, wanted - ratios * d_duals])
        return d_theta, change, -NEARLY / (change / state).min(axis=(0, -1), initial=-NEARLY)

    _, change, t = towards(-slacks)
    left = 1 - t + t * t * products(change) / now  # the share of the products that such a step would leave
    aim = left**3 * now / (2 * A.shape[-1])
    return towards((aim[..., None] - change[:2] * change[2:]) / duals - slacks)
