"""The data sets on offer: bundled ones, and a learner's file with its usable columns picked out."""

import hashlib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dashboard.intake import shapes
from dashboard.intake.limits import LARGEST
from dashboard.intake.tables import read_table
from dashboard.intake.upload import Upload
from mlalgos.doctor.columns import ID_NAME

FOLDER = Path(__file__).parents[2] / "sample_data"
MAX_CLASSES = 10  # as many as can be told apart by colour and marker
MOST_NOTES, MOST_NAMED = 12, 6
SET_ASIDE = "Set aside:"

DATE = r"(?i)\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}.*|.*\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\d\d.*"


@dataclass(frozen=True, eq=False)
class Dataset(Upload):
    """Columns of numbers, and columns that can serve as classes."""

    table: pd.DataFrame
    labels: Mapping[str, pd.Categorical] = field(default_factory=dict)
    noun: str = "row"
    whole: pd.DataFrame = field(default_factory=pd.DataFrame)  # a file as it was read, with its text, dates and IDs

    # Every change of a setting samples the table afresh, which is far quicker without pandas.

    @cached_property
    def values(self) -> NDArray[Any]:
        return self.table.to_numpy()

    @cached_property
    def columns(self) -> dict[str, int]:
        """Where each column of numbers is in `values`, by its name."""
        return {name: j for j, name in enumerate(self.table)}

    @cached_property
    def has_gaps(self) -> NDArray[np.bool_]:
        """For each column of numbers."""
        return np.isnan(self.values).any(axis=0)

    @property
    def reading_notes(self) -> list[str]:
        """The notes for a lesson that uses the whole table, and so sets no column aside."""
        return [note for note in self.notes if not note.startswith(SET_ASIDE)]

    @cached_property
    def texts(self) -> list[str]:
        """The columns of text, those with the most words first."""
        head = self.whole.head(200)
        return sorted(head.select_dtypes(exclude=float), key=lambda name: -head[name].str.count(r"\S+").sum())


AREA, BEDROOMS, AGE, PRICE = "Living area (ft²)", "Bedrooms", "Age (years)", "Price ($1000s)"

# For each CSV file in sample_data/: its name, what a row is, its column of classes, and its credit.
FILES = {
    "ames": ("Ames houses", "house", None, "Real sales in Ames, Iowa, 2006 to 2010 (De Cock 2011)."),
    "weather": ("Seattle weather", "day", None, "Real daily readings in Seattle, 2012 to 2015 (NOAA)."),
    "penguins": ("Palmer penguins", "penguin", "Species", "Real birds (Gorman, Palmer Station LTER)."),
    "tumours": ("Wisconsin tumours", "sample", "Diagnosis", "Real biopsies (Wolberg, Street and Mangasarian)."),
    "wines": ("Italian wines", "wine", "Cultivar", "Real chemical analyses (Forina and others)."),
    "digits": ("8×8 digits", "digit", "Digit", "Real handwriting (Alpaydin and Kaynak)."),
    "thyroid": ("Thyroid tests", "patient", "Diagnosis", "Real blood tests (Quinlan, Garvan Institute)."),
    "shuttle": ("Shuttle sensors", "reading", "State", "Real readings from a space shuttle (NASA, UCI Statlog)."),
    "genes": ("Gene expression", "sample", "Tissue", "Real tissue samples (Irizarry and Love)."),
}
NAMES = {
    **{key: name for key, (name, *_) in FILES.items()},
    **{key: f"{name} (made up)" for key, (name, *_) in shapes.SHAPES.items()},
    "mnist": "MNIST digits",
    "sms": "Text messages",
    "three": "Three made-up points",
    "blank": "Draw your own",  # x against y
    "draw": "Draw your own",  # up to four classes on a plane
}


@cache
def mnist() -> Mapping[str, NDArray[np.uint8]]:
    """`images`, 28 × 28 from 0 for paper to 255 for ink, and `digits`, which run 0, 1, …, 9, 0, 1, …"""
    with np.load(FOLDER / "mnist.npz") as file:
        return dict(file)


@cache
def bundled(key: str) -> Dataset:
    if key in FILES:
        name, noun, label, credit = FILES[key]
        table = pd.read_csv(FOLDER / f"{key}.csv")
        labels = {label: pd.Categorical(table.pop(label).astype(str))} if label else {}
        return Dataset(key, name, one_block(table), labels, noun, notes=(credit,))
    if key == "mnist":
        pixels, digits = mnist()["images"][:2000].reshape(2000, -1), mnist()["digits"][:2000]
        table = pd.DataFrame(pixels, columns=[f"pixel_{i}_{j}" for i, j in np.ndindex(28, 28)], copy=False)
        credit = "Real handwriting (LeCun and Cortes), CC BY-SA 3.0."
        labels = {"Digit": pd.Categorical(digits.astype(str))}
        return Dataset(key, NAMES[key], table, labels, "digit", notes=(credit,))
    if key == "sms":
        table = pd.read_csv(FOLDER / "sms.csv", dtype=str, keep_default_na=False)
        credit = "Real messages from the SMS Spam Collection (Almeida and Gómez Hidalgo), with phone numbers masked."
        labels = {"Kind": pd.Categorical(table["Kind"])}
        return Dataset(key, NAMES[key], pd.DataFrame(), labels, "message", table, notes=(credit,))
    if key in ("three", "blank"):
        values = [1.0, 2.0, 3.0] if key == "three" else []
        return Dataset(key, NAMES[key], pd.DataFrame({"x": values, "y": values}, dtype=float), noun="point")
    X, y = shapes.make(key) if key in shapes.SHAPES else (np.empty((0, 2)), np.empty(0, int))
    classes = pd.Categorical.from_codes(y, [f"class {k}" for k in range(y.max() + 1 if len(y) else 4)])
    return Dataset(key, NAMES[key], pd.DataFrame(X, columns=["x₁", "x₂"]), {"Class": classes}, "point")


def one_block(table: pd.DataFrame) -> pd.DataFrame:
    """As floats in a single array, so that `Dataset.values` takes no more memory."""
    return pd.DataFrame(table.to_numpy(float), columns=table.columns, copy=False)


def uploaded(data: bytes, name: str) -> Dataset:
    """A learner's file, with the columns picked out that can serve as numbers or as classes."""
    table = read_table(data, name)
    notes, table.attrs = table.attrs["notes"], {}
    reasons, labels = {}, {}
    for label, column in list(table.items()):
        if why := why_unusable(label, column):
            reasons[label] = why
        if why == "text" and (spellings := respellings(column)):
            table[label] = column = column.replace(spellings)
            odd, usual = next(iter(spellings.items()))
            notes.append(f"In “{label}”, “{odd[:30]}” is read as “{usual[:30]}”.")
        if why in (None, "text") and (classes := as_classes(column)) is not None:
            labels[label] = classes
    del notes[MOST_NOTES:]
    if reasons:
        notes.append(
            set_aside({label: why + ", except as classes" * (label in labels) for label, why in reasons.items()})
        )
    usable = one_block(table.drop(columns=list(reasons)))
    return Dataset(hashlib.sha256(data).hexdigest(), name, usable, labels, notes=tuple(notes), whole=table)


def set_aside(reasons: Mapping[str, str]) -> str:
    """The columns by their reason, a few of each."""
    groups = []
    for why in dict.fromkeys(reasons.values()):
        names = [label for label in reasons if reasons[label] == why]
        more = f" and {len(names) - MOST_NAMED:,} more" * (len(names) > MOST_NAMED)
        groups.append(f"{', '.join(names[:MOST_NAMED])}{more} ({why})")
    return f"{SET_ASIDE} {'; '.join(groups)}."


def why_unusable(label: str, column: pd.Series) -> str | None:
    if column.dtype != float:
        if not len(words := column.dropna()):
            return "empty"
        return "dates" if words.head(50).str.fullmatch(DATE).mean() > 0.5 else "text"
    if not len(values := column.to_numpy()[~np.isnan(column.to_numpy())]):
        return "empty"
    if values.min() == values.max():
        return "constant"
    if not 1 / LARGEST <= abs(values).max() <= LARGEST:
        return "numbers too large or too small: change their units"
    if ID_NAME.fullmatch(label) and len(np.unique(values)) == len(values) and (values % 1 == 0).all():
        return "an ID"
    return None


def respellings(column: pd.Series) -> dict[str, str]:
    """In a column of a few words, the commonest spelling for each rarer one: Yes for yes, and for “Yes.”"""
    if column.head(1000).nunique() > 4 * MAX_CLASSES or len(counts := column.value_counts()) > 8 * MAX_CLASSES:
        return {}
    usual: dict[str, str] = {}
    keys = {word: " ".join(unicodedata.normalize("NFKC", word).casefold().split()).rstrip(".") for word in counts.index}
    return {word: usual[key] for word, key in keys.items() if usual.setdefault(key, word) != word}


def as_classes(column: pd.Series) -> pd.Categorical | None:
    """A column with few distinct words or whole numbers, in sorted order."""
    codes, distinct = pd.factorize(column.array[:1000])
    if len(distinct) <= MAX_CLASSES:
        codes, distinct = pd.factorize(column.array)
    if not 2 <= len(distinct) <= MAX_CLASSES or len(distinct) == (codes >= 0).sum() > 4:
        return None
    if column.dtype == float and (np.asarray(distinct) % 1).any():
        return None
    names = [each if isinstance(each, str) else f"{each + 0:.0f}" for each in distinct]
    order = sorted(names, key=float if column.dtype == float else str.casefold)
    return pd.Categorical.from_codes(np.array([*map(order.index, names), -1])[codes], order)
