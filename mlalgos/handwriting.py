"""From pen strokes and small images to what a digit reader takes. Ink is 1 and paper is 0.

A stroke is a run of points on a square pad, as x₁, y₁, x₂, y₂, …, from 0 to 100 with y running down.
"""

from collections.abc import Sequence
from math import isqrt
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from mlalgos.arrays import Matrix, Singles

type Strokes = Sequence[Sequence[float]]

PAD = 100
SIDE, BOX = 28, 20  # MNIST's digits were scaled to fit 20 pixels, then centred in 28
PEN = 2.4  # about the width of their lines, in pixels


def as_drawn(strokes: Strokes) -> Matrix:
    """The whole pad as a 28 × 28 image, with the drawing left where it is."""
    return ink([np.reshape(stroke, (-1, 2)) * SIDE / PAD for stroke in strokes])


def crop_and_centre(strokes: Strokes) -> Matrix:
    """A drawing made to look like MNIST: scaled to fit 20 pixels, with its centre of mass in the middle."""
    paths = [np.reshape(stroke, (-1, 2)).astype(float) for stroke in strokes]
    if not paths:
        return ink([])
    points = np.concatenate(paths)
    low, high = points.min(axis=0), points.max(axis=0)
    scale = (BOX - PEN) / ((high - low).max() or 1.0)
    paths = [(path - (low + high) / 2) * scale + SIDE / 2 for path in paths]
    image, middles = ink(paths), np.arange(SIDE) + 0.5
    centre = np.array([image.sum(axis=0) @ middles, image.sum(axis=1) @ middles]) / image.sum()
    return ink([path + SIDE / 2 - centre for path in paths])


def ink(paths: Sequence[Matrix]) -> Matrix:
    """Lines through points given in pixels. Each pixel is as dark as it is near the nearest line."""
    rows, columns = np.indices((SIDE, SIDE)) + 0.5
    pixels = np.stack([columns, rows], axis=-1)[:, :, None]
    nearest = np.full((SIDE, SIDE), np.inf)
    for path in paths:
        along = np.diff(path, axis=0, append=path[-1:])  # the last has no length, so one point makes a dot
        share = np.sum((pixels - path) * along, axis=-1) / np.maximum(np.sum(along**2, axis=-1), 1e-12)
        miss = pixels - path - np.clip(share, 0, 1)[..., None] * along
        nearest = np.minimum(nearest, np.linalg.norm(miss, axis=-1).min(axis=-1))
    return np.clip(PEN / 2 + 0.5 - nearest, 0, 1)


def upright(images: Singles) -> Matrix:
    """Each of (m, height, width) images with its slant taken out, by sliding its rows sideways."""
    m, height, width = images.shape
    y, x = np.arange(height), np.arange(width)
    row_ink = images.sum(axis=2)
    dy = y - (row_ink @ y / np.maximum(row_ink.sum(axis=1), 1e-12))[:, None]  # from the centre of mass
    # The slope of the least-squares line of x on y through the ink. The 1 steadies a flat drawing.
    slant = np.sum(dy * (images @ x), axis=1) / (np.sum(dy**2 * row_ink, axis=1) + 1)
    slide = np.clip(slant[:, None] * dy, -width, width)
    whole = np.floor(slide).astype(int)
    padded = np.pad(images, [(0, 0), (0, 0), (width, width + 1)])
    rows = sliding_window_view(padded, width + 1, axis=2)[np.arange(m)[:, None], y, width + whole]
    share = (slide - whole).astype(images.dtype)[:, :, None]
    return (1 - share) * rows[:, :, :-1] + share * rows[:, :, 1:]


def shrink(images: Matrix, side: int) -> Matrix:
    """Square images with fewer pixels, each the mean of the patch that it covers."""
    old = images.shape[-1]
    overlap = np.eye(old * side, dtype=images.dtype).reshape(side, old, old, side).sum(axis=(1, 3)) / old
    return overlap @ images @ overlap.T


def as_inputs(images: NDArray[Any], side: int, black: float = 1) -> Singles:
    """Images stood upright and shrunk, as a row of float32 pixels each."""
    X = np.empty((len(images), side, side), np.float32)
    for i in range(0, len(images), 200):  # a few at a time, to need little memory
        X[i : i + 200] = shrink(upright(images[i : i + 200].astype(np.float32) / black), side)
    return X.reshape(len(images), -1)


def shifted(X: Matrix, rng: np.random.Generator) -> Matrix:
    """Square images, a row of pixels each, with each moved at random by a pixel down, up, left or right, or not."""
    m, side = len(X), isqrt(X.shape[1])
    framed = np.zeros((m, side + 2, side + 2), X.dtype)
    framed[:, 1:-1, 1:-1] = X.reshape(m, side, side)
    top, left = np.array([(1, 1), (0, 1), (2, 1), (1, 0), (1, 2)])[rng.integers(5, size=m)].T
    return sliding_window_view(framed, (side, side), axis=(1, 2))[np.arange(m), top, left].reshape(m, -1)
