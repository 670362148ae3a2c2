"""Stage 3, character recognition: name what lies between the gaps, and choose the cuts that read best."""

import string
from dataclasses import dataclass

import numpy as np

from mlalgos.arrays import Matrix, Vector
from mlalgos.backprop import Weights
from mlalgos.vision.features import bands
from mlalgos.vision.networks import h
from mlalgos.vision.segmentation import CAPITAL, Gaps, Strip

ALPHABET = string.digits + string.ascii_uppercase + string.ascii_lowercase  # one more output says "not a character"
WIDEST = 2.1 * CAPITAL
SAY = 0.5  # how much the segmenter's opinion of a cut counts, beside the recogniser's of a piece
SKIP = 0.1  # the chance, before looking, that a piece between two gaps is a mark to pass over


@dataclass(frozen=True)
class Characters:
    """The pieces of a strip that were taken for characters, from left to right."""

    left: Vector
    right: Vector
    starts_word: np.ndarray
    chances: Matrix  # a row for each piece, and a column for each of ALPHABET and then "not a character"


def recogniser_inputs(strip: Strip, left: Vector, right: Vector) -> Matrix:
    """Six bands across each piece however wide it is, one more on either side, and its width."""
    inner = np.linspace(left - 2, right + 2, 7, axis=1)
    borders = np.column_stack([left - 9, inner, right + 9])
    width = (right - left)[:, None] / CAPITAL
    return np.hstack([bands(strip.totals, borders), np.clip(4 * width - np.arange(8), 0, 1.5)], dtype=np.float32)


def pieces(gaps: Gaps) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of gaps that could hold one character: neighbours, or up to four apart if that is not too wide."""
    first = np.repeat(np.arange(len(gaps.start)), 4)
    last = first + np.tile(np.arange(1, 5), len(gaps.start))
    first, last = first[last < len(gaps.start)], last[last < len(gaps.start)]
    possible = (last == first + 1) | (gaps.start[last] - gaps.end[first] <= WIDEST)
    return first[possible], last[possible]


def recognise(strip: Strip, left: Vector, right: Vector, Theta: Weights) -> Matrix:
    """One-vs-all: an output for each character and one for none, divided by their sum."""
    outputs = h(Theta, recogniser_inputs(strip, left, right)).astype(float) + 1e-9
    return outputs / outputs.sum(axis=1, keepdims=True)


def best_path(first: np.ndarray, last: np.ndarray, worth: Vector) -> list[int]:
    """Dynamic programming: the pieces that lead from the first gap to the last with the greatest total worth."""
    best: dict[int, tuple[float, int]] = {0: (0.0, -1)}  # for each gap, the best total so far and its last piece
    for k, (a, b) in enumerate(zip(first.tolist(), last.tolist(), strict=True)):
        best[b] = max(best.get(b, (-np.inf, -1)), (best[a][0] + worth[k], k))
    path, gap = [], max(best)
    while gap:
        path.append(best[gap][1])
        gap = first[path[-1]]
    return path[::-1]


def choose_characters(strip: Strip, gaps: Gaps, Theta: Weights) -> Characters:
    """Try every piece, and keep the cuts that both networks like. So m is not read as r and n."""
    first, last = pieces(gaps)
    left, right = gaps.end[first], gaps.start[last]
    chances = recognise(strip, left, right, Theta)
    character = np.sort(chances[:, :-1])[:, -2:].sum(axis=1)  # the best two, as O and 0 can look the same
    mark = np.where(last == first + 1, SKIP * chances[:, -1], 0)
    cut = np.clip(gaps.chance[last], 0.01, 0.99)
    path = np.array(best_path(first, last, np.log(np.maximum(character, mark)) + SAY * np.log(cut / (1 - cut))), int)
    kept = path[character[path] > mark[path]]
    starts_word = np.ones(len(kept), bool)
    left, right, first = left[kept], right[kept], first[kept]
    spaces = gaps.space[first]
    starts_word[1:] = word_breaks(left[1:] - right[:-1], spaces[1:])
    return Characters(left, right, starts_word, chances[kept])


def word_breaks(widths: Vector, space: Vector) -> np.ndarray:
    """The segmenter's verdict on each gap, weighed with how wide it is beside the line's other gaps."""
    usual = np.median(widths) if len(widths) > 2 else widths.min(initial=0.2 * CAPITAL)
    space = np.clip(space, 0.01, 0.99)
    return 0.3 * np.log(space / (1 - space)) + 10 * ((widths - 1.3 * usual) / CAPITAL - 0.1) > 0
