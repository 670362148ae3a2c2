"""Labelled examples for each of the four networks, cut from scenes by the code that will later read photos.

A label of NaN means that the output does not matter for that example.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dashboard.intake.signs import Random
from mlalgos.arrays import Matrix, Singles
from mlalgos.backprop import Weights
from mlalgos.vision import detection
from mlalgos.vision.features import CELL
from mlalgos.vision.images import Pyramid
from mlalgos.vision.lines import Line, aligner_inputs
from mlalgos.vision.recognition import ALPHABET, pieces, recogniser_inputs
from mlalgos.vision.segmentation import Strip, cut_out, find_gaps, gap_scores, segmenter_inputs
from mlalgos.vision.truth import KnownScene, TrueLine

type Examples = Iterator[tuple[Singles, Singles]]
ONE_HOT = np.eye(len(ALPHABET) + 1, dtype=np.float32)


def some(chosen: np.ndarray, most: int, rng: Random) -> np.ndarray:
    return rng.permutation(np.flatnonzero(chosen))[:most]


def detector_examples(scene: KnownScene, Theta: Weights | None, rng: Random) -> Examples:
    """Windows with text and without. Given a detector, the negatives are mostly those that fool it."""
    picture = Pyramid(scene.image)
    for capital in rng.uniform(1, 1.4) * np.array([12.0, 17, 24, 34, 48]):
        features = detection.window_features(picture, capital)
        y, x = (np.arange(n) * CELL * capital / detection.CAPITAL for n in features.shape[:2])
        text, unclear, near = np.zeros((3, len(y), len(x)), bool)
        for true in scene.lines:
            middle, height = true.line.at(x)
            off, misfit = np.abs(y[:, None] - middle) / height, np.abs(np.log(height / capital))
            beyond = np.maximum(true.line.x[0] - x, x - true.line.x[1]) / height
            text |= (off < 0.2) & (misfit < 0.22) & (beyond < -0.2)
            unclear |= (off < 0.36) & (misfit < 0.5) & (beyond < 0.7)
            near |= (off < 1) & (beyond < 1.5)
        share = text.size / 4000
        rows = [some(text, 22, rng), some(~unclear & near, 3, rng), some(~unclear, int(4 * share) + 1, rng)]
        if Theta is None:
            rows += [some(~unclear & near, 20, rng), some(~unclear, int(20 * share), rng)]
        else:
            scores = detection.slide(features, Theta)
            rows += [some(~unclear & (scores > 0.15), int(20 * share) + 8, rng), some(text & (scores < 0.5), 5, rng)]
        i, j = np.unravel_index(np.concatenate(rows), text.shape)
        yield features[i, j].reshape(len(i), -1), text[i, j, None].astype(np.float32)


def false_lines(scene: KnownScene, Theta: Weights, rng: Random) -> list[Line]:
    """Where the detector sees text in the scenery."""
    picture, lines = Pyramid(scene.image), []
    for capital in rng.uniform(1, 1.6) * np.array([13.0, 24]):
        found = detection.scan(picture, capital, Theta)
        lines += sorted(detection.rough_lines(found, detection.patches(found, 0.2)), key=lambda line: -line.score)[:12]
    return [line for line in lines if not any(line.box.overlap(true.line.box) for true in scene.lines)][:4]


def shaken(line: Line, amount: float, rng: Random) -> Line:
    """The line as it might have been found: a little off in level, tilt, height and slant."""
    y = line.y + line.height * amount * (rng.normal(0, 0.16) + rng.normal(0, 0.1, 2))
    heights = line.heights * np.exp(amount * (rng.normal(0, 0.2) + rng.normal(0, 0.06, 2)))
    return replace(line, y=tuple(y), heights=(heights[0], heights[1]), slant=line.slant + amount * rng.normal(0, 0.16))


def aligner_examples(scene: KnownScene, false: list[Line], rng: Random) -> Examples:
    picture = Pyramid(scene.image)
    for true in scene.lines:
        guess = shaken(true.line, rng.choice([0.4, 1.1]), rng)
        X, x = aligner_inputs(picture, guess)
        (y, height), (true_y, true_height) = guess.at(x), true.line.at(x)
        top, base = (0.5 + ((true_y + v * true_height - y) / height - v) / 1.6 for v in (-0.5, 0.5))
        Y = np.column_stack(np.broadcast_arrays(1, top, base, 0.5 + true.line.slant - guess.slant, true.line.light))
        beyond = np.maximum(true.line.x[0] - x, x - true.line.x[1]) / true_height
        Y[beyond > 0] = [0, *[np.nan] * 4]
        rows = np.concatenate([some(beyond < 0, 10, rng), some(beyond > 0.4, 2, rng)])
        yield X[rows], Y[rows].clip(0, 1)
    for line in false:
        X, x = aligner_inputs(picture, line)
        rows = some((x > line.x[0]) & (x < line.x[1]), 6, rng)
        yield X[rows], np.tile([0, *[np.nan] * 4], (len(rows), 1))


def shaken_strip(picture: Pyramid, true: TrueLine, rng: Random) -> tuple[Strip, Matrix]:
    line = shaken(true.line, rng.choice([0.2, 0.4]), rng)
    if true.characters.islower() and rng.random() < 0.2:  # small letters alone are easily taken for capitals
        y, heights = np.add(line.y, 0.12 * line.height), np.multiply(line.heights, 0.78)
        line = replace(line, y=tuple(y), heights=tuple(heights))
    strip = cut_out(picture, line)
    return strip, strip.columns(true.spans)


def false_strip(picture: Pyramid, line: Line, rng: Random) -> Strip:
    return cut_out(picture, replace(line, light=rng.random() < 0.5))


def segmenter_examples(scene: KnownScene, rng: Random) -> Examples:
    picture = Pyramid(scene.image)
    for true in scene.lines:
        strip, spans = shaken_strip(picture, true, rng)
        x = np.arange(len(strip.x))[:, None] + 0.5
        start, end = np.append(-99, spans[:, 1]), np.append(spans[:, 0], len(x) + 99)
        inside = np.maximum((end - start) / 2, 1) - np.abs(x - (start + end) / 2)  # how far into each gap
        depth, which = inside.max(axis=1), inside.argmax(axis=1)
        gap = np.clip(0.5 + depth, 0, 1)
        space = np.where(depth > 0, np.append(true.starts_word, True)[which], np.nan)
        between = (which > 0) & (which < len(spans))
        groups = [(depth < 0, 11), ((depth > 0) & (depth < 1.5), 5), ((depth > 0) & between, 3), (depth > 0, 3)]
        rows = np.concatenate([some(group, most, rng) for group, most in groups])
        yield segmenter_inputs(strip, rows), np.column_stack([gap, space])[rows]


def recogniser_examples(scene: KnownScene, false: list[Line], segmenter: Weights, rng: Random) -> Examples:
    """Every character, cut a little wrongly, and pieces that the segmenter offers which are not characters."""
    picture = Pyramid(scene.image)
    for true in scene.lines:
        strip, spans = shaken_strip(picture, true, rng)
        offered = offered_pieces(strip, segmenter)
        error = np.abs(offered[:, None] - spans).max(axis=2) / (2 + 0.12 * np.diff(spans).T)
        cuts = (
            np.where((error.min(axis=0) < 1)[:, None], offered[error.argmin(axis=0)], spans) if len(offered) else spans
        )
        cuts = np.sort(cuts + rng.normal(0, 0.7, spans.shape))
        wrong = error.min(axis=1) > 1.4
        lengths = np.diff(offered).ravel()
        rows = np.concatenate([some(wrong & (lengths < 22), 3, rng), some(wrong & (lengths >= 22), 2, rng)])
        labels = [*map(ALPHABET.index, true.characters), *[-1] * len(rows)]
        yield recogniser_inputs(strip, *np.vstack([cuts, offered[rows]]).T), ONE_HOT[labels]
    for line in false:
        strip = false_strip(picture, line, rng)
        offered = rng.permutation(offered_pieces(strip, segmenter))[:6]
        yield recogniser_inputs(strip, *offered.T), ONE_HOT[[-1] * len(offered)]


def offered_pieces(strip: Strip, segmenter: Weights) -> Matrix:
    gaps = find_gaps(gap_scores(strip, segmenter))
    first, last = pieces(gaps)
    return np.column_stack([gaps.end[first], gaps.start[last]])
