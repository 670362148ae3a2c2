"""The data sets on offer: bundled ones, and a learner's file with its usable columns picked out."""

import hashlib
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from cachetools import LRUCache

from dashboard.intake.tables import read_table
from mlalgos import InputError

FOLDER = Path(__file__).parents[2] / "sample_data"
UPLOAD = "upload"

ID_NAME = re.compile(r"(.*[ _.-])?(?i:id)|.*[a-z]I[Dd]|(?i:index|row ?(names?|number)?|n[or]\.?|#|unnamed(: 0| 1))")
DATE = r"(?i)\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}.*|.*\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\d\d.*"


@dataclass(frozen=True)
class Dataset:
    """A table of numbers. `key` changes whenever its content does."""

    key: str
    name: str
    table: pd.DataFrame
    noun: str = "row"
    notes: tuple[str, ...] = ()
    # What was computed from a learner's file is kept with it, and so goes when it does.
    runs: LRUCache[str, Any] = field(default_factory=lambda: LRUCache(8), compare=False, repr=False)


AREA, BEDROOMS, AGE, PRICE = "Living area (ft²)", "Bedrooms", "Age (years)", "Price ($1000s)"
NAMES = {"ames": "Ames houses", "three": "Three made-up points", "blank": "Draw your own"}


@cache
def bundled(key: str) -> Dataset:
    if key == "ames":
        credit = "Real sales in Ames, Iowa, 2006 to 2010 (De Cock 2011)."
        return Dataset(key, NAMES[key], pd.read_csv(FOLDER / "ames.csv", dtype=float), "house", (credit,))
    values = [1.0, 2.0, 3.0] if key == "three" else []
    table = pd.DataFrame({"x": values, "y": values}, dtype=float)
    return Dataset(key, NAMES[key], table, "point", ("Made-up data.",))


def uploaded(data: bytes, name: str) -> Dataset:
    """A learner's file, less the columns that a regression cannot use."""
    table = read_table(data, name)
    notes, table.attrs = table.attrs["notes"], {}
    reasons = {label: why for label in table if (why := why_unusable(label, table[label]))}
    if reasons:
        listed = [f"{label} ({why})" for label, why in reasons.items()]
        more = f" and {len(listed) - 12:,} more" if len(listed) > 12 else ""
        notes.append(f"Set aside: {', '.join(listed[:12])}{more}.")
    usable = table.drop(columns=list(reasons))
    if usable.shape[1] < 2:
        problem = "A fit needs two columns of numbers that vary, one to predict and one to predict it from."
        raise InputError(" ".join([problem, f"This file has {usable.shape[1] or 'none'}.", *notes]))
    return Dataset(hashlib.sha256(data).hexdigest(), name, usable, notes=tuple(notes))


def why_unusable(label: str, column: pd.Series) -> str | None:
    values = column.dropna()
    if values.empty:
        return "empty"
    if column.dtype != float:
        return "dates" if values.head(50).str.fullmatch(DATE).mean() > 0.5 else "text"
    if np.ptp(values) == 0:
        return "constant"
    if ID_NAME.fullmatch(label) and values.is_unique and (values % 1 == 0).all():
        return "an ID"
    return None
