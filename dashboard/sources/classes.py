"""Labelled tables as a lesson's data. `run` gets the features, then the class as a number from 0."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from dashboard.charts.classes import class_panel
from dashboard.intake.datasets import MAX_CLASSES, Dataset
from dashboard.intake.header import NO_CLASS
from dashboard.intake.sample import Sample
from dashboard.lesson.controls import Control
from dashboard.lesson.definition import Settings
from dashboard.sources import table_picker
from dashboard.sources.table_picker import POSITIVE
from dashboard.sources.tables import Tables
from dashboard.stage import Panel
from mlalgos import InputError
from mlalgos.arrays import Vector

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit


def rarest_first(labels: pd.Categorical) -> list[str]:
    """On a tie, the later name comes first: yes before no."""
    counts = np.bincount(labels.codes + 1, minlength=len(labels.categories) + 1)[1:]
    names = labels.categories.tolist()
    return [names[k] for k in np.argsort(-counts, kind="stable")[::-1]]


def against_the_rest(labels: pd.Categorical, menu: list[str], place: int) -> tuple[Vector, tuple[str, str]]:
    """y for one class on a menu, with NaN for a gap, and the names of y = 0 and y = 1."""
    rest = list(menu)
    chosen = rest.pop(min(place, len(menu) - 1))
    y = np.where(labels.codes < 0, np.nan, labels.codes == labels.categories.get_loc(chosen))
    return y, (rest[0] if len(rest) == 1 else f"not {chosen}", chosen)


def check_three_of_each(y: pd.Series, classes: Sequence[str]) -> None:
    """One each for the training, cross-validation and test sets."""
    for name, found in zip(classes, np.bincount(y.to_numpy(int), minlength=len(classes)), strict=True):
        if found < 3:
            raise InputError(f"Three sets need at least 3 different examples of each class. “{name}” has {found}.")


@dataclass(frozen=True, kw_only=True)
class Classes(Tables):
    """With `binary`, a set of more than two classes becomes one chosen class (y = 1) against the rest."""

    fewest: int = 2
    most: int = 2
    rows: float = 200
    binary: bool = False

    @property
    def controls(self) -> Sequence[Control]:
        return [*super().controls, *[replace(POSITIVE, default=1)] * self.binary]

    def targets(self, dataset: Dataset) -> list[str]:
        return list(dataset.labels)

    def class_menu(self, labels: pd.Categorical) -> list[str]:
        return labels.categories.tolist()

    def needs(self) -> str:
        return f"{super().needs()} of 2 to {MAX_CLASSES} classes"

    def target_values(self, dataset: Dataset, name: str, settings: Settings) -> tuple[Vector, tuple[str, ...]]:
        labels = dataset.labels[name]
        if self.binary and len(labels):
            return against_the_rest(labels, self.class_menu(labels), settings["positive"])
        names = labels.categories.tolist()[: 2 if self.binary else None]  # a blank page has classes to spare
        return np.where(labels.codes < 0, np.nan, labels.codes), tuple(names)

    def fits(self, at: tuple[float, ...], dataset: Dataset, columns: tuple[str, ...]) -> bool:
        classes = 2 if self.binary else len(dataset.labels[columns[-1]].categories)
        return len(at) == len(columns) and at[-1] in range(classes)

    def edit(self, settings: Settings, upload: Dataset | None, action: Mapping[str, Any]) -> Settings:
        n = len(self.columns(settings, upload)) - 1
        at = action["at"] and (*action["at"][:n], action["group"])
        return {"points": (*settings["points"], (action["id"], at))}

    def check(self, data: Sample) -> None:
        super().check(data)
        if not np.ptp(y := data.table.to_numpy()[:, -1]):
            only = data.classes[int(y[0])]
            raise InputError(f"Every example is “{only}”. Add some of another class, or use more examples.")

    def bare_panels(self, data: Sample) -> list[Panel]:
        return [class_panel(data, "The data")]

    def as_code(self, data: Sample) -> str:
        return f"{super().as_code(data)}  # y counts along {data.classes!r}"

    def draw_columns(self, visit: Visit, data: Sample, dataset: Dataset) -> None:
        super().draw_columns(visit, data, dataset)
        if self.binary and len(labels := dataset.labels.get(data.target, ())):
            table_picker.choose_positive(visit, self.class_menu(labels))


@dataclass(frozen=True, kw_only=True)
class Rare(Classes):
    """The rarest class has y = 1, until another is chosen. With `unlabelled`, a table needs none: every y is then 0."""

    rows: float = inf
    binary: bool = True
    unlabelled: bool = False
    splits = True

    @property
    def controls(self) -> Sequence[Control]:
        return [POSITIVE if control.name == POSITIVE.name else control for control in super().controls]

    def afresh(self, key: str) -> Settings:
        return {**super().afresh(key), "positive": 0}

    def targets(self, dataset: Dataset) -> list[str]:
        return [*[NO_CLASS] * self.unlabelled, *dataset.labels]

    def class_menu(self, labels: pd.Categorical) -> list[str]:
        return rarest_first(labels)

    def needs(self) -> str:
        return f"{self.fewest} columns of numbers, besides any classes" if self.unlabelled else super().needs()

    def target_values(self, dataset: Dataset, name: str, settings: Settings) -> tuple[Vector, tuple[str, ...]]:
        if name == NO_CLASS:
            return np.zeros(len(dataset.table)), ("unlabelled", "anomaly")
        return super().target_values(dataset, name, settings)

    def check(self, data: Sample) -> None:
        if self.unlabelled:
            Tables.check(self, data)
        else:
            check_three_of_each(data.table[data.target], data.classes)

    def bare_panels(self, data: Sample) -> list[Panel]:
        return super().bare_panels(data) if self.unlabelled else []
