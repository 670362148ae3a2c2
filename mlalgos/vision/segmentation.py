"""Stage 2, character segmentation: a window slides along a line, and says where the gaps are."""

from dataclasses import dataclass

import numpy as np

from mlalgos.arrays import Matrix, Vector
from mlalgos.backprop import Weights
from mlalgos.vision.features import bands, profile
from mlalgos.vision.images import Pyramid
from mlalgos.vision.lines import Line, straighten
from mlalgos.vision.networks import h

ROWS, CAPITAL, MIDDLE = 40, 24, 19  # a strip's height, its capitals' height and their middle row, in pixels
BORDERS = 0.5 + np.array([-38, -26, -17, -11, -7, -4, -2, -0.7, 0.7, 2, 4, 7, 11, 17, 26, 38])  # finest at the centre
LEAST = 0.08  # a gap less likely than this is not even offered to the recogniser


@dataclass(frozen=True)
class Strip:
    """A line cut out level and upright, and always dark on light."""

    line: Line
    pixels: Matrix
    x: Vector  # where each column is in the picture
    totals: Matrix  # its profile

    def columns(self, x: Matrix) -> Matrix:
        """Places in the picture, as distances from the strip's left edge."""
        return (x - self.x[0]) * CAPITAL / self.line.height + 0.5

    def places(self, columns: Vector) -> Vector:
        """The other way round."""
        return self.x[0] + (columns - 0.5) * self.line.height / CAPITAL


@dataclass(frozen=True)
class Gaps:
    """Where a strip might be cut, from left to right. Whatever lies between two gaps may be a character."""

    start: Vector
    end: Vector
    chance: Vector  # that it is a gap at all
    space: Vector  # the chance that it parts two words


def cut_out(picture: Pyramid, line: Line) -> Strip:
    pixels, x = straighten(picture, line, ROWS, CAPITAL, MIDDLE)
    pixels = 1 - pixels if line.light else pixels
    return Strip(line, pixels, x, profile(pixels))


def segmenter_inputs(strip: Strip, columns: np.ndarray) -> Matrix:
    """The features of the window round each of these columns."""
    coarse = (strip.totals[:, ::2] + strip.totals[:, 1::2]) / 2
    return bands(coarse, columns[:, None] + BORDERS)


def gap_scores(strip: Strip, Theta: Weights) -> Matrix:
    """For each column, the chance that it lies between characters, and the chance that it lies between words."""
    return h(Theta, segmenter_inputs(strip, np.arange(len(strip.x))))


def find_gaps(scores: Matrix) -> Gaps:
    """A gap is a run of columns that score over a half, or a lower peak that stands alone."""
    gap, space = scores.T.copy()
    gap[[0, -1]] = 1
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(gap, 2), 5).max(axis=1)
    chosen = (gap > 0.5) | ((gap == nearby) & (gap > LEAST))
    start, end = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2).T
    highest = (np.maximum.reduceat(score * chosen, start) for score in (gap, space))
    return Gaps(start.astype(float), end.astype(float), *highest)
