"""One number for how well a text was read."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Tally(NamedTuple):
    """Counts of characters."""

    right: int
    true: int
    found: int

    @property
    def score(self) -> float:
        """2 × right / (true + found): F₁ for characters. Reading nothing where there is nothing scores 1."""
        return 2 * self.right / (self.true + self.found) if self.true + self.found else 1.0


def plain_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub("['’]", "", text).upper())


def edit_distance(a: str, b: str) -> int:
    """The fewest characters to add, drop or change, to turn a into b."""
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, start=1):
        above, row = row, [i]
        for j, y in enumerate(b):
            row.append(min(above[j] + (x != y), above[j + 1] + 1, row[j] + 1))
    return row[-1]


def tally(truth: str, reading: str) -> Tally:
    """Pair true words with found ones that are at least half right, best first. Case and order do not count."""
    true, found = plain_words(truth), plain_words(reading)
    pairs = []
    for i, a in enumerate(true):
        for j, b in enumerate(found):
            longer, distance = max(len(a), len(b)), edit_distance(a, b)
            if 2 * distance <= longer:
                pairs.append((longer - distance, i, j))
    right, used_true, used_found = 0, set(), set()
    for worth, i, j in sorted(pairs, key=lambda pair: -pair[0]):
        if i not in used_true and j not in used_found:
            right += worth
            used_true.add(i)
            used_found.add(j)
    return Tally(right, sum(map(len, true)), sum(map(len, found)))


def total(tallies: Iterable[Tally]) -> Tally:
    """Several pictures as one."""
    return Tally(*map(sum, zip(Tally(0, 0, 0), *tallies, strict=True)))
