"""A line of text: where it lies, how to cut it out level and upright, and how to find its true height."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlalgos.arrays import Matrix, Singles, Vector
from mlalgos.backprop import Weights
from mlalgos.vision.features import CELL, cells, windows
from mlalgos.vision.images import Box, Pyramid
from mlalgos.vision.networks import h

MARGIN = 1.6  # how far a strip runs past each end of its line, in heights of a capital
ALIGN_ROWS, ALIGN_CAPITAL, ALIGN_COLUMNS = 32, 14, 12  # the aligner's strip in pixels, and its window in cells
STEEPEST = 0.45  # rise over run: 24°


@dataclass(frozen=True)
class Line:
    """The band that a line's capitals would fill. Each pair is for its left end and its right end."""

    x: tuple[float, float]
    y: tuple[float, float]  # of its middle
    heights: tuple[float, float]
    slant: float = 0.0  # how far an upright stroke leans right, for each pixel that it rises
    light: bool = False  # the letters are lighter than their ground
    score: float = 1.0

    @property
    def height(self) -> float:
        return (self.heights[0] + self.heights[1]) / 2

    @property
    def length(self) -> float:
        return self.x[1] - self.x[0]

    def at(self, x: Any) -> tuple[Any, Any]:
        """The y of its middle, and its height, at one x or at each of many."""
        share = (x - self.x[0]) / self.length
        height = self.heights[0] + share * (self.heights[1] - self.heights[0])
        return self.y[0] + share * (self.y[1] - self.y[0]), np.clip(height, self.height / 2, self.height * 2)

    def place(self, x: Singles, down: Singles) -> tuple[Matrix, Matrix]:
        """Where a point is, given its x along the middle and how many heights it lies below that."""
        y, height = self.at(x)
        return x - self.slant * down * height, y + down * height

    def part(self, x0: float, x1: float) -> "Line":
        """The same band between other ends."""
        y, height = self.at(np.array([x0, x1]))
        return replace(self, x=(x0, x1), y=(y[0], y[1]), heights=(height[0], height[1]))

    def lowered(self, heights: float) -> "Line":
        return replace(self, y=(self.y[0] + heights * self.height, self.y[1] + heights * self.height))

    @property
    def corners(self) -> tuple[Vector, Vector]:
        """x and y, clockwise from the top left."""
        return self.place(np.array(self.x)[[0, 1, 1, 0]], np.array([-0.5, -0.5, 0.5, 0.5]))

    @property
    def box(self) -> Box:
        x, y = self.corners
        return Box(float(x.min()), float(y.min()), float(x.max()), float(y.max()))


def straighten(picture: Pyramid, line: Line, rows: int, capital: int, middle: float) -> tuple[Matrix, Singles]:
    """The line as a level strip with capitals `capital` pixels tall about row `middle`, and the x of each column."""
    step, margin = line.height / capital, MARGIN * line.height
    x = np.arange(line.x[0] - margin, line.x[1] + margin, step, dtype=np.float32)
    down = (np.arange(rows, dtype=np.float32)[:, None] + 0.5 - middle) / capital
    return picture.sample(*line.place(x, down), step), x


def aligner_inputs(picture: Pyramid, line: Line) -> tuple[Matrix, Vector]:
    """The features of windows along the line, and the x of each."""
    strip, x = straighten(picture, line, ALIGN_ROWS, ALIGN_CAPITAL, ALIGN_ROWS / 2)
    rows = ALIGN_ROWS // CELL
    X = windows(cells(strip), rows, ALIGN_COLUMNS)[rows // 2]
    return X.reshape(len(X), -1), x[::CELL][: len(X)]


def align(picture: Pyramid, line: Line, Theta: Weights) -> Line:
    """Each window says where the top and the baseline are. Straight lines through their answers are the new band."""
    X, x = aligner_inputs(picture, line)
    text, top, base, slant, light = h(Theta, X).T.astype(float)
    inside = (x >= line.x[0]) & (x <= line.x[1])
    weight = text**2 * np.where(inside, 1, 0.3) + 1e-6
    sure = x[text >= min(0.8, text.max())]
    ends = np.array([sure[0] - line.height / 4, sure[-1] + line.height / 4], dtype=float)
    y, height = line.at(x)
    middle = trend(x, y + height * (top + base - 1) * 0.8, weight, line.height, ends, line.at(ends)[0], 0.2)
    tall = trend(x, height * (1 + (base - top) * 1.6), weight, line.height, ends, line.at(ends)[1], 2.0)
    tall = np.clip(tall, line.height / 2, line.height * 2)
    return Line(
        (ends[0], ends[1]),
        (middle[0], middle[1]),
        (tall[0], tall[1]),
        line.slant + float(np.average(slant - 0.5, weights=weight)),
        bool(np.average(light, weights=weight) > 0.5),
        float(text[(x >= ends[0]) & (x <= ends[1])].mean()),
    )


def trend(x: Vector, y: Vector, weight: Vector, height: float, ends: Vector, before: Vector, caution: float) -> Vector:
    """y at the two ends, by weighted least squares that heeds outliers less. A short line keeps its slope of before."""
    slope = usual = (before[1] - before[0]) / (ends[1] - ends[0])
    trust = weight
    for _ in range(3):
        trust = trust / trust.sum()
        x0, y0 = trust @ x, trust @ y
        stiffness = caution * height**2
        slope = (trust @ ((x - x0) * (y - y0)) + stiffness * usual) / (trust @ (x - x0) ** 2 + stiffness)
        trust = weight / (1 + ((y - y0 - slope * (x - x0)) / (0.08 * height)) ** 2)
    return y0 + np.clip(slope, -STEEPEST, STEEPEST) * (ends - x0)
