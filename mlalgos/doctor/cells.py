"""A table's cells as numbers, text or dates. A table is a data frame, or any mapping from names to columns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from numbers import Real
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlalgos.arrays import InputError, Rows, Vector

GAPS = {"None", "nan", "<NA>", "NaT"}  # how Python, NumPy and pandas spell an object that stands for a gap
TIME_OF_DAY = re.compile(r"[ T,]+\d{1,2}:\d\d.*")
CLEAR_DATES = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
UNCLEAR_DATES = ("%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y")  # 01/02/2024 fits two of these


@dataclass(frozen=True)
class Text:
    """Row i holds `distinct[codes[i]]`. A gap is the empty text."""

    codes: Rows
    distinct: list[str]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Rows | slice) -> "Text":
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Text(codes, [self.distinct[k] for k in used])

    def folded(self) -> "Text":
        """In lower case and in sorted order, so that Yes and yes are one value."""
        lower = [text.casefold() for text in self.distinct]
        place = {text: k for k, text in enumerate(sorted(set(lower)))}
        return Text(np.array([place[text] for text in lower], np.intp)[self.codes], list(place))


type Cells = Vector | Text


def read_cells(column: ArrayLike) -> Cells:
    """Floats with NaN for a gap if the column holds only numbers, and otherwise text."""
    values = np.asarray(column, dtype=object if isinstance(column, list | tuple) else None)
    if values.ndim != 1:
        raise InputError("Each column needs a name of its own, and one value in each row.")
    if values.dtype.kind == "O" and all(isinstance(v, Real) or spelt(v) == "" for v in values):
        values = np.array([v if isinstance(v, Real) else np.nan for v in values], float)
    if values.dtype.kind not in "biuf":
        return as_text(values.astype("datetime64[D]").tolist() if values.dtype.kind == "M" else values)
    numbers = values.astype(float, copy=False)
    return np.where(np.isinf(numbers), np.nan, numbers) if np.isinf(numbers).any() else numbers


def spelt(value: Any) -> str:
    if isinstance(value, str):
        return normalize("NFC", value.strip())  # ü can be one character or two
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    return "" if text in GAPS else text


def as_text(cells: Text | Iterable[Any]) -> Text:
    if isinstance(cells, Text):
        return cells
    place: dict[str, int] = {}
    codes = [place.setdefault(spelt(value), len(place)) for value in cells]
    return Text(np.array(codes, np.intp), list(place))


def as_numbers(cells: Cells) -> Vector:
    """NaN wherever there is no number."""

    def read(text: str) -> float:
        try:
            return value if np.isfinite(value := float(text)) else np.nan
        except ValueError:
            return np.nan

    return np.array([read(text) for text in cells.distinct])[cells.codes] if isinstance(cells, Text) else cells


def is_filled(cells: Cells) -> NDArray[np.bool_]:
    if isinstance(cells, Text):
        return np.array([text != "" for text in cells.distinct], bool)[cells.codes]
    return ~np.isnan(cells)


def as_days(texts: Iterable[str], forms: Iterable[str]) -> Vector:
    """Days since 1970, by the first of the forms that fits, or NaN. Any time of day is dropped."""

    def read(text: str) -> float:
        for form in forms:
            try:
                return (datetime.strptime(text, form) - datetime(1970, 1, 1)).days
            except ValueError:
                continue
        return np.nan

    dates = [re.sub(r"[-/., ]+", " ", TIME_OF_DAY.sub("", text[:40])) for text in texts]
    known = {date: read(date) for date in set(dates)}
    return np.array([known[date] for date in dates], float)


def date_forms(texts: list[str]) -> list[str]:
    """The ways of writing a date that fit most of these texts. Two means that day and month could be swapped."""
    sample = texts[:: 1 + len(texts) // 300]
    if np.mean([bool(re.search(r"\d.*[-/., ].*\d\d", text[:40])) for text in sample]) < 0.8:
        return []
    fits = {form: np.isfinite(as_days(sample, [form])).mean() for form in CLEAR_DATES + UNCLEAR_DATES}
    best = [form for form, share in fits.items() if share == max(fits.values()) >= 0.8]
    return best[:1] if best and best[0] in CLEAR_DATES else best
