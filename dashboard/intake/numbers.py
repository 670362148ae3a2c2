"""From columns of text to columns of numbers, however their decimals and thousands are marked."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dashboard.text import count
from mlalgos import InputError
from mlalgos.arrays import Vector

NOTHING = ("", "na", "n/a", "n.a.", "nan", "null", "none", "?", "-", "--", "–", "—", ".", "#n/a", "<na>")
MISSING = frozenset(spelling for word in NOTHING for spelling in (word, word.upper(), word.title(), "NaN"))
MEASURE = r"°[CF]?|(?:[kcm]?m|ft|sq\.? ?\w+)[²³23]?|[km]?g|lbs?|years?"
DECORATION = "[$€£¥%]|^(?:USD|EUR|GBP|CHF)|(?:USD|EUR|GBP|CHF)$"
GAP = "[ '’\u00a0\u202f\u2009]"


def pattern(decimal: str, thousands: str) -> str:
    mark = f"(?:[{thousands}]|{GAP})"
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{mark}[0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}})"
    return rf"[+-]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?"


STYLES = {".": pattern(".", ","), ",": pattern(",", ".")}  # by decimal mark
EITHER = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"  # 1,234 and 1.234 are numbers in both styles
TIDYING = [
    (DECORATION, ""),
    ("[−–—‐‑－]", "-"),
    *zip("０１２３４５６７８９．，", "0123456789.,", strict=True),
    (r"^\s*\((.*)\)\s*$", r"-\1"),  # accountants' negatives: (12) and 12-
    (r"^(.*[0-9])-$", r"-\1"),
    (r"^\s*-\s+", "-"),
]


def looks_like_number(cell: str) -> bool:
    if re.fullmatch(STYLES["."], cell):
        return True
    for old, new in TIDYING:
        cell = re.sub(old, new, cell)
    return any(re.fullmatch(style, cell.strip()) for style in STYLES.values())


def matching(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def fitting_styles(cells: pa.Array) -> dict[str, NDArray[np.bool_]]:
    return {mark: matching(cells, f"^{style}$") for mark, style in STYLES.items()}


def without(cells: pa.Array, gaps: frozenset[str]) -> pa.Array:
    return pc.if_else(pc.is_in(cells, pa.array(gaps)), None, cells)


def as_floats(cells: pa.Array) -> Vector:
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def tidy(cells: pa.Array) -> pa.Array:
    """A unit goes only if every number has the same one: 5m beside 300 is not five."""
    numbers = cells.filter(matching(cells, "[0-9]"))
    if matching(numbers, measured := f"[0-9] ?(?P<unit>{MEASURE})$").all():
        units = pc.unique(pc.extract_regex(numbers, measured).field("unit"))
        cells = pc.replace_substring_regex(cells, f" ?(?:{MEASURE})$", "") if len(units) == 1 else cells
    for old, new in TIDYING:
        if matching(cells, old).any():  # looking is far quicker than replacing
            cells = pc.replace_substring_regex(cells, old, new)
    return pc.utf8_trim_whitespace(cells)


def spelt_numbers(cells: pa.Array) -> tuple[pa.Array, dict[str, NDArray[np.bool_]]]:
    """The cells less any signs and units around their numbers, and which of them each style can read."""
    fits = fitting_styles(cells)
    if (odd := ~fits["."] & ~fits[","] & matching(cells, "[0-9０-９]")).any() and could_be_numbers(cells):
        cells = pc.if_else(odd, tidy(cells), cells)
        fits = fitting_styles(cells)
    return cells, fits


def could_be_numbers(cells: pa.Array) -> bool:
    """A quick look, which spares a column of prose the tidying."""
    return matching(cells, r"^\D{0,8}[0-9０-９][^a-df-zA-DF-Z]*.{0,10}$").sum() > (len(cells) - cells.null_count) / 2


def with_points(cells: pa.Array, commas: NDArray[np.bool_]) -> pa.Array:
    """As Python writes numbers. `commas` marks the cells whose decimal mark is a comma."""
    if matching(cells, GAP).any():
        cells = pc.replace_substring_regex(cells, GAP, "")
    swapped = pc.replace_substring(pc.replace_substring(cells, ".", ""), ",", ".")
    return pc.if_else(commas, swapped, pc.replace_substring(cells, ",", ""))


def words(raw: pa.Array) -> pa.Array:
    """Text with its gaps. Among words, none is an answer, and so is a minus where there are pluses."""
    answers = {"none", "None", "NONE", *"-" * pc.any(pc.equal(raw, "+")).as_py()}
    return without(raw, MISSING - answers)


class Column:
    """A column's numbers, or else its `text`. Those like 1,234 are read with decimals until `settle` knows better."""

    def __init__(self, name: str, raw: pa.Array) -> None:
        self.name, self.text, self.marks = name, None, set[str]()
        cells = tidied = without(raw, MISSING)
        try:  # plain numbers, the usual case, need none of the slower pattern matching
            as_floats(cells[:100])  # which fails sooner
            self.values = as_floats(cells)
        except pa.ArrowInvalid:
            tidied, fits = spelt_numbers(cells)
            if (fits["."] | fits[","]).sum() <= (len(cells) - cells.null_count) / 2:
                self.text = words(raw)
                return
            commas = np.where(matching(tidied, EITHER), matching(tidied, ","), fits[","] & ~fits["."])
            self.values = as_floats(pc.if_else(fits["."] | fits[","], with_points(tidied, commas), None))
        else:
            filled = cells.is_valid().to_numpy(zero_copy_only=False)
            fits = {".": filled, ",": filled & ~matching(cells, r"\.")}
        either = matching(tidied, EITHER)
        self.marks = {mark for mark, other in (".,", ",.") if (fits[mark] & ~fits[other] & ~either).any()}
        self.unsettled, self.spellings = np.flatnonzero(either), tidied.filter(either)
        self.unread = cells.filter(~np.isfinite(self.values)).drop_null()

    def settle(self, file_marks: set[str], separator: str) -> Vector:
        """The numbers, with NaN for a gap."""
        if len(self.unsettled):
            mark = self.decimal_mark(file_marks, separator)
            thousands = self.unsettled[~matching(self.spellings, f"[{mark}]")]
            self.values[thousands] = np.round(1000 * self.values[thousands])
        self.values[np.isinf(self.values)] = np.nan
        return self.values

    def notes(self) -> list[str]:
        if self.text is not None or not len(self.unread):
            return []
        example = self.unread[0].as_py()[:30]
        return [f"“{self.name}” has {count(len(self.unread), 'cell')} with no number, such as “{example}”."]

    def decimal_mark(self, file_marks: set[str], separator: str) -> str:
        """How to read 1,234 or 1.234: by the rest of the column, the rest of the file, or the separator."""
        example = self.spellings[0].as_py()
        if len(self.marks) == 1:
            return min(self.marks)
        if not self.marks:
            if len(file_marks) == 1:
                return min(file_marks)
            if separator == "," and "." in example:
                return "."
            if not file_marks and (separator == "," or (separator != ";" and "." in example)):
                return "."
        raise InputError(
            f"In column “{self.name}”, {example} could be {re.sub('[.,]', '', example)} or a number with three "
            "decimals, and nothing in the file settles which. Save it as xlsx, or with no thousands separators "
            "and another number of decimals."
        )
