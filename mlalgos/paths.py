"""Many least-squares fits for about the price of one: along λ, the degree, or m. X has no column of ones.

Each gives a row of θ for each fit. Where the short cut would lose half the digits, that fit is made on its own.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Matrix, Vector
from mlalgos.features import Scaler, centre
from mlalgos.least_squares import ALIKE, least_squares
from mlalgos.linear import unscaled


def along_lambda(X: Matrix, y: Vector, lams: Vector) -> Matrix:
    """With XᵀX = V diag(d) Vᵀ, θ = V diag(1 / (d + λ)) Vᵀ Xᵀy: one factorisation serves every λ."""
    centred, mu = centre(X)
    d, V = np.linalg.eigh(centred.T @ centred)
    sound = d[0] + lams > ALIKE * d[-1]
    slopes = ((y - y.mean()) @ centred @ V / (d + lams[sound, None])) @ V.T
    theta = np.empty((len(lams), len(mu) + 1))
    theta[sound] = np.column_stack([y.mean() - slopes @ mu, slopes])
    for k in np.flatnonzero(~sound):
        theta[k] = least_squares(X, y, lams[k])
    return theta


def along_degree(x: Matrix, y: Matrix, degree: int, lam: float = 0.0) -> Matrix:
    """θ for the polynomial of each degree from 1, padded with zeros: (sets, degrees, degree + 1).

    x and y have a row for each training set. With X = QR, dropping X's last columns drops those of Q and R too,
    so one factorisation serves every degree.
    """
    X = powers(x, degree)
    extra = np.broadcast_to(np.sqrt(lam) * np.eye(degree + 1)[1:], (len(X), degree, degree + 1))  # λθⱼ², as examples
    Q, R = np.linalg.qr(np.concatenate([X, extra], axis=1))
    new = np.abs(R.diagonal(axis1=1, axis2=2))  # how much of each column the earlier ones cannot make
    sound = (new > ALIKE * np.linalg.norm(R, axis=1)).all(axis=1)
    theta = np.zeros((len(X), degree, degree + 1))
    parts = np.linalg.inv(R[sound]) * (y[sound, None] @ Q[sound, : x.shape[1]])
    theta[sound] = np.cumsum(parts, axis=2).transpose(0, 2, 1)[:, 1:]
    for k in np.flatnonzero(~sound):
        for d in range(1, degree + 1):
            theta[k, d - 1, : d + 1] = least_squares(X[k, :, 1 : d + 1], y[k], lam)
    return theta


def powers(x: Matrix, degree: int) -> Matrix:
    """1, x, x², … along a new last axis."""
    return np.vander(x.ravel(), degree + 1, increasing=True).reshape(*x.shape, -1)


def running_gram(X: Matrix, y: Vector, sizes: NDArray[np.intp]) -> tuple[Matrix, Matrix]:
    """μ and (A − μ)ᵀ(A − μ) for the first m rows of A = [X y], for each m in rising sizes. Each row is read once."""
    blocks = []
    for a, b in pairwise([0, *sizes]):
        A = np.ones((b - a, X.shape[1] + 2))  # the column of ones makes AᵀA hold the columns' sums too
        np.subtract(X[a:b], X[0], out=A[:, 1:-1])  # measuring from a row that every fit uses keeps the sums small
        A[:, -1] = y[a:b] - y[0]
        blocks.append(A.T @ A)
    gram = np.cumsum(blocks, axis=0)
    means = gram[:, 0, 1:] / sizes[:, None]
    return np.append(X[0], y[0]) + means, gram[:, 1:, 1:] - gram[:, 1:, :1] * means[:, None, :]


def along_m(X: Matrix, y: Vector, sizes: NDArray[np.intp], lam: float, scaler: Scaler | None = None) -> Matrix:
    """θ from the first m rows, for each m in rising sizes, in the units of X.

    Dividing xⱼ by its standard deviation sⱼ is the same as charging λsⱼ² for θⱼ², so a scaler costs nothing.
    """
    n = X.shape[1]
    means, both = running_gram(X, y, sizes)
    gram, Xy = both[:, :n, :n], both[:, :n, n]
    squares = gram.diagonal(axis1=1, axis2=2)
    varies = squares > sizes[:, None] * (np.finfo(float).eps * means[:, :n]) ** 2
    charge = lam * squares / np.maximum(sizes - scaler.ddof, 1)[:, None] if scaler else np.full_like(squares, lam)
    length = np.sqrt(np.where(varies, squares + charge, np.inf))  # a constant gets θⱼ = 0
    A = gram / length[:, :, None] / length[:, None, :]
    A[:, range(n), range(n)] = 1  # with its charge, each column is now of length 1
    d = np.linalg.eigvalsh(A)
    sound = d[:, 0] > ALIKE * d[:, -1]
    slopes = np.zeros_like(Xy)
    slopes[sound] = np.linalg.solve(A[sound], (Xy / length)[sound, :, None])[..., 0] / length[sound]
    theta = np.column_stack([means[:, n] - np.sum(slopes * means[:, :n], axis=1), slopes])
    for k in np.flatnonzero(~sound):
        theta[k] = alone(X[: sizes[k]], y[: sizes[k]], lam, scaler)
    return theta


def alone(X: Matrix, y: Vector, lam: float, scaler: Scaler | None) -> Vector:
    """One careful fit, in the units of X."""
    if scaler is None:
        return least_squares(X, y, lam)
    fitted = Scaler(ddof=scaler.ddof).fit(X)
    return unscaled(least_squares(fitted.transform(X), y, lam), fitted.mean_, fitted.scale_)
