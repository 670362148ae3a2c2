"""Many least-squares fits for about the price of one: along λ, the degree, or m. X has no column of ones.

Each gives a row of θ for each fit. Where XᵀX's least eigenvalue is under `alike` times its greatest, the short cut
would lose too many digits, and that fit is made on its own.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Matrix, Vector
from mlalgos.features import Scaler, centre
from mlalgos.least_squares import ALIKE, least_squares
from mlalgos.linear import unscaled

ROUGHLY = 1e-12  # an `alike` that keeps about four digits, which is enough for a chart
NOTHING_NEW = 1e-10  # a column with a smaller share of its own is made of the earlier ones, round-off aside


def along_lambda(X: Matrix, y: Vector, lams: Vector, alike: float = ALIKE) -> Matrix:
    """With XᵀX = V diag(d) Vᵀ, θ = V diag(1 / (d + λ)) Vᵀ Xᵀy: one factorisation serves every λ."""
    centred, mu = centre(X)
    d, V = np.linalg.eigh(centred.T @ centred)
    sound, mean = d[0] + lams > alike * d[-1], y.mean()
    slopes = ((y - mean) @ centred @ V / (d + lams[sound, None])) @ V.T
    theta = np.empty((len(lams), len(mu) + 1))
    theta[sound, 0], theta[sound, 1:] = mean - slopes @ mu, slopes
    for k in np.flatnonzero(~sound):
        theta[k] = least_squares(X, y, lams[k])
    return theta


def powers(x: Matrix, degree: int) -> Matrix:
    """1, x, x², … along a new last axis."""
    terms = np.ones((degree + 1, *x.shape))
    for j in range(degree):
        np.multiply(terms[j], x, out=terms[j + 1])
    return np.moveaxis(terms, 0, -1)


def along_degree(x: Matrix, y: Matrix, degree: int) -> Matrix:
    """θ for the polynomial of each degree from 1, padded with zeros: (sets, degrees, degree + 1).

    x and y have a row for each training set. With X = QR, θ = R⁻¹Qᵀy. Dropping X's last columns drops those of Q
    and R too, so one factorisation serves every degree. Once a fit passes through every x, higher powers get θⱼ = 0.
    """
    (sets, m), n = x.shape, degree + 1
    both = np.zeros((sets, max(m, n), n + 1))  # rows of zeros change no fit
    both[:, :m, :n], both[:, :m, n] = powers(x, degree), y
    triangle = np.asarray(np.linalg.qr(both, mode="r"))  # its last column is Qᵀy
    R, Qy = triangle[:, :n, :n], triangle[:, :n, n:]
    new = np.abs(R.diagonal(axis1=1, axis2=2)) > NOTHING_NEW * np.linalg.norm(R, axis=1)
    used = np.logical_and.accumulate(new, axis=1)[:, None]
    parts = np.linalg.inv(np.where(used, R, np.eye(n))) * (Qy.mT * used)
    return np.cumsum(parts, axis=2).mT[:, 1:]


def running_gram(X: Matrix, y: Matrix, sizes: NDArray[np.intp]) -> tuple[Matrix, Matrix]:
    """μ and (A − μ)ᵀ(A − μ) for the first m rows of A = [X y], for each m in rising sizes. Each row is read once."""
    first = np.append(X[..., :1, :], y[..., :1, None], axis=-1)  # measuring from a row of every fit keeps sums small
    *stack, _, n = X.shape
    gram, total = np.empty((*stack, len(sizes), n + 2, n + 2)), np.zeros(1)
    for k, (a, b) in enumerate(pairwise([0, *sizes])):
        A = np.empty_like(X, shape=(*stack, b - a, n + 2))
        A[..., 0] = 1  # so that AᵀA holds the columns' sums too
        np.subtract(X[..., a:b, :], first[..., :-1], out=A[..., 1:-1])
        np.subtract(y[..., a:b], first[..., -1], out=A[..., -1])
        gram[..., k, :, :] = total = total + A.mT @ A
    means = gram[..., 0, 1:] / sizes[:, None]
    return first + means, gram[..., 1:, 1:] - gram[..., 1:, :1] * means[..., None, :]


def along_m(
    X: Matrix, y: Matrix, sizes: NDArray[np.intp], lam: float, scaler: Scaler | None = None, alike: float = ALIKE
) -> Matrix:
    """θ from the first m rows, for each m in rising sizes, in the units of X. X and y may be stacks of training sets.

    Dividing xⱼ by its standard deviation sⱼ is the same as charging λsⱼ² for θⱼ², so a scaler costs nothing.
    """
    n = X.shape[-1]
    means, both = running_gram(X, y, sizes)
    mu, gram, Xy = means[..., :n], both[..., :n, :n], both[..., :n, n]
    squares = gram.diagonal(axis1=-2, axis2=-1)
    varies = squares > sizes[:, None] * (np.finfo(float).eps * mu) ** 2
    charge = lam * squares / np.maximum(sizes - scaler.ddof, 1)[:, None] if scaler else np.full_like(squares, lam)
    length = np.sqrt(np.where(varies, squares + charge, np.inf))  # a constant gets θⱼ = 0
    A = gram / length[..., :, None] / length[..., None, :]
    A[..., range(n), range(n)] = 1  # with its charge, each column is now of length 1
    sound = np.all(~varies | (charge / length**2 > alike * n), axis=-1)  # no eigenvalue is below the least charge
    d = np.linalg.eigvalsh(A[~sound])
    sound[~sound] = d[:, 0] > alike * d[:, -1]
    A[~sound] = np.eye(n)
    slopes = np.linalg.solve(A, (Xy / length)[..., None])[..., 0] / length
    theta = np.append((means[..., n] - np.vecdot(slopes, mu))[..., None], slopes, axis=-1)
    for place in map(tuple, np.argwhere(~sound)):
        which, m = place[:-1], sizes[place[-1]]
        theta[place] = alone(X[which][:m], y[which][:m], lam, scaler)
    return theta


def alone(X: Matrix, y: Vector, lam: float, scaler: Scaler | None) -> Vector:
    """One careful fit, in the units of X."""
    if scaler is None:
        return least_squares(X, y, lam)
    fitted = Scaler(ddof=scaler.ddof).fit(X)
    return unscaled(least_squares(fitted.transform(X), y, lam), fitted.mean_, fitted.scale_)


def lines(theta: Matrix, X: Matrix) -> Matrix:
    """θᵀx, with a row for each θ and a column for each example. Both may be stacks."""
    h = theta[..., 1:] @ X.mT
    h += theta[..., :1]
    return h
