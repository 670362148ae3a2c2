"""A picture as grey levels, and the same picture at any scale. Pixel (0, 0) covers x and y from 0 to 1."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlalgos.arrays import InputError, Matrix, Singles, Vector

LUMA = (0.299, 0.587, 0.114)  # how bright red, green and blue look
MOST_PIXELS = 2_500_000  # a larger picture is scaled down before anything else


class Box(NamedTuple):
    """A rectangle in pixels, measured from the picture's top left corner."""

    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def area(self) -> float:
        return max(self.x1 - self.x0, 0) * max(self.y1 - self.y0, 0)

    def overlap(self, other: "Box") -> float:
        """The share of the smaller box that lies in both."""
        both = Box(max(self.x0, other.x0), max(self.y0, other.y0), min(self.x1, other.x1), min(self.y1, other.y1))
        return both.area and both.area / min(self.area, other.area)

    def share_in(self, others: Iterable["Box"]) -> float:
        """How much of this box the others cover, counting twice where they overlap each other."""
        return sum(self.overlap(other) * min(other.area / self.area, 1) for other in others)


class Pyramid:
    """Grey copies of a picture, each half as wide as the last, so that no scale has to skip pixels."""

    def __init__(self, image: ArrayLike) -> None:
        pixels = as_pixels(image)
        self.height, self.width = pixels.shape[:2]
        self.finest = min(int(np.ceil(np.sqrt(self.height * self.width / MOST_PIXELS))), self.height, self.width)
        channels = pixels.reshape(self.height, self.width, -1).transpose(2, 0, 1)
        weights = LUMA if len(channels) == 3 else (1.0,)
        grey = sum(w / 255 * shrunk(channel, self.finest) for w, channel in zip(weights, channels, strict=True))
        self.levels = [np.asarray(grey)]
        while min(self.levels[-1].shape) >= 16:
            self.levels.append(shrunk(self.levels[-1], 2))

    def sample(self, x: Matrix, y: Matrix, step: float) -> Matrix:
        """The grey level at each place (x, y), where the places are about `step` pixels apart."""
        grey, unit = self._level(step)
        (left, right, across), (up, down, share) = between(x / unit, grey.shape[1]), between(y / unit, len(grey))
        flat, up, down = grey.ravel(), up * grey.shape[1], down * grey.shape[1]
        return mix(
            mix(flat[up + left], flat[up + right], across), mix(flat[down + left], flat[down + right], across), share
        )

    def resized(self, step: float) -> Matrix:
        """The whole picture, with one pixel for every `step`."""
        grey, unit = self._level(step)
        for size in (self.height, self.width):
            first, second, share = between((np.arange(int(size / step)) + 0.5) * step / unit, len(grey))
            grey = np.ascontiguousarray(mix(grey[first], grey[second], share[:, None]).T)
        return grey

    def _level(self, step: float) -> tuple[Matrix, int]:
        k = int(np.clip(np.log2(1.2 * step / self.finest), 0, len(self.levels) - 1))
        return self.levels[k], self.finest * 2**k


def as_pixels(image: ArrayLike) -> np.ndarray:
    """The picture as it was given, once it is known to be grey or RGB bytes."""
    try:
        pixels = np.asarray(image)
    except ValueError as error:
        raise InputError("The image must be a rectangular array of pixels.") from error
    if pixels.ndim not in (2, 3) or pixels.shape[2:] not in ((), (1,), (3,)) or pixels.size == 0:
        raise InputError(f"The image must be (height, width) or (height, width, 3), but its shape is {pixels.shape}.")
    if pixels.dtype != np.uint8:
        raise InputError(f"The image must hold uint8 values from 0 to 255, but it holds {pixels.dtype}.")
    return pixels


def shrunk(grey: np.ndarray, k: int) -> Matrix:
    """The mean of each k × k block."""
    rows, columns = len(grey) // k, grey.shape[1] // k
    total = np.zeros((rows, columns), np.float32)
    for i, j in np.ndindex(k, k):
        total += grey[i : rows * k : k, j : columns * k : k]
    return total / k**2


def between(places: Vector, size: int) -> tuple[np.ndarray, np.ndarray, Singles]:
    """The pixels on either side of each place, and how far it is from the first to the second."""
    centres = np.clip(places - 0.5, 0, size - 1).astype(np.float32)
    whole = np.floor(centres)
    first = whole.astype(np.intp)
    return first, np.minimum(first + 1, size - 1), centres - whole


def mix(a: Matrix, b: Matrix, share: Matrix) -> Matrix:
    mixed = b - a
    mixed *= share
    mixed += a
    return mixed
