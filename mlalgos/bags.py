"""Texts as a matrix of 0s and 1s: which of them hold which words, numbers and signs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, count, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlalgos.arrays import InputError, Vector

PIECE = re.compile(r"[^\W\d_]+|\d+|[^\w\s]")  # a run of letters, a run of digits, or a sign


@dataclass(frozen=True)
class Ones:
    """A matrix of 0s and 1s, kept as the places of its 1s. A text holds few of the words, so that saves most work."""

    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    shape: tuple[int, int]

    __array_ufunc__ = None  # so that NumPy leaves v @ X to us

    def __len__(self) -> int:
        return self.shape[0]

    def __rmatmul__(self, v: Vector) -> Vector:
        return np.bincount(self.columns, v.take(self.rows), self.shape[1]).astype(float, copy=False)

    @property
    def T(self) -> "Ones":
        return Ones(self.columns, self.rows, self.shape[::-1])


@dataclass(frozen=True)
class Bag:
    """Which texts hold which pieces. Cutting texts up is slow, so one bag can serve several classifiers."""

    pieces: list[str]
    held: Ones

    def __len__(self) -> int:
        return len(self.held)

    def __getitem__(self, rows: NDArray[np.intp]) -> "Bag":
        """Some of the texts, each named once."""
        place = np.full(len(self), -1)
        place[rows] = np.arange(len(rows))
        kept = place[self.held.rows] >= 0
        used = np.bincount(self.held.columns[kept], minlength=len(self.pieces)) > 0
        columns = (np.cumsum(used) - 1)[self.held.columns[kept]]
        pieces = list(compress(self.pieces, used))
        return Bag(pieces, Ones(place[self.held.rows[kept]], columns, (len(rows), len(pieces))))

    def renamed(self, names: Iterable[str]) -> "Bag":
        """With a new name for each piece. A text holds a name once, however often it is there."""
        new = collect([names])
        n = len(new.pieces) or 1
        places = np.sort(self.held.rows * n + new.held.columns[self.held.columns])
        places = places[np.diff(places, prepend=-1) > 0]
        rows = places // n
        return Bag(new.pieces, Ones(rows, places - rows * n, (len(self), len(new.pieces))))

    def commonest(self, n: int) -> list[str]:
        """Up to n pieces other than "", by how many of the texts hold them. Ties go by the alphabet."""
        holders = np.bincount(self.held.columns, minlength=len(self.pieces))
        enough = holders >= np.sort(holders)[-n - 1 :].min(initial=len(self))
        counts = dict(zip(compress(self.pieces, enough.tolist()), holders[enough].tolist(), strict=True))
        return sorted(sorted(filter(None, counts)), key=counts.__getitem__, reverse=True)[:n]

    def design(self, vocabulary: Sequence[str]) -> Ones:
        """x₀ = 1, and xⱼ = 1 if the text holds word j of the vocabulary."""
        m, column = len(self), {word: j for j, word in enumerate(vocabulary, 1)}
        columns = np.fromiter(map(column.get, self.pieces, repeat(0)), int)[self.held.columns]
        known = np.flatnonzero(columns)
        rows = np.append(np.arange(m), self.held.rows[known])
        return Ones(rows, np.append(np.zeros(m, int), columns[known]), (m, len(vocabulary) + 1))


def collect(groups: Iterable[Iterable[str]]) -> Bag:
    """A row for each group of strings, and a column for each different string."""
    number: dict[str, int] = defaultdict(count().__next__)  # a new string takes the next number
    columns: list[int] = []
    ends = [0]
    for group in groups:
        columns += map(number.__getitem__, group)
        ends.append(len(columns))
    rows = np.repeat(np.arange(len(ends) - 1), np.diff(ends))
    return Bag(list(number), Ones(rows, np.fromiter(columns, int, len(rows)), (len(ends) - 1, len(number))))


def bag_of(texts: Any) -> Bag:
    """Cut each text into runs of letters, runs of digits, and signs.

    Cutting at the spaces is quick, and most of what lies between them comes many times. Each is cut further just once.
    """
    if isinstance(texts, Bag):
        return texts
    cells = np.asarray(texts, dtype=object)
    if cells.ndim == 0 or not 0 < len(cells) == cells.size or not all(isinstance(text, str) for text in cells.flat):
        raise InputError("X must be a list of one or more texts, with no gaps.")
    rough = collect(map(str.split, cells.flat))
    fine = collect((chunk,) if chunk.isalpha() else PIECE.findall(chunk) for chunk in rough.pieces)
    counts = np.bincount(fine.held.rows, minlength=len(fine))
    ends, lengths = counts.cumsum()[rough.held.columns], counts[rough.held.columns]
    places = np.arange(lengths.sum()) + np.repeat(ends - np.cumsum(lengths), lengths)
    rows, columns = np.repeat(rough.held.rows, lengths), fine.held.columns[places]
    return Bag(fine.pieces, Ones(rows, columns, (len(rough), len(fine.pieces))))
