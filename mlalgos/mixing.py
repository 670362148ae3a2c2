"""Sounds in a room with no echo and no delay, and how well they were unmixed."""

import numpy as np

from mlalgos.arrays import Matrix

NEAREST = 0.25  # metres: a sound grows no louder within this distance


def mixing_matrix(microphones: Matrix, speakers: Matrix) -> Matrix:
    """Aᵢⱼ = 1 / the distance from microphone i to speaker j. The microphones then hear x = As."""
    distances = np.linalg.norm(microphones[:, None] - speakers, axis=2)
    return 1 / np.maximum(distances, NEAREST)


def likeness(M: Matrix, covariance: Matrix) -> Matrix:
    """|The correlation| of each output y = Ms (a row) with each source s (a column), given the sources' covariance."""
    spread_y = np.sqrt(np.vecdot(M @ covariance, M))
    return abs(M @ covariance) / spread_y[..., None] / np.sqrt(np.diag(covariance))


def pairing(likenesses: Matrix) -> tuple[bool, float]:
    """For two outputs and two sources: are they better paired crosswise, and how alike is the worse pair?"""
    straight, crossed = np.diag(likenesses).min(), np.diag(likenesses[::-1]).min()
    return bool(crossed > straight), float(max(straight, crossed))
