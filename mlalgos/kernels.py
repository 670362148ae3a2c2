"""Kernels: how alike two examples are. Each gives a row for every x in X and a column for every landmark l in L."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import InputError, Matrix, Vector

EPSILON = float(np.finfo(float).eps)


def linear(X: Matrix, L: Matrix) -> Matrix:
    """k(x, l) = xᵀl, which the course calls "no kernel"."""
    return X @ L.T


def gaussian(X: Matrix, L: Matrix, sigma: float) -> Matrix:
    """k(x, l) = exp(−‖x − l‖² / 2σ²): 1 on the landmark, and nearly 0 beyond 3σ."""
    K = squared_distances(X, L)
    K *= -1 / (2 * sigma**2)
    return np.exp(K, out=K)


def gaussian_surface(x: Vector, y: Vector, L: Matrix, weights: Vector, sigma: float) -> Matrix:
    """Σⱼ weightⱼ k(point, lⱼ) over a grid, with a row for each y. A bump is one across times one up."""
    across, up = gaussian(x[:, None], L[:, :1], sigma), gaussian(y[:, None], L[:, 1:], sigma)
    return (up * weights) @ across.T


def squared_distances(X: Matrix, L: Matrix) -> Matrix:
    """‖x − l‖² = ‖x‖² − 2xᵀl + ‖l‖², for every pair in one matrix product."""
    X, L = X - L[0], L - L[0]  # far from the origin, round-off would swamp the difference
    shrink = 1 - 4 * (X.shape[1] + 2) * EPSILON  # so that what round-off is left falls below 0
    xx, ll = shrink * np.einsum("ij,ij->i", X, X), shrink * np.einsum("ij,ij->i", L, L)
    squares = np.column_stack([X, xx, np.ones(len(X))]) @ np.column_stack([-2 * L, np.ones(len(L)), ll]).T
    return squares.clip(0, np.inf, out=squares)


def polynomial(X: Matrix, L: Matrix, degree: int, constant: float) -> Matrix:
    """k(x, l) = (xᵀl + c)ᵈ: every product of up to d features, without making any."""
    return (X @ L.T + constant) ** degree


def tanh(X: Matrix, L: Matrix, constant: float) -> Matrix:
    """k(x, l) = tanh(xᵀl + c). It looks like a kernel, but breaks Mercer's condition."""
    return np.tanh(X @ L.T + constant)


def chi_square(X: Matrix, L: Matrix, sigma: float) -> Matrix:
    """k(x, l) = exp(−χ² / 2σ²), where χ² = Σⱼ (xⱼ − lⱼ)² / (xⱼ + lⱼ), for histograms."""
    chi2 = np.zeros((len(X), len(L)))
    for x, l in zip(X.T[:, :, None], L.T, strict=True):
        chi2 += (x - l) ** 2 / (x + (l + 1e-300))  # a bin that is empty in both adds 0
    return np.exp(-chi2 / (2 * sigma**2))


def intersection(X: Matrix, L: Matrix) -> Matrix:
    """k(x, l) = Σⱼ min(xⱼ, lⱼ): how much two histograms overlap."""
    overlap = np.zeros((len(X), len(L)))
    for x, l in zip(X.T[:, :, None], L.T, strict=True):
        overlap += np.minimum(x, l)
    return overlap


def string(X: Collection[str], L: Collection[str], length: int) -> Matrix:
    """k(x, l) = φ(x)ᵀφ(l) / ‖φ(x)‖‖φ(l)‖, where φ counts each run of `length` letters in a text."""
    numbered: dict[str, int] = {}
    (landmark, its_run, its_weight), (text, run, weight) = (substrings(each, length, numbered) for each in (L, X))
    # φ is nearly all zeros, so each run is looked up among only the landmarks that hold it.
    first, end = np.searchsorted(its_run, run), np.searchsorted(its_run, run, side="right")
    K = np.empty((len(X), len(L)))
    for top in range(0, len(X), 50):
        (own,), rows = np.nonzero((top <= text) & (text < top + 50)), K[top : top + 50]
        holders = end[own] - first[own]
        theirs = np.repeat(end[own] - holders.cumsum(), holders) + np.arange(holders.sum())  # each first to its end
        cells = np.repeat(text[own] - top, holders) * len(L) + landmark[theirs]
        products = np.repeat(weight[own], holders) * its_weight[theirs]
        rows[:] = np.bincount(cells, products, rows.size).reshape(rows.shape)
    return K


def substrings(
    texts: Collection[str], length: int, numbered: dict[str, int]
) -> tuple[NDArray[np.intp], NDArray[np.intp], Vector]:
    """What is not 0 in each φ / ‖φ‖, in order of run: which text, which run, and its value.

    Each new run gets the next number in `numbered`. A text that is shorter than `length` counts as one run.
    """
    runs = [[text[i : i + length] for i in range(max(len(text) - length, 0) + 1)] for text in texts]
    numbers = np.array([numbered.setdefault(run, len(numbered)) for each in runs for run in each])
    owners = np.repeat(np.arange(len(texts)), list(map(len, runs)))
    pairs, counts = np.unique(numbers * len(texts) + owners, return_counts=True)
    run, text = np.divmod(pairs, len(texts))
    return text, run, counts / np.sqrt(np.bincount(text, counts**2))[text]


def histograms(X: Matrix) -> Matrix:
    """Each row as shares of its total. An empty row stays empty."""
    require_counts(X)
    totals = X.sum(axis=1, keepdims=True)
    return X / np.where(totals > 0, totals, 1)


def require_counts(X: Matrix) -> None:
    if (X < 0).any():
        raise InputError("Histogram kernels compare counts, but these data hold negative numbers.")


def eigenvalues(K: Matrix) -> Vector:
    """Those of a Gram matrix, largest first. Any within round-off of 0 is given as 0.

    Mercer's condition is that none is negative, whatever the examples.
    """
    values = np.linalg.eigvalsh(K)[::-1]
    round_off = 100 * len(K) * EPSILON * np.abs(values).max()
    return np.where(np.abs(values) > round_off, values, 0.0)
