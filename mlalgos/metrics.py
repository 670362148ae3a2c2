"""Measures of how good predictions are."""

import numpy as np

from mlalgos.arrays import Vector


def r_squared(y: Vector, predicted: Vector) -> float:
    """1 − Σ (h − y)² / Σ (y − ȳ)²: the share of y's variance that the predictions explain."""
    if np.ptp(y) == 0:  # no variance to explain
        return float(np.allclose(predicted, y, rtol=1e-12, atol=0))
    return float(1 - np.sum((predicted - y) ** 2) / np.sum((y - y.mean()) ** 2))


def mean_miss(y: Vector, predicted: Vector) -> float:
    """1/m Σ |h − y|, in y's own units."""
    return float(np.mean(np.abs(predicted - y)))


def chance_gap(a: float, b: float, m: int) -> float:
    """How far apart two error rates on m examples may lie by chance: two standard errors of their difference."""
    return float(2 * np.sqrt((a * (1 - a) + b * (1 - b)) / m))
