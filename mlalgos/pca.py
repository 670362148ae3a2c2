"""Principal component analysis. In the formulas, X has a mean of 0, and U has a direction u in each row."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mlalgos.arrays import InputError, Matrix, Vector, as_matrix
from mlalgos.estimator import Transformer
from mlalgos.features import Scaler, centre

FAINT = 1e-9  # a variance this far below the first has lost half its digits in Σ
FEW, MANY = 20, 150  # power iteration pays for so few axes out of so many
SPARE = 10  # directions beyond the k wanted, which hasten it


def normaliser(X: Matrix, scale: bool) -> Scaler:
    """What subtracts each feature's mean and, with `scale`, divides by its standard deviation."""
    scaler = Scaler().fit(X)
    if not scale:
        scaler.scale_ = np.ones(X.shape[1])
    return scaler


def covariance(X: Matrix) -> Matrix:
    """Σ = 1/m XᵀX"""
    return X.T @ X / len(X)


def principal_axes(Sigma: Matrix) -> tuple[Matrix, Vector]:
    """U and S of the course's svd(Σ): the directions, and the variance along each, largest first.

    Σ is symmetric, so they are its eigenvectors and eigenvalues, which are quicker to find.
    """
    S, columns = np.linalg.eigh(Sigma)
    return columns.T[::-1], np.maximum(S[::-1], 0)


def leading_axes(Sigma: Matrix, k: int) -> tuple[Matrix, Vector]:
    """At least the first k principal axes, by power iteration if that settles quickly.

    Multiplying by Σ stretches most along the first axes, so a few directions soon come to span them.
    """
    unit = Sigma / (Sigma.trace() or 1)
    V = np.random.default_rng(0).normal(size=(len(Sigma), k + SPARE))
    for _ in range(6):
        for _ in range(5):
            V = unit @ V
        basis = np.linalg.qr(V)[0]  # at right angles again, or all would end up along the first axis
        stretched = unit @ basis
        turn, S = principal_axes(basis.T @ stretched)
        U, V = turn[:k] @ basis.T, stretched @ turn.T
        if np.linalg.norm(V.T[:k] - S[:k, None] * U) <= 1e-10 * S[k - 1]:  # Σu = Su
            return U, S[:k] * Sigma.trace()
        if S[-1] > S[k - 1] / 2:  # the other axes would fade too slowly
            break
    return principal_axes(Sigma)


def project(X: Matrix, U: Matrix) -> Matrix:
    """zⱼ = u⁽ʲ⁾ᵀx: how far each example lies along each direction."""
    return X @ U.T


def reconstruct(Z: Matrix, U: Matrix) -> Matrix:
    """x_approx = Σⱼ zⱼ u⁽ʲ⁾"""
    return Z @ U


def projection_error(X: Matrix, U: Matrix) -> float:
    """1/m Σ ‖x − x_approx‖², which the first k principal axes make as small as k directions can."""
    return float(np.sum((X - reconstruct(project(X, U), U)) ** 2) / len(X))


def variance_retained(S: Vector) -> Vector:
    """(S₁ + … + Sₖ) / (S₁ + … + Sₙ), for k = 1, 2, …, n. Where nothing varies, nothing is lost."""
    totals = np.cumsum(S)
    return totals / totals[-1] if totals[-1] else np.ones(len(S))


def fewest_components(S: Vector, share: float) -> int:
    """The smallest k that retains this share of the variance."""
    return int(np.searchsorted(variance_retained(S), share - 1e-14)) + 1


def signed(U: Matrix) -> Matrix:
    """u and −u are the same axis. Take the one whose largest entry is positive, or the first of several."""
    size = np.abs(U)
    leading = np.argmax(size >= (1 - 1e-6) * size.max(axis=1, keepdims=True), axis=1)
    return U * np.sign(U[np.arange(len(U)), leading])[:, None]


def mean_and_covariance(X: Matrix) -> tuple[Vector, Matrix]:
    """μ and Σ of uncentred examples. Σ = 1/m XᵀX − μμᵀ spares a copy of X, unless μ would swamp it."""
    mu: Vector = np.ones(len(X)) @ X / len(X)
    Sigma = covariance(X) - np.outer(mu, mu)
    if (mu**2 <= 100 * Sigma.diagonal()).all():
        return mu, Sigma
    centred, mu = centre(X)
    return mu, covariance(centred)


@dataclass(kw_only=True, eq=False)
class PCA(Transformer):
    """Finds the k directions that keep the most variance. It subtracts the mean, and scales nothing.

    `k` is a count, or a share of the variance such as 0.99, or None for every direction.
    """

    k: int | float | None = None

    def _learn(self, X: Matrix, y: ArrayLike | None) -> None:
        m, n = X.shape
        counted = isinstance(self.k, int | np.integer) and 1 <= self.k <= min(m, n)
        if not (counted or self.k is None or (isinstance(self.k, float | np.floating) and 0 < self.k <= 1)):
            raise InputError(
                f"k must be a whole number from 1 to {min(m, n)}, as X is {m} × {n}, or a share of the variance "
                f"such as 0.99, not {self.k!r}."
            )
        if m >= n:
            self.mean_, Sigma = mean_and_covariance(X)
        else:  # XXᵀ is the smaller matrix, and has the same eigenvalues
            centred, self.mean_ = centre(X)
            Sigma = centred @ centred.T / m
        few = int(self.k or 0) if counted and len(Sigma) >= MANY else 0
        U, S = leading_axes(Sigma, few) if 0 < few <= FEW else principal_axes(Sigma)
        k = self._count(S)
        if S[k - 1] <= FAINT * S[0]:  # slower, but it never squares X
            _, lengths, U = np.linalg.svd(np.linalg.qr(centre(X)[0], mode="r"), full_matrices=False)
            S = lengths**2 / m
            k = self._count(S)
        elif m < n:
            U = U[:k] @ centred
            U /= np.linalg.norm(U, axis=1, keepdims=True)
        self.components_, self._S, self.k_ = signed(U[:k]), S, k
        self._Sigma = Sigma if len(S) < len(Sigma) else None
        left_out = 0 if self._Sigma is None else max(Sigma.trace() - S.sum(), 0)
        self.variance_retained_ = float(variance_retained(np.append(S, left_out))[k - 1])

    @property
    def variances_(self) -> Vector:
        """S, for every direction. Any that `fit` had no need of are found when first asked for."""
        if self._Sigma is not None:
            self._S, self._Sigma = principal_axes(self._Sigma)[1], None
        return self._S

    def _count(self, S: Vector) -> int:
        if isinstance(self.k, float | np.floating):
            return fewest_components(S, float(self.k))
        return int(self.k or len(S))

    def transform(self, X: ArrayLike) -> Matrix:
        """z for each row of X, measured from the training set's mean."""
        return project(self._like_training(X) - self.mean_, self.components_)

    def inverse_transform(self, Z: ArrayLike) -> Matrix:
        """x_approx for each row of Z, in the original units. A flat list of k numbers is one example."""
        if not hasattr(self, "k_"):
            raise InputError("This PCA has learnt nothing yet: call fit first.")
        rows = as_matrix(Z, "Z")
        if np.ndim(Z) == 1 and len(rows) == self.k_:
            rows = rows.T
        if rows.shape[1] != self.k_:
            raise InputError(f"Z has {rows.shape[1]} columns, but k is {self.k_}.")
        return reconstruct(rows, self.components_) + self.mean_
