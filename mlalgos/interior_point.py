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


def interior_point(features: Matrix, y: Vector, C: float) -> Iterator[Solution]:
    """Each step costs about mn², so this suits many examples with few features."""
    X, mu = centre(features)  # θ₀ is free, so moving the origin changes nothing else
    A = np.asfortranarray(y[:, None] * with_ones(X))
    theta: Vector = np.zeros(A.shape[1])
    state: Matrix = np.outer([C / 4, 3 * C / 4, 2, 3], np.ones(len(y)))  # α, β, s, ξ, well away from 0
    while True:
        alpha, _, s, _ = state
        J, pull = cost(A @ theta, float(theta[1:] @ theta[1:]), C), alpha @ A
        bound = alpha.sum() - pull[1:] @ pull[1:] / 2
        gap = abs(J - bound) + abs(pull[0]) * (1 + abs(theta[0]))  # the bound holds only once Σ αy = 0
        pushing = alpha > s * alpha.max()  # of α and s, one is on its way to 0
        yield Solution(np.append(theta[0] - mu @ theta[1:], theta[1:]), alpha * pushing, J, bound, (gap / J) ** 0.5)

        if np.vdot(state[:2], state[2:]) < 1e-15 * J:  # round-off allows no more
            return
        theta, state = newton_step(A, theta, state)


def newton_step(A: Matrix, theta: Vector, state: Matrix) -> tuple[Vector, Matrix]:
    """Aim the products αs and βξ at 0, see how far that gets, and then aim again at what can be reached."""
    duals, slacks = state[:2], state[2:]
    penalised = np.arange(len(theta)) > 0
    ratios = slacks / duals
    weight = 1 / (ratios[0] + ratios[1])
    weighted = A * np.sqrt(weight)[:, None]
    hessian = weighted.T @ weighted
    hessian.flat[:: len(theta) + 1] = hessian.diagonal() * (1 + 1e-14) + penalised  # twin columns stay solvable

    def towards(products: Matrix | float) -> tuple[Vector, Matrix, float]:
        wanted = products / duals - slacks
        push = weight * (wanted[0] - wanted[1])
        d_theta = np.linalg.solve(hessian, (duals[0] + push) @ A - penalised * theta)
        change = np.empty_like(state)
        change[0] = push - weight * (A @ d_theta)
        change[1] = -change[0]
        change[2:] = wanted - ratios * change[:2]
        return d_theta, change, 0.99 / max(0.99, -(change / state).min())  # stop short of any zero

    _, change, t = towards(0.0)
    trial = state + t * change
    now, then = np.vdot(duals, slacks), np.vdot(trial[:2], trial[2:])
    d_theta, change, t = towards((then / now) ** 3 * now / duals.size - t * change[:2] * change[2:])
    return theta + t * d_theta, state + t * change
