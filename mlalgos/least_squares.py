"""The θ with the least squared error, in one step: as on paper, and as floating point needs it."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from mlalgos.arrays import Matrix, Vector
from mlalgos.features import centre

# From the residuals at some θ₁…θₙ (less their mean), and that θ, to the change that minimises J.
Solver: TypeAlias = Callable[[Vector, Vector], Vector]

ALIKE = 1e-7  # solving through XᵀX is sound while its smallest eigenvalue is at least this share of its largest
DISTINCT = 1e-3  # and above this share it needs no second pass


def normal_matrix(X: Matrix, lam: float = 0.0) -> Matrix:
    """XᵀX + λL, where L is the identity matrix with a 0 for θ₀."""
    L = np.eye(X.shape[1])
    L[0, 0] = 0
    return X.T @ X + lam * L


def normal_equation(X: Matrix, y: Vector, lam: float = 0.0) -> Vector:
    """θ = (XᵀX + λL)⁻¹ Xᵀy, with the pseudo-inverse in case there is no inverse."""
    return np.linalg.pinv(normal_matrix(X, lam), rtol=1e-14, hermitian=True) @ (X.T @ y)


def least_squares(features: Matrix, y: Vector, lam: float = 0.0) -> Vector:
    """The normal equation's θ, keeping the digits that forming XᵀX can lose. Takes no column of ones."""
    m = len(y)
    mu = np.ones(m).dot(features) / m
    solve, precise = quick_solver(features, mu, lam) or (careful_solver(features, lam), False)
    theta = np.zeros(len(mu) + 1)

    def fit(residuals: Vector) -> None:
        mean = residuals.sum() / m
        change = solve(residuals - mean, theta[1:])
        theta[0] += mean - mu.dot(change)  # the best line passes through the means
        theta[1:] += change

    fit(y)
    if not precise:  # fitting what is left over wins back most of the round-off
        fit(y - (features.dot(theta[1:]) + theta[0]))
    return theta


def quick_solver(X: Matrix, mu: Vector, lam: float) -> tuple[Solver, bool] | None:
    """Solves through XᵀX, and says if a dozen digits survive. None if the columns are so alike that half are lost."""
    m, n = X.shape
    if m <= n and lam == 0:
        return None
    gram = X.T @ X
    gram.flat[:: n + 1] += lam  # along the diagonal
    length = np.sqrt(gram.diagonal())[:, None]
    if not length.all():
        return None
    centred = gram - m * mu[:, None] * mu
    eigenvalues, V = np.linalg.eigh(centred / (length * length.T))
    share = eigenvalues[0] / max(eigenvalues[-1], 1)
    if share < ALIKE:
        return None
    V = V / length
    return lambda residuals, theta: V.dot((residuals.dot(X) - lam * theta).dot(V) / eigenvalues), share > DISTINCT


def careful_solver(features: Matrix, lam: float) -> Solver:
    """Solves by the SVD of X itself, so it copes with columns that are nearly or exactly redundant."""
    m, n = features.shape
    X, mu = centre(features)
    if lam > 0:
        X = np.vstack([X, np.sqrt(lam) * np.eye(n)])  # λθⱼ² is the squared error of one more example
    length = np.linalg.norm(X, axis=0)
    length[length <= np.finfo(float).eps * np.sqrt(m) * np.abs(mu)] = np.inf  # a constant gets θⱼ = 0
    U, S, Vt = np.linalg.svd(X / length, full_matrices=False)
    # A direction is redundant if it is no longer than the round-off in the columns that make it up.
    column_round_off = np.finfo(float).eps * np.sqrt(m) * np.abs(mu) / length
    round_off = 8 * np.finfo(float).eps * np.sqrt(n) * S[0] + 2 * np.abs(Vt) @ column_round_off
    inverse = np.divide(1, S, out=np.zeros_like(S), where=round_off < S)

    def solve(residuals: Vector, theta: Vector) -> Vector:
        if lam > 0:
            residuals = np.append(residuals, -np.sqrt(lam) * theta)
        return (residuals @ U * inverse) @ Vt / length

    return solve
