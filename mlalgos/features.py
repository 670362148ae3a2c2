"""Making features: the column of ones, scaling, powers, products and roots."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import comb, log10

import numpy as np
from numpy.typing import ArrayLike

from mlalgos.arrays import InputError, Matrix, Vector, require_choice, require_number
from mlalgos.estimator import Transformer

MAX_POLYNOMIAL_VALUES = 250_000_000  # 2 GB
LARGEST_EXPONENT = 148  # of ten: the squares of that many such values can still be added up


def with_ones(X: Matrix) -> Matrix:
    """The design matrix: x₀ = 1 in front of every example, for θ₀ to multiply."""
    return np.column_stack([np.ones(len(X)), X])


def centre(X: Matrix) -> tuple[Matrix, Vector]:
    """X − μ, and μ. Measuring from the first row makes a constant column exactly 0."""
    offsets = X - X[0]
    mean_offset = np.ones(len(X)).dot(offsets) / len(X)
    offsets -= mean_offset
    return offsets, X[0] + mean_offset


def mean_and_spread(X: Matrix, method: str = "std", ddof: int = 0) -> tuple[Vector, Vector]:
    """μ and s for each column: s is the standard deviation, or the range max − min."""
    m, ones = len(X), np.ones(len(X))
    rough = ones.dot(X) / m
    deviations = X - rough
    round_off = ones.dot(deviations) / m  # 0 on paper
    mu = rough + round_off
    if method == "range":
        s = X.max(axis=0) - X.min(axis=0)
    else:
        squares = np.einsum("ij,ij->j", deviations, deviations) - m * round_off**2  # Σᵢ (xⱼ⁽ⁱ⁾ − μⱼ)²
        s = np.sqrt(np.maximum(squares, 0) / max(m - ddof, 1))
    varies = s > np.finfo(float).eps * np.abs(mu)  # by more than its last digit
    return mu, np.where(varies, s, 1.0)


def scale(X: Matrix, mu: Vector, s: Vector) -> Matrix:
    """xⱼ := (xⱼ − μⱼ) / sⱼ"""
    scaled = X - mu
    scaled /= s
    return scaled


def round_units(x: Vector, centred: bool = False) -> tuple[float, float]:
    """An origin and a unit, both round numbers, that make (x − origin) / unit about 1 or 2 in size.

    This is scaling that can be redone in the head, such as square feet into thousands of them.
    The origin stays at 0 unless the values huddle far from it, as years do. With `centred` it moves
    near their mean, unless they are of a handy size as they stand.
    """
    origin = 0.0
    varies = np.ptp(x) > 0 and x.std() > 0
    if varies and 5 * x.std() < abs(x.mean()):
        grain = round_up(x.std())
        origin = grain * float(np.floor(x.min() / grain))
    size = np.sqrt(np.mean((x - origin) ** 2))
    unit = round_up(size / 2.2) if size > 0 else 1.0
    if centred and varies and (origin, unit) != (0, 1):
        origin = unit / 2 * float(np.round(x.mean() / (unit / 2)))
    return origin, unit


def same_line(theta: Vector, old: Sequence[float], new: Sequence[float]) -> Vector:
    """θ for the same line, when x changes from one (origin, unit) to another."""
    return np.array([theta[0] + theta[1] * (new[0] - old[0]) / old[1], theta[1] * (new[1] / old[1])])


def round_up(value: float) -> float:
    """The first of …, 0.5, 1, 2, 5, 10, 20, … that is not below a positive value."""
    exponent = int(np.floor(np.log10(value)))
    return next(r for digit in (1, 2, 5, 10, 20) if (r := float(f"{digit}e{exponent}")) >= value)


def roots(X: Matrix, degree: int) -> Matrix:
    """x, √x, ∛x, … as far as the root of the given degree, for every column."""
    if degree > 1 and (X < 0).any():
        raise InputError("A negative number has no square root. Use powers for these features.")
    return np.hstack([X ** (1 / k) for k in range(1, degree + 1)])


@dataclass(kw_only=True, eq=False)
class Scaler(Transformer):
    """Subtracts each feature's mean and divides by its spread. A constant feature becomes 0."""

    method: str = "std"
    ddof: int = 0

    def _learn(self, X: Matrix, y: ArrayLike | None) -> None:
        require_choice("method", self.method, ("std", "range"))
        require_number("ddof", self.ddof, least=0, whole=True)
        self.mean_, self.scale_ = mean_and_spread(X, self.method, self.ddof)

    def transform(self, X: ArrayLike) -> Matrix:
        """Scale examples by the training set's μ and s."""
        return scale(self._like_training(X), self.mean_, self.scale_)

    def inverse_transform(self, X: ArrayLike) -> Matrix:
        """Back to the original units."""
        return self._like_training(X) * self.scale_ + self.mean_


def polynomial(X: Matrix, terms: list[tuple[int, ...]]) -> Matrix:
    """A column for each term. The term (0, 0, 1) is x₁ · x₁ · x₂, made from (0, 0) before it."""
    new = np.empty((len(X), len(terms)), order="F")
    made: dict[tuple[int, ...], Vector] = {}
    for column, term in zip(new.T, terms, strict=True):
        if len(term) == 1:
            column[:] = X[:, term[0]]
        else:
            np.multiply(made[term[:-1]], made[term[-1:]], out=column)
        made[term] = column
    return new


@dataclass(kw_only=True, eq=False)
class PolynomialFeatures(Transformer):
    """Every power and product of the features up to a degree, lowest first, with no column of ones."""

    degree: int = 2
    products: bool = True

    def _learn(self, X: Matrix, y: ArrayLike | None) -> None:
        require_number("degree", self.degree, least=1, whole=True)
        n, degrees = X.shape[1], range(1, self.degree + 1)
        count = comb(n + self.degree, n) - 1 if self.products else n * self.degree
        if count * max(len(X), 100 * self.degree) > MAX_POLYNOMIAL_VALUES:
            raise InputError(f"Degree {self.degree} makes {count:,} features out of {n}, too many to hold.")
        if self.products:
            self.terms_ = [term for d in degrees for term in combinations_with_replacement(range(n), d)]
        else:
            self.terms_ = [(j,) * d for d in degrees for j in range(n)]

    def transform(self, X: ArrayLike) -> Matrix:
        """The new features, one column for each of `terms_`."""
        examples = self._like_training(X)
        largest = max(examples.max(), -examples.min(), 1)  # no term exceeds this to the power of the degree
        if self.degree * log10(largest) > LARGEST_EXPONENT:
            raise InputError(f"X to the power {self.degree} is too large to work with. Scale X first.")
        return polynomial(examples, self.terms_)
