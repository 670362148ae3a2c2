"""Anomaly detection: fit a Gaussian to normal examples, and flag whatever it finds unlikely.

Densities are kept as logarithms. The product of a few hundred of them is too small for a computer to hold.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.arrays import InputError, Matrix, Vector, require_number
from mlalgos.blocks import blocks
from mlalgos.confusion import as_flags, outcomes, threshold_curve
from mlalgos.estimator import Estimator
from mlalgos.features import centre
from mlalgos.pca import mean_and_covariance

RIDGE = 1e-6


def fit_each_feature(X: Matrix) -> tuple[Vector, Vector]:
    """μⱼ = 1/m Σ xⱼ and σⱼ² = 1/m Σ (xⱼ − μⱼ)²"""
    deviations, mu = centre(X)
    return mu, np.einsum("ij,ij->j", deviations, deviations) / len(X)


def log_product(X: Matrix, mu: Vector, sigma2: Vector) -> Vector:
    """log p(x), where p(x) = Πⱼ exp(−(xⱼ − μⱼ)² / 2σⱼ²) / √(2πσⱼ²)"""
    squares = X - mu
    squares **= 2
    return -(squares @ (1 / sigma2) + np.log(2 * np.pi * sigma2).sum()) / 2


def log_multivariate(X: Matrix, mu: Vector, Sigma: Matrix) -> Vector:
    """log p(x), where p(x) = exp(−½ (x − μ)ᵀ Σ⁻¹ (x − μ)) / √((2π)ⁿ |Σ|). It takes a stack of X, μ and Σ too."""
    L = np.linalg.cholesky(Sigma)  # Σ = LLᵀ, so |Σ|^½ is the product of L's diagonal
    z = np.linalg.inv(L) @ (X - mu[..., None, :]).mT
    log_divisor = np.log(np.sqrt(2 * np.pi) * np.linalg.diagonal(L)).sum(axis=-1, keepdims=True)
    return -np.einsum("...ji,...ji->...i", z, z) / 2 - log_divisor


def best_epsilon(log_p: Vector, y: ArrayLike) -> tuple[float, float]:
    """The log ε with the highest F₁, and that F₁. It lies midway between the last example flagged and the next."""
    curve = threshold_curve(y, -log_p)
    if not curve.outcomes.tp[-1]:
        raise InputError("F₁ cannot choose ε without an anomaly: no example has y = 1.")
    neighbours = -curve.thresholds[curve.best : curve.best + 2]
    return float(max(neighbours.mean(), np.nextafter(neighbours[0], np.inf))), float(curve.outcomes.f1[curve.best])


def ridge_for(mu: Vector, spread: Matrix) -> Vector:
    """What each variance needs added for p(x) to be finite. `spread` is σ² or Σ. Usually it is all zeros."""
    sigma2 = spread if spread.ndim == 1 else spread.diagonal()
    constant = sigma2 < np.finfo(float).tiny
    ridge = np.where(constant, (RIDGE * np.abs(mu).clip(min=1)) ** 2, 0.0)
    if spread.ndim == 2:
        sigma = np.sqrt(sigma2 + ridge)
        correlations = (spread + np.diag(ridge)) / np.outer(sigma, sigma)
        if np.linalg.eigvalsh(correlations)[0] < RIDGE**2 * len(mu):  # a feature is a blend of the others
            ridge += RIDGE * sigma2
    return ridge


@dataclass(kw_only=True, eq=False)
class GaussianAnomalyDetector(Estimator):
    """Flags x where p(x) < ε. p is a product of one Gaussian for each feature, or one `multivariate` Gaussian.

    Until `choose_epsilon` is called, ε is the value that flags the `flagged` share of the training examples.
    `fit(X, y)` learns p from the rows with y = 0 alone, and chooses ε on all of them.
    """

    kind = "classifier"

    multivariate: bool = False
    flagged: float = 0.01

    def log_density(self, X: ArrayLike) -> Vector:
        """log p(x) for each row of X. It can be above 0, since a density can be above 1."""
        return self._log_density(self._like_training(X))

    def choose_epsilon(self, X_cv: ArrayLike, y_cv: ArrayLike) -> Self:
        """Take the ε with the highest F₁ on labelled examples, where y = 1 is an anomaly."""
        self.log_epsilon_, self.f1_ = best_epsilon(self.log_density(X_cv), y_cv)
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.int_]:
        """1 for an anomaly, and 0 for a normal example."""
        return (self.log_density(X) < self.log_epsilon_).astype(int)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """F₁. Accuracy would reward flagging nothing."""
        return float(outcomes(y, self.predict(X)).f1)

    @property
    def epsilon_(self) -> float:
        """ε itself. With many features it can round to 0, which `log_epsilon_` never does."""
        with np.errstate(over="ignore"):
            return float(np.exp(self.log_epsilon_))

    @property
    def variance_(self) -> Vector:
        """Each σⱼ², with any ridge."""
        return self._spread if self._spread.ndim == 1 else self._spread.diagonal()

    @property
    def covariance_(self) -> Matrix:
        """Σ, with any ridge. One Gaussian for each feature is the same as a diagonal Σ."""
        return np.diag(self._spread) if self._spread.ndim == 1 else self._spread

    def _learn(self, X: Matrix, y: ArrayLike | None) -> None:
        require_number("flagged", self.flagged, least=0)
        if self.flagged >= 1:
            raise InputError(f"flagged is a share of the examples, so must be below 1, not {self.flagged!r}.")
        labels = np.zeros(len(X), bool) if y is None else as_flags(y, len(X))
        normal = X[~labels] if labels.any() else X
        if len(normal) < 2:
            raise InputError(f"A Gaussian needs at least two normal examples, but got {len(normal)}.")
        self.classes_ = np.arange(2)
        self.mean_, spread = mean_and_covariance(normal) if self.multivariate else fit_each_feature(normal)
        self.ridge_ = ridge_for(self.mean_, spread)
        self._spread: Matrix = spread + (np.diag(self.ridge_) if self.multivariate else self.ridge_)

        log_p, k = self._log_density(X), int(self.flagged * len(X))
        self.log_epsilon_, self.f1_ = float(np.partition(log_p, k)[k]), np.nan
        if labels.any():
            self.log_epsilon_, self.f1_ = best_epsilon(log_p, labels)

    def _log_density(self, X: Matrix) -> Vector:
        log_p = log_product if self._spread.ndim == 1 else log_multivariate
        with np.errstate(over="ignore"):  # so far out that log p is −∞
            return np.concatenate([log_p(X[rows], self.mean_, self._spread) for rows in blocks(*X.shape)])
