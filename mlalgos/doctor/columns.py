"""What to do with each column. Every choice, median, scale and vocabulary comes from training rows alone."""

import re
from dataclasses import dataclass

import numpy as np

from mlalgos.arrays import Matrix, Vector
from mlalgos.doctor.cells import CLEAR_DATES, Cells, Text, as_days, as_numbers, as_text, date_forms, is_filled
from mlalgos.features import mean_and_spread, scale
from mlalgos.words import commonest_words, word_features

ID_NAME = re.compile(r"(.*[ _.-])?(?i:id)|.*[a-z]I[Dd]|(?i:index|row ?(names?|number)?|n[or]\.?|#|unnamed(: 0| 1))")
TIME_NAME = re.compile(r"(?i)year|month|week|day|hour|minute|second|time|step|period|^[tx]$")
MAX_CATEGORIES, MAX_WORDS = 40, 300
FARTHEST = 1e6  # standard deviations; a new value is held to this, so that nothing overflows


@dataclass(frozen=True)
class Column:
    """One column's treatment. As it stands, this class sets the column aside."""

    name: str
    kind: str
    action: str  # what was done, in words

    def values(self, cells: Cells) -> Vector:
        """A number for each cell, or NaN for a gap or a cell that this treatment does not know."""
        return np.zeros(len(cells))

    def features(self, cells: Cells) -> Matrix:
        return np.empty((len(cells), 0))


@dataclass(frozen=True)
class Numbers(Column):
    median: float
    mu: Vector
    s: Vector
    flags_gaps: bool

    def values(self, cells: Cells) -> Vector:
        return as_numbers(cells)

    def parts(self, x: Vector) -> Matrix:
        return x[:, None]

    def features(self, cells: Cells) -> Matrix:
        """A gap takes the median, and is marked by a 1 in a feature of its own. Then x := (x − μ) / s."""
        x = self.values(cells)
        gap = np.isnan(x)
        scaled = scale(self.parts(np.where(gap, self.median, x)), self.mu, self.s).clip(-FARTHEST, FARTHEST)
        return np.column_stack([scaled, gap]) if self.flags_gaps else scaled


@dataclass(frozen=True)
class Dates(Numbers):
    form: str

    def values(self, cells: Cells) -> Vector:
        text = as_text(cells)
        return as_days(text.distinct, [self.form, *CLEAR_DATES])[text.codes]

    def parts(self, x: Vector) -> Matrix:
        return calendar(x)


def calendar(days: Vector) -> Matrix:
    """The day itself, its place round the year, and whether it is at the weekend. Day 0 was a Thursday."""
    angle = 2 * np.pi * days / 365.2425
    return np.column_stack([days, np.sin(angle), np.cos(angle), (days + 3) % 7 >= 5])


@dataclass(frozen=True)
class Categories(Column):
    known: dict[str, int]  # every value in the training rows, commonest first
    width: int  # so many of them get a feature

    def values(self, cells: Cells) -> Vector:
        text = as_text(cells)
        return np.array([self.known.get(value.casefold(), np.nan) for value in text.distinct], float)[text.codes]

    def features(self, cells: Cells) -> Matrix:
        """xⱼ = 1 if the cell holds category j. A rare or new category is all 0s."""
        return (self.values(cells)[:, None] == np.arange(self.width)).astype(float)


@dataclass(frozen=True)
class Words(Column):
    vocabulary: list[str]

    def values(self, cells: Cells) -> Vector:
        return np.where(is_filled(cells), 1.0, np.nan)

    def features(self, cells: Cells) -> Matrix:
        text = as_text(cells)
        return word_features(text.distinct, self.vocabulary)[text.codes]


def treat(name: str, cells: Cells) -> Column:
    """The treatment that suits a column, given its cells in the training rows."""
    filled = is_filled(cells)
    if not filled.any():
        return Column(name, "empty", "Set aside: it is empty in the training rows.")
    if isinstance(cells, Text):
        return treat_text(name, cells)
    x = cells[filled]
    if filled.all() and np.ptp(x) == 0:
        return Column(name, "constant", "Set aside: it is the same in every training row.")
    if is_id(name, x):
        return Column(name, "ID", "Set aside: it names rows, and says nothing about new ones.")
    if np.abs(x).max() > 1e100:
        return Column(name, "numbers", "Set aside: its numbers are too large to square. Change their units.")
    median = float(np.median(x))
    mu, s = mean_and_spread(np.where(filled, cells, median)[:, None])
    action = f"Scaled by μ = {mu[0]:.5g} and s = {s[0]:.5g}.{about_gaps(cells, f', {median:.5g},')}"
    return Numbers(name, "numbers", action, median, mu, s, not filled.all())


def is_id(name: str, x: Vector) -> bool:
    """Whole numbers that are named like an ID and mostly differ, or that count the rows off and are not a time."""
    if (x % 1).any():
        return False
    distinct = len(np.unique(x))
    counts_rows = distinct == len(x) >= 50 and np.ptp(x) < 2 * len(x) and not TIME_NAME.search(name)
    return bool(counts_rows or (ID_NAME.fullmatch(name) and distinct > len(x) / 2))


def about_gaps(x: Vector, median: str = "") -> str:
    gaps = int(np.isnan(x).sum())
    return f" Gaps ({gaps:,} in training) take the median{median} and are marked in a feature." if gaps else ""


def treat_text(name: str, cells: Text) -> Column:
    text = cells.folded()
    counts, filled = np.bincount(text.codes), int(is_filled(text).sum())
    values = [value for value in cells.distinct if value]
    if len(counts) == 1:
        return Column(name, "constant", "Set aside: it is the same in every training row.")
    if forms := date_forms(values):
        return treat_dates(name, cells, forms)
    if len(counts) > min(MAX_CATEGORIES, filled / 2) and np.mean([len(value.split()) for value in values]) > 3:
        words = commonest_words(values, min(MAX_WORDS, filled // 2))
        return Words(name, "free text", f"A 0 or 1 for each of its {len(words)} commonest words.", words)
    if len(values) > max(0.8 * filled, 5) or counts.max() == 1:
        return Column(name, "ID", "Set aside: nearly every row has a value of its own, as with a name or an ID.")
    known = {text.distinct[k]: place for place, k in enumerate(np.argsort(-counts, kind="stable"))}
    width = min(int((counts > 1).sum()), MAX_CATEGORIES)
    which = f"its {width}" if width == len(known) else f"the commonest {width} of its {len(known):,}"
    action = f"A 0 or 1 for each of {which} values." + " A gap counts as a value." * ("" in known)
    return Categories(name, "categories", action, known, width)


def treat_dates(name: str, cells: Text, forms: list[str]) -> Column:
    if len(forms) > 1:
        return Column(name, "dates", "Set aside: the day or the month could come first. Write dates as 2024-12-31.")
    days = as_days(cells.distinct, [forms[0], *CLEAR_DATES])[cells.codes]
    median = float(np.nanmedian(days))
    mu, s = mean_and_spread(calendar(np.where(np.isnan(days), median, days)))
    action = f"Turned into the day, the time of year and a mark for weekends, all scaled.{about_gaps(days)}"
    return Dates(name, "dates", action, median, mu, s, bool(np.isnan(days).any()), forms[0])
