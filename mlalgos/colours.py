"""Redrawing a photo in K colours. Pixels are rows × columns × (red, green, blue), from 0 to 255."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import InputError, Matrix, Vector
from mlalgos.kmeans import KMeans, Labels, cost, nearest, random_starts


class Histogram(NamedTuple):
    """A photo's pixels, pooled with others of nearly the same colour."""

    colours: Matrix  # each pool's mean
    counts: Vector
    pools: Labels  # which pool each pixel is in
    blur: float  # the mean squared distance from a pixel to its pool's mean
    levels: int  # of red, of green and of blue


class Redrawn(NamedTuple):
    """A photo as a file of K colours would hold it."""

    palette: NDArray[np.uint8]
    labels: NDArray[np.uint8]  # of each pool
    cost: float


def colour_histogram(pixels: NDArray[np.uint8], bits: int = 6) -> Histogram:
    """Pool pixels that agree in the first bits of each channel: thousands of rows, instead of a million."""
    if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] != 3 or not pixels.size:
        raise InputError("pixels must be a uint8 array of rows × columns × (red, green, blue).")
    channels = pixels.reshape(-1, 3).T
    red, green, blue = (channels >> (8 - bits)).astype(np.int32, order="C")
    codes = ((red << bits | green) << bits | blue).astype(np.intp)
    counts = np.bincount(codes)
    used = counts > 0
    if used.sum() < 256 and bits < 6:  # as in a grey photo, which can afford finer pools
        return colour_histogram(pixels, bits + 1)
    colours = np.column_stack([np.bincount(codes, channel)[used] for channel in channels]) / counts[used, None]
    squares = np.square(pixels, dtype=np.uint16).sum(dtype=float) - counts[used] @ np.sum(colours**2, axis=1)
    pools = (np.cumsum(used, dtype=np.int32) - 1)[codes].reshape(pixels.shape[:2])
    return Histogram(colours, counts[used].astype(float), pools, max(squares / len(codes), 0.0), 2**bits)


def learnt_palettes(histogram: Histogram, sizes: Sequence[int], seed: int = 0) -> list[Matrix]:
    """The centroids that k-means finds for each K. Each run starts from the first K of one k-means++ start."""
    X, weights = histogram.colours, histogram.counts
    (start,) = random_starts(X, max(sizes), restarts=1, seed=seed, weights=weights)
    return [KMeans(k=K, start=start[:K], tol=3e-3).fit(X, weights=weights).centroids_ for K in sizes]


def redrawn(histogram: Histogram, colours: Matrix) -> Redrawn:
    """Each pool takes the nearest of up to 256 colours. J over every pixel is the pools' J, plus the spread in them."""
    palette = colours.round()
    (labels,), _ = nearest(histogram.colours, palette[None])
    J = cost(histogram.colours, labels, palette, histogram.counts) + histogram.blur
    return Redrawn(palette.astype(np.uint8), labels.astype(np.uint8), J)


def even_palette(bits: int) -> Matrix:
    """2ᵇⁱᵗˢ evenly spaced colours, chosen without a look at the photo. Green gets any spare bit, and then red."""
    levels = [2 ** ((bits + turn) // 3) for turn in (1, 2, 0)]
    return np.stack(np.meshgrid(*((np.arange(n) + 0.5) * 256 / n for n in levels)), axis=-1).reshape(-1, 3)


def size_in_bits(m: int, K: int) -> int:
    """m pixels of ⌈log₂ K⌉ bits each, and a palette of K colours at 24."""
    return m * (K - 1).bit_length() + 24 * K
