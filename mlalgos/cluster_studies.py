"""Watching k-means and judging its clusters. X has a mean of 0, and a label of −1 is no cluster or no class."""

from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Matrix, Vector
from mlalgos.kmeans import KMeans, Labels, cost, lloyd, nearest


class Clustering(NamedTuple):
    centroids: Matrix
    labels: Labels
    cost: float


def half_steps(X: Matrix, start: Matrix, most_moves: int) -> tuple[list[Clustering], bool]:
    """One run at its start and after each assignment and each move, and whether it finished."""
    steps = [Clustering(start, np.full(len(X), -1), np.nan)]
    for t, now in enumerate(islice(lloyd(X, start[None]), most_moves + 1)):
        mu, before, after = now.centroids[0], steps[-1].labels, now.labels[0]
        steps += [Clustering(mu, c, cost(X, c, mu)) for c in ([before, after] if t else [after])]
    return steps, bool(now.finished[0])


def endings(X: Matrix, model: KMeans, most: int) -> dict[int, Clustering]:
    """Up to so many different ends of a model's restarts, from the worst to the best, by the restart's number."""
    J = model.restart_costs_
    different = np.unique(np.round(J / (J.max() or 1), 9), return_index=True)[1][::-1]
    runs = different[np.unique(np.linspace(0, len(different) - 1, most).round().astype(int))]
    centroids = model.restart_centroids_[runs]
    ends = zip(runs.tolist(), centroids, nearest(X, centroids, model.tight_)[0], strict=True)
    return {run: Clustering(mu, c, cost(X, c, mu)) for run, mu, c in ends}


def near_best(costs: Vector) -> NDArray[np.bool_]:
    """Which runs end within 1% of the lowest J."""
    return np.asarray(costs <= 1.01 * costs.min() + 1e-12 * costs.max())


def sharpest_bend(costs: Vector) -> tuple[int, float]:
    """Of J for K = 1, 2, …: the K where the fall in log J slows most, and how many times slower it gets.

    A fall counts as no smaller than any after it, so that one poor fit does not pass for an elbow.
    """
    falls = -np.diff(np.log(np.maximum(costs, 1e-12 * costs[0] + 1e-300)))
    if len(falls) < 2:
        return 1, 1.0
    ratios = falls[:-1] / np.maximum(np.maximum.accumulate(falls[::-1])[::-1][1:], 0.01)
    return int(ratios.argmax()) + 2, float(ratios.max())


def class_counts(classes: Labels, labels: Labels, K: int) -> NDArray[np.int_]:
    """How many examples of each class (a row) are in each of K clusters (a column)."""
    both, rows = (classes >= 0) & (labels >= 0), classes.max() + 1
    return np.bincount(classes[both] * K + labels[both], minlength=rows * K).reshape(rows, K)


def purity(counts: NDArray[np.int_]) -> float:
    """The share of examples that are of their cluster's commonest class."""
    return float(counts.max(axis=0).sum() / counts.sum())
