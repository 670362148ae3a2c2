"""Stage 1, text detection: scan, score map, expansion, connected components, and a line for each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlalgos.arrays import Matrix, Singles
from mlalgos.backprop import Weights
from mlalgos.vision.features import CELL, cells, windows
from mlalgos.vision.images import Box, Pyramid
from mlalgos.vision.lines import Line, align, trend
from mlalgos.vision.networks import Networks, h
from mlalgos.vision.regions import Labels, components, expand, members

ROWS, COLUMNS = 6, 10  # the window, in cells
CAPITAL = 14  # the height in pixels of the capitals that fit the window
GROWTH = 2 ** (1 / 3)  # from one size of window to the next
SMALLEST, SCANNED_PIXELS = 9.0, 1280 * 960  # the smallest capitals sought, unless the picture would grow past this
THRESHOLD, REACH = 0.5, 2
BATCH = 1024  # windows at a time
MOST_PATCHES = 400


@dataclass(frozen=True)
class ScoreMap:
    """h(x) for every place of one size of window. Row i and column j had its centre at (j, i) × spacing."""

    scores: Matrix
    capital: float  # the height of the text sought, in the picture's pixels
    spacing: float

    def every(self, stride: int) -> "ScoreMap":
        """What a window that moved this many places at a step would have seen."""
        return ScoreMap(self.scores[::stride, ::stride], self.capital, self.spacing * stride)


def text_heights(picture: Pyramid, smallest: float = SMALLEST) -> list[float]:
    """The heights of capitals to look for, from the smallest up to those that fill the picture."""
    smallest = max(smallest, CAPITAL * np.sqrt(picture.height * picture.width / SCANNED_PIXELS))
    largest = min(picture.height * 0.9, picture.width / 1.5)
    return [float(smallest * GROWTH**k) for k in range(int(np.floor(np.log(largest / smallest) / np.log(GROWTH))) + 1)]


def window_features(picture: Pyramid, capital: float) -> Matrix:
    """A larger window is the same window on a smaller picture, so one classifier serves every size."""
    return windows(cells(picture.resized(capital / CAPITAL)), ROWS, COLUMNS)


def slide(features: Matrix, Theta: Weights) -> Singles:
    """Ask the classifier about the window at each place, a few rows of places at a time."""
    tall, wide = features.shape[:2]
    scores, rows = np.empty((tall, wide), np.float32), max(BATCH // wide, 1)
    for first in range(0, tall, rows):
        X = features[first : first + rows].reshape(-1, features[0, 0].size)
        scores[first : first + rows] = h(Theta, X).reshape(-1, wide)
    return scores


def scan(picture: Pyramid, capital: float, Theta: Weights) -> ScoreMap:
    """Slide one size of window over the picture, a cell at a step."""
    return ScoreMap(slide(window_features(picture, capital), Theta), capital, CELL * capital / CAPITAL)


def patches(found: ScoreMap, threshold: float = THRESHOLD, reach: int = REACH) -> Labels:
    """Keep the high scores, expand them sideways so that letters join into lines, and number the components."""
    return components(expand(found.scores >= threshold, reach))[0]


def boxes(found: ScoreMap, labels: Labels) -> list[Box]:
    """The rectangle round each component's window centres, and the height of the text that they stand for."""
    half, across = found.capital / 2, found.spacing / 2
    places = ((columns * found.spacing, rows * found.spacing) for rows, columns in members(labels))
    return [Box(x.min() - across, y.min() - half, x.max() + across, y.max() + half) for x, y in places]


def share_met(labels: Labels, stride: int) -> float:
    """The share of the components, by size, that a longer stride still lands on: its mean over every starting place."""
    rows, columns = np.nonzero(labels)
    owner, lands = labels[rows, columns], np.zeros((labels.max() + 1, stride, stride))
    lands[owner, rows % stride, columns % stride] = 1  # for each component, the starts that lead onto it
    return float(lands.mean(axis=(1, 2))[owner].mean()) if len(owner) else 0.0


def rough_lines(found: ScoreMap, labels: Labels) -> Iterator[Line]:
    """A line through each component. Its score is the sum of its windows' scores."""
    for rows, columns in members(labels):
        weight, x, y = found.scores[rows, columns].astype(float), columns * found.spacing, rows * found.spacing
        ends = np.array([x.min() - found.spacing / 2, x.max() + found.spacing / 2])
        middle = trend(x, y, weight**2 + 1e-9, 3 * found.capital, ends, np.zeros(2), 0.02)
        yield Line((ends[0], ends[1]), (middle[0], middle[1]), (found.capital, found.capital), score=weight.sum())


def same_line(a: Line, b: Line) -> bool:
    """Whether two bands meet end to end or overlap, at the same level and of about the same height."""
    first, last = max(a.x[0], b.x[0]), min(a.x[1], b.x[1])
    if first - last > a.height or abs(a.y[0] - b.y[0]) > a.height + a.length + b.length:
        return False
    (y_a, height_a), (y_b, height_b) = (line.at(np.array((first + last) / 2)) for line in (a, b))
    return bool(abs(y_a - y_b) < 0.25 * height_a and 0.75 < height_b / height_a < 1.33)


def joined(lines: list[Line]) -> list[Line]:
    """Several sizes of window find each line, or parts of it. Keep the first, stretched to cover the others."""
    kept: list[Line] = []
    for line in lines:
        twins = [k for k, other in enumerate(kept) if same_line(other, line)]
        if not twins:
            kept.append(line)
            continue
        group = [line, *(kept[k] for k in twins)]
        kept[twins[0]] = kept[twins[0]].part(min(one.x[0] for one in group), max(one.x[1] for one in group))
        kept = [other for k, other in enumerate(kept) if k not in twins[1:]]
    return kept


def find_lines(picture: Pyramid, maps: list[ScoreMap], networks: Networks) -> list[Line]:
    """The lines of text that the score maps point to, each fitted closely to its letters."""
    rough = [line for found in maps for line in rough_lines(found, patches(found)) if line.score >= 2]
    strongest = sorted(rough, key=lambda line: -line.score)[:MOST_PATCHES]
    fitted = [align(picture, line, networks.aligner) for line in joined(strongest)]
    for _ in range(2):
        fitted = [align(picture, line, networks.aligner) for line in joined([f for f in fitted if f.score >= 0.4])]
    return [line for line in fitted if line.score >= 0.5]
