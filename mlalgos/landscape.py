"""The shape of a cost: linear regression's bowl, and costs that are not convex to set beside it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Matrix, Vector
from mlalgos.least_squares import least_squares
from mlalgos.linear import cost
from mlalgos.logistic import sigmoid


@dataclass(frozen=True)
class Bowl:
    """Squared error is exactly J(θ) = J_min + ½ (θ − θ_best)ᵀ H (θ − θ_best), with H = XᵀX / m."""

    best: Vector
    lowest: float
    H: Matrix

    @classmethod
    def of(cls, X: Matrix, y: Vector) -> Self:
        """The bowl of a design matrix and its targets."""
        best = least_squares(X[:, 1:], y)
        return cls(best, cost(best, X, y), X.T @ X / len(y))

    def height(self, theta: Matrix) -> Vector:
        """J at many points at once. The last axis of theta holds θ₀, θ₁, …"""
        offset = theta - self.best
        return self.lowest + np.maximum(np.sum(offset @ self.H * offset, axis=-1), 0) / 2

    @property
    def has_one_bottom(self) -> bool:
        """True if J curves upwards in every direction. If not, its floor is a level trough."""
        size = np.sqrt(self.H.diagonal())
        return bool(size.all() and np.linalg.eigvalsh(self.H / np.outer(size, size))[0] > 1e-13)

    @property
    def elongation(self) -> float:
        """How many times longer than wide a contour is. A circle scores 1."""
        curvatures = self._axes()[0]
        return float(np.sqrt(curvatures[-1] / curvatures[0]))

    def seen_along(self, i: int, j: int) -> "Bowl":
        """The bowl over θᵢ and θⱼ alone, with every other parameter at its best for that pair."""
        pair = [i, j]
        rest = [k for k in range(len(self.H)) if k not in pair]
        cross = self.H[np.ix_(rest, pair)]
        absorbed = cross.T @ np.linalg.lstsq(self.H[np.ix_(rest, rest)], cross)[0] if rest else 0
        return Bowl(self.best[pair], self.lowest, self.H[np.ix_(pair, pair)] - absorbed)

    def contours(self, levels: Vector, points: int = 72) -> Matrix:
        """For two parameters, the ellipse on which J equals each level: (levels, points + 1, 2)."""
        curvatures, directions = self._axes()
        angle = np.linspace(0, 2 * np.pi, points + 1)
        circle = np.column_stack([np.cos(angle), np.sin(angle)])
        radius = np.sqrt(2 * np.maximum(levels - self.lowest, 0))
        return self.best + radius[:, None, None] * (circle / np.sqrt(curvatures) @ directions.T)

    def steps_to_reach(self, level: float, alpha: float) -> float:
        """How many steps descent from θ = 0 needs to bring J down to a level, without taking them.

        Along each axis of the bowl, a step multiplies the distance left by 1 − α × curvature.
        """
        curvatures, directions = self._axes()
        excess = curvatures * (self.best @ directions) ** 2 / 2
        with np.errstate(divide="ignore"):  # log1p keeps the tiny rates that 1 − α × curvature rounds away
            log_shrink = np.log1p(np.maximum(alpha * curvatures * (alpha * curvatures - 2), -1))

        def reached(t: int) -> bool:
            return bool(self.lowest + (excess @ np.exp(t * log_shrink) if t else excess.sum()) <= level)

        low, high = -1, 2**62
        if log_shrink.max() > 0 or not reached(high):
            return np.inf
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if reached(middle) else (middle, high)
        return high

    def _axes(self) -> tuple[Vector, Matrix]:
        """The curvature along each axis of the bowl, gentlest first, and the axes as columns."""
        curvatures, directions = np.linalg.eigh(self.H)
        return np.maximum(curvatures, max(1e-16 * curvatures[-1], 1e-200)), directions


def two_valleys(theta: Vector) -> tuple[float, Vector]:
    """J(θ) = θ⁴/8 − θ²/2 + θ/5 + 1 and its slope: a made-up cost that is not convex."""
    t = theta[0]
    return float(t**4 / 8 - t**2 / 2 + t / 5 + 1), np.array([t**3 / 2 - t + 1 / 5])


def squared_under_sigmoid(theta: Vector, X: Matrix, y: Vector) -> tuple[float, Vector]:
    """J(θ) = 1/2m Σ (g(θᵀx) − y)² and its gradient: the cost that logistic regression does not use."""
    h = sigmoid(X @ theta)
    return float(np.mean((h - y) ** 2) / 2), ((h - y) * h * (1 - h)) @ X / len(y)


def bends_down(heights: Vector) -> NDArray[np.bool_]:
    """Which of a curve's evenly spaced points lie above the chord between their neighbours. None, if it is convex."""
    return np.pad(np.diff(heights, 2) < -1e-12 * np.abs(heights).max(), 1)
