"""The θ with the least squared error, in one step: as on paper, and as floating point needs it."""

from collections.abc import Callable
from math import sqrt

import numpy as np

from mlalgos.arrays import Matrix, Vector
from mlalgos.features import centre

type Solver = Callable[[Vector], Vector]  # multiplies by (XᵀX + λI)⁻¹, for features less their means

ALIKE = 1e-7  # solving through XᵀX is sound while its smallest eigenvalue is at least this share of its largest
DISTINCT = 1e-3  # and above this share it needs no second pass
EPSILON = float(np.finfo(float).eps)
BLOCK = 2048  # rows that are factorised at a time, few enough to stay in the processor's cache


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
    theta = quick_theta(features, y, lam)
    return careful_theta(features, y, lam) if theta is None else theta


def residuals(theta: Vector, features: Matrix, y: Vector) -> Vector:
    """y − h(x)"""
    return y - (features.dot(theta[1:]) + theta[0])


def corrected(theta: Vector, left: Vector, X: Matrix, mu: Vector, solve: Solver, lam: float) -> Vector:
    """θ, plus the best fit to the residuals that it left. After a first fit, this wins back most of the round-off."""
    mean = left.sum() / len(left)
    change = solve((left - mean) @ X - lam * theta[1:])
    return theta + np.concatenate([[mean - mu.dot(change)], change])  # the best line passes through the means


def quick_theta(X: Matrix, y: Vector, lam: float) -> Vector | None:
    """θ through XᵀX, or None if the columns are so alike that half the digits would be lost."""
    m, n = X.shape
    if m <= n and lam == 0:
        return None
    gram = X.T @ X
    gram.flat[:: n + 1] += lam  # along the diagonal
    length = np.sqrt(gram.diagonal())
    if not length.all():
        return None
    mu, lengths = np.ones(m).dot(X) / m, length[:, None] * length
    centred = gram - m * mu[:, None] * mu
    inverse, share = inverse_and_share(centred / lengths)
    if share > ALIKE:
        solve = (inverse / lengths).dot
    elif lam == 0 and (pseudo_inverse := without_repeats(centred, X, mu)) is not None:
        solve = pseudo_inverse.dot
    else:
        return None
    theta = corrected(np.zeros(n + 1), y, X, mu, solve, lam)
    return theta if share > DISTINCT else corrected(theta, residuals(theta, X, y), X, mu, solve, lam)


def inverse_and_share(A: Matrix) -> tuple[Matrix, float]:
    """A⁻¹, and a floor under A's smallest eigenvalue as a share of its largest (or of 1). It is 0 if A is singular."""
    try:
        inverse = np.linalg.inv(A)
    except np.linalg.LinAlgError:
        return A, 0.0
    return inverse, 1 / sqrt(max(float(np.vdot(A, A)), 1) * float(np.vdot(inverse, inverse)))


def without_repeats(centred: Matrix, X: Matrix, mu: Vector) -> Matrix | None:
    """XᵀX's pseudo-inverse, if its only fault is that some columns are exact blends of others. Otherwise None."""
    m, squares = len(X), centred.diagonal()
    if not (squares > DISTINCT**2 * m * mu**2).all():  # a mean has swamped its column
        return None
    length = np.sqrt(squares)
    eigenvalues, V = np.linalg.eigh(centred / (length[:, None] * length))
    shares = eigenvalues / max(eigenvalues[-1], (m * mu**2 / squares).max())
    sound = shares > ALIKE
    if (shares[~sound] > ALIKE**2).any():  # nearly a blend, but with something of its own
        return None
    W, blends = V[:, sound] / length[:, None], V[:, ~sound].T / length
    inverse = (W / eigenvalues[sound]).dot(W.T)

    # XᵀX has too few digits to tell "exactly" from "very nearly", so the blends are tried on X itself.
    def left_by(blends: Matrix) -> Matrix:
        left = blends.dot(X.T)
        return left - left.sum(axis=1, keepdims=True) / m

    blends -= left_by(blends).dot(X).dot(inverse)
    left, noise = left_by(blends), EPSILON * sqrt(m) * np.abs(mu)
    exact = np.sqrt(np.vecdot(left, left)) <= round_off(V[:, ~sound].T, sqrt(eigenvalues[-1]), noise / length)
    return inverse if exact.all() else None


def round_off(directions: Matrix, longest: float, noise: Vector) -> Vector:
    """The round-off in the columns that make up each direction. One that is no longer than this is redundant."""
    return 8 * EPSILON * sqrt(len(noise)) * longest + 2 * np.abs(directions) @ noise


def careful_theta(features: Matrix, y: Vector, lam: float) -> Vector:
    """θ without forming XᵀX, so it copes with columns that are nearly or exactly redundant."""
    m, n = features.shape
    examples, means = centre(np.column_stack([features, y]))
    R = triangle(examples)
    if lam > 0:
        R = np.vstack([R, np.sqrt(lam) * np.eye(n, n + 1)])  # λθⱼ² is the squared error of one more example
    X, mu = R[:, :-1], means[:-1]
    length, noise = np.linalg.norm(X, axis=0), EPSILON * sqrt(m) * np.abs(mu)
    length[length <= noise] = np.inf  # a constant gets θⱼ = 0
    U, S, Vt = np.linalg.svd(X / length, full_matrices=False)
    inverse = np.divide(1, S, out=np.zeros_like(S), where=round_off(Vt, S[0], noise / length) < S)
    W = Vt.T * inverse / length[:, None]  # XᵀX's pseudo-inverse is W Wᵀ
    slopes = W @ (R[:, -1] @ U)
    theta = np.append(means[-1] - mu @ slopes, slopes)
    return corrected(theta, residuals(theta, features, y), examples[:, :-1], mu, lambda v: W @ (v @ W), lam)


def triangle(A: Matrix) -> Matrix:
    """The R of A = QR: a few rows that stand for all of A's, since ‖Rv‖ = ‖Av‖ for every v."""
    rows = max(BLOCK, 8 * A.shape[1])
    if len(A) <= rows:
        return np.asarray(np.linalg.qr(A, mode="r"))
    return triangle(np.vstack([triangle(A[start : start + rows]) for start in range(0, len(A), rows)]))
