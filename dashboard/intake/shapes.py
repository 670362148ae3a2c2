"""Made-up 2-D shapes, for when a lesson needs a boundary that no real data show as plainly."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import Matrix

type Labels = NDArray[np.int_]


def polar(radius: Matrix, angle: Matrix) -> Matrix:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def blobs(rng: np.random.Generator, y: Labels) -> Matrix:
    return polar(np.full(len(y), 2.8), np.pi * (1.25 + 2 * y / (y.max() + 1))) + rng.normal(0, 0.8, (len(y), 2))


def circle(rng: np.random.Generator, y: Labels) -> Matrix:
    radius = np.where(y == 1, 2.5 * np.sqrt(rng.random(len(y))), rng.uniform(3.3, 5, len(y)))
    return polar(radius, rng.uniform(0, 2 * np.pi, len(y)))


def xor(rng: np.random.Generator, y: Labels) -> Matrix:
    sign = rng.choice([-1, 1], len(y))
    return rng.uniform(0.3, 5, (len(y), 2)) * np.column_stack([sign, np.where(y == 1, sign, -sign)])


def spiral(rng: np.random.Generator, y: Labels) -> Matrix:
    along, arms = rng.uniform(0.06, 1, len(y)), y.max() + 1
    return polar(5 * along, 2 * np.pi * (3.5 / arms * along + y / arms)) + rng.normal(0, 0.08, (len(y), 2))


def moons(rng: np.random.Generator, y: Labels) -> Matrix:
    """Noisy enough to overlap, so that there is something to over-fit."""
    arc = polar(np.full(len(y), 3.0), rng.uniform(0, np.pi, len(y))) - [1.5, 0.75]
    return np.where(y[:, None] == 1, -arc, arc) + rng.normal(0, 0.85, (len(y), 2))


def islands(rng: np.random.Generator, y: Labels) -> Matrix:
    """Six tight groups, unevenly spaced, so that k-means has many ways to go wrong."""
    centres = np.array([(-4, 2.8), (-1.4, 3.4), (3.6, 3), (-3.4, -2.8), (1.2, -3.2), (3.8, -1.8)])
    return centres[y] + rng.normal(0, 0.42, (len(y), 2))


def cloud(rng: np.random.Generator, y: Labels) -> Matrix:
    """One round cloud, with no groups in it to find."""
    return rng.normal(0, 1.7, (len(y), 2))


# The name on the page, the number of classes, and where the points of each class lie.
SHAPES: dict[str, tuple[str, int, Callable[[np.random.Generator, Labels], Matrix]]] = {
    "blobs": ("Two blobs", 2, blobs),
    "circle": ("Circle in a ring", 2, circle),
    "xor": ("Four quadrants", 2, xor),
    "spiral": ("Two spirals", 2, spiral),
    "moons": ("Noisy moons", 2, moons),
    "spiral3": ("Three spirals", 3, spiral),
    "blobs4": ("Four blobs", 4, blobs),
    "islands": ("Six islands", 6, islands),
    "cloud": ("One cloud", 1, cloud),
}


def make(key: str, m: int = 1000) -> tuple[Matrix, Labels]:
    _, classes, place = SHAPES[key]
    y = np.arange(m) % classes
    return place(np.random.default_rng(0), y).round(2), y
