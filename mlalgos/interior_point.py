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

OPPOSITE = np.array([[1.0], [-1.0]])  # β falls as α rises


def interior_point(features: Matrix, y: Matrix, C: Vector) -> Iterator[list[Solution]]:
    """Trains a machine for each row of y and its C, side by side. A step costs about mn² for each."""
    X, mu = centre(features)  # θ₀ is free, so moving the origin changes nothing else
    A = np.multiply(y[:, None], with_ones(X).T, order="C")  # each machine's yx, with a column for each example
    theta: Matrix = np.zeros(A.shape[:2])
    state: Matrix = np.empty((len(y), 4, len(X)))  # each machine's α, β, s and ξ, which start well away from 0
    state[:] = (np.outer(C, [1 / 4, 3 / 4, 0, 0]) + np.array([0, 0, 2, 3]))[:, :, None]
    while True:
        alpha, s, weights, now = state[:, 0], state[:, 2], theta[:, 1:], products(state)
        J, pull = cost(np.vecmat(theta, A), np.vecdot(weights, weights), C), np.matvec(A, alpha)
        bound = alpha.sum(axis=1) - np.vecdot(pull[:, 1:], pull[:, 1:]) / 2
        gap = abs(J - bound) + abs(pull[:, 0]) * (1 + abs(theta[:, 0]))  # the bound holds only once Σ αy = 0
        pushing = alpha > s * alpha.max(axis=1, keepdims=True)  # of α and s, one is on its way to 0
        uncentred = theta.copy()
        uncentred[:, 0] -= weights @ mu
        yield list(map(Solution, uncentred, alpha * pushing, J, bound, np.sqrt(gap / J)))

        if not any(going := now > 1e-15 * J):  # past that, round-off allows no more
            return
        d_theta, change, t = newton_step(A, theta, state, now)
        t *= going[:, None]
        theta, state = theta + t * d_theta, state + t[:, None] * change


def products(state: Matrix) -> Vector:
    """Σ αs + Σ βξ, for each machine."""
    halves = state.reshape(len(state), 2, -1)
    return np.vecdot(halves[:, 0], halves[:, 1])


def newton_step(A: Matrix, theta: Matrix, state: Matrix, now: Vector) -> tuple[Matrix, Matrix, Matrix]:
    """Aim the products αs and βξ at 0, see how far that gets, and then aim again at what can be reached."""
    duals, slacks = state[:, :2], state[:, 2:]
    penalised = np.arange(theta.shape[1]) > 0
    ratios = slacks / duals
    weight = 1 / (ratios[:, 0] + ratios[:, 1])
    weighted = A * np.sqrt(weight)[:, None]
    hessian = weighted @ weighted.mT
    diagonal = np.einsum("kjj->kj", hessian)
    diagonal += 1e-14 * diagonal + penalised  # twin columns stay solvable
    alpha, penalty = duals[:, 0], penalised * theta

    def towards(wanted: Matrix) -> tuple[Matrix, Matrix, Matrix]:
        push = weight * (wanted[:, 0] - wanted[:, 1])
        d_theta = np.linalg.solve(hessian, (np.matvec(A, alpha + push) - penalty)[..., None])[..., 0]
        d_duals = (push - weight * np.vecmat(d_theta, A))[:, None] * OPPOSITE
        change = np.concatenate([d_duals, wanted - ratios * d_duals], axis=1)
        return d_theta, change, -0.99 / (change / state).min(axis=(1, 2), initial=-0.99)[:, None]  # short of any zero

    _, change, t = towards(-slacks)
    change *= t[:, None]
    aim = (products(state + change) / now) ** 3 * now / duals[0].size
    return towards((aim[:, None, None] - change[:, :2] * change[:, 2:] / t[:, None]) / duals - slacks)
