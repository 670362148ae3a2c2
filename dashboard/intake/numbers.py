"""From columns of text to columns of numbers, however their decimals and thousands are marked."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from mlalgos import InputError

MISSING = frozenset(
    spelling
    for word in (
        "",
        "na",
        "n/a",
        "n.a.",
        "nan",
        "null",
        "none",
        "?",
        "-",
        "--",
        "–",
        "—",
        ".",
        "#n/a",
        "<na>",
    )
    for spelling in (word, word.upper(), word.title(), "NaN")
)
DECORATION = "[$€£¥%]|^(?:USD|EUR|GBP|CHF)|(?:USD|EUR|GBP|CHF)$"
GAP = "[ '’\u00a0\u202f\u2009]"


def pattern(decimal: str, thousands: str) -> str:
    mark = f"(?:[{thousands}]|{GAP})"
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{mark}[0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}})"
    return rf"[+-]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]+)?"


STYLES = {".": pattern(".", ","), ",": pattern(",", ".")}  # by decimal mark
EITHER = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"  # 1,234 and 1.234 are numbers in both styles
TIDYING = [
    (DECORATION, ""),
    ("[−–—‐‑－]", "-"),
    *zip("０１２３４５６７８９．，", "0123456789.,", strict=True),
    (r"^\s*\((.*)\)\s*$", r"-\1"),  # accountants' negatives: (12) and 12-
    (r"^(.*[0-9])-$", r"-\1"),
    (r"^\s*-\s+", "-"),
]


def looks_like_number(cell: str) -> bool:
    for old, new in TIDYING:
        cell = re.sub(old, new, cell)
    return any(re.fullmatch(style, cell.strip()) for style in STYLES.values())


def fitting_styles(cells: pd.Series) -> dict[str, pd.Series]:
    return {mark: cells.str.fullmatch(style) for mark, style in STYLES.items()}


def tidy(cells: pd.Series) -> pd.Series:
    for old, new in TIDYING:
        if cells.str.contains(old.replace("(.*", "(?:.*")).any():  # looking is far quicker than replacing
            cells = cells.str.replace(old, new, regex=True)
    return cells.str.strip()


class Column:
    """A column's cells, and what they say about the decimal mark."""

    def __init__(self, cells: pd.Series) -> None:
        self.cells = cells.mask(cells.isin(MISSING))
        self.text = self.cells
        try:  # plain numbers, the usual case, need none of the slower pattern matching
            self.plain = pa.array(self.cells).cast(pa.float64()).to_numpy(zero_copy_only=False)
        except pa.ArrowInvalid:
            self.plain = None
            self.fits = fitting_styles(self.text)
            if (odd := ~self.fits["."] & ~self.fits[","] & self.text.str.contains("[0-9０-９]")).any():
                self.text = self.text.mask(odd, tidy(self.text[odd]))
                self.fits = fitting_styles(self.text)
        else:
            dotted = self.cells.str.contains(".", regex=False)
            self.fits = {".": self.cells.notna(), ",": ~dotted & self.cells.notna()}
        self.is_numeric = (self.fits["."] | self.fits[","]).sum() > self.cells.count() / 2
        self.either = self.text.str.fullmatch(EITHER)
        sure = {mark: self.fits[mark] & ~self.fits[other] & ~self.either for mark, other in (".,", ",.")}
        self.marks = {mark for mark in STYLES if self.is_numeric and sure[mark].any()}

    def numbers(self, name: str, file_marks: set[str], separator: str) -> pd.Series:
        mark = self.decimal_mark(name, file_marks, separator) if self.either.any() else "."
        if self.plain is not None and mark == ".":
            values = self.plain
        else:
            comma = (self.fits[","] & ~self.fits["."] & ~self.either) | (self.either & (mark == ","))
            swapped = self.text.str.replace(".", "", regex=False).str.replace(",", ".", regex=False)
            digits = swapped.where(comma, self.text.str.replace(",", "", regex=False))
            digits = digits.where(self.fits["."] | self.fits[","])
            if digits.str.contains(GAP).any():
                digits = digits.str.replace(GAP, "", regex=True)
            values = pa.array(digits).cast(pa.float64()).to_numpy(zero_copy_only=False)
        return pd.Series(np.where(np.isfinite(values), values, np.nan), index=self.cells.index)

    def decimal_mark(self, name: str, file_marks: set[str], separator: str) -> str:
        """How to read 1,234 or 1.234: by the rest of the column, the rest of the file, or the separator."""
        example = self.text[self.either].iloc[0]
        if len(self.marks) == 1:
            return min(self.marks)
        if not self.marks:
            if separator == "," and "." in example:
                return "."
            if len(file_marks) == 1:
                return min(file_marks)
            if not file_marks and (separator == "," or (separator != ";" and "." in example)):
                return "."
        raise InputError(
            f"In column “{name}”, {example} could be {re.sub('[.,]', '', example)} or a number with three "
            "decimals, and nothing in the file settles which. Save it as xlsx, or with no thousands separators "
            "and another number of decimals."
        )
