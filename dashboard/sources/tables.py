"""Numeric tables as a lesson's data: which set, which columns, how many rows, and which edits."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd
import streamlit as st

from dashboard.charts.regression import data_panel
from dashboard.intake import datasets
from dashboard.intake.datasets import Dataset
from dashboard.intake.sample import Edit, Sample, take
from dashboard.intake.upload import UPLOAD
from dashboard.lesson.controls import Control, Slider, finite, spell
from dashboard.lesson.definition import Settings
from dashboard.sources import data_tab, table_picker
from dashboard.sources.shelf import Shelf
from dashboard.stage import Panel
from dashboard.text import count
from mlalgos import InputError
from mlalgos.arrays import Vector

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit

MAX_EDITS = 200
ROWS = (1, 2, 3, 4, 5, 10, 20, 50, 100, 200, 500, 1000, inf)
CURVED = dict.fromkeys(["weather", "ames", "blank"], ())  # first, a trend that a straight line cannot follow
UNUSABLE = "Those columns cannot be used here, so the usual ones are shown."


@dataclass(frozen=True)
class Columns(Control):
    """The features, then the target. () is the data set's own choice."""

    def check(self, value: Any) -> tuple[str, ...]:
        if not isinstance(value, list | tuple) or not all(isinstance(name, str) for name in value):
            raise ValueError(value)
        return tuple(value)

    def parse(self, text: str) -> tuple[str, ...]:
        return self.check(text.split("|") if text else ())

    def spell(self, value: tuple[str, ...]) -> str:
        return "|".join(value)


@dataclass(frozen=True)
class Edits(Control):
    """In a link, 7_1200_150~9~-1_800_90 moves row 7, removes row 9 and adds a row."""

    follows_data = True

    def check(self, value: Any) -> tuple[Edit, ...]:
        edits = {int(row): tuple(map(finite, at)) if at else None for row, at in value}
        if len(edits) > MAX_EDITS:
            raise InputError(f"That is more than the limit of {MAX_EDITS} edits. Upload a file instead.")
        if any(abs(row) > 10**7 for row in edits):
            raise ValueError(value)
        return tuple((row, at) for row, at in edits.items() if at or row >= 0)

    def parse(self, text: str) -> tuple[Edit, ...]:
        return self.check((row, at) for row, *at in (edit.split("_") for edit in text.split("~") if edit))

    def spell(self, value: tuple[Edit, ...]) -> str:
        return "~".join("_".join([str(row), *map(spell, at or ())]) for row, at in value)


@dataclass(frozen=True)
class Tables(Shelf):
    """The Ames houses with these features, or any other table that has enough columns."""

    features: tuple[str, ...] = ()
    sets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # on offer, with features; () for the usual
    fewest: int = 1
    most: int = 1
    rows: float = 50
    max_rows: int = 50_000  # past this the lesson trains on a sample, and says so
    draws: bool = True  # whether the lesson plots the examples, and so must say when it plots only some
    splits: ClassVar[bool] = False  # whether the seed divides the examples too, and so matters with all of them
    target_label: ClassVar[str] = table_picker.TARGET_LABEL

    @property
    def controls(self) -> Sequence[Control]:
        rows = Slider("rows", "Examples, m", self.rows, sorted({*ROWS, self.rows}))
        return [*super().controls, Columns("columns", "Columns", ()), rows, Edits("points", "Points", ())]

    def afresh(self, key: str) -> Settings:
        return {"columns": (), "rows": inf if key == UPLOAD else self.rows}

    def offered(self) -> list[str]:
        return list(self.sets) or (["ames", "three", "blank"] if self.fewest == 1 else ["ames"])

    def names(self) -> dict[str, str]:
        return {key: datasets.NAMES[key] for key in self.offered()}

    def targets(self, dataset: Dataset) -> list[str]:
        return list(dataset.columns)

    def usual_target(self, dataset: Dataset) -> str:
        return self.targets(dataset)[-1]

    def usual_columns(self, dataset: Dataset) -> tuple[str, ...]:
        target = self.usual_target(dataset)
        named = self.sets.get(dataset.key) or (self.features if dataset.key == "ames" else ())
        others = [name for name in dataset.columns if name != target]
        return (*(named or others[: len(self.features) or self.most]), target)

    def target_values(self, dataset: Dataset, name: str, settings: Settings) -> tuple[Vector, tuple[str, ...]]:
        """The target as numbers, and the names of its classes if it has any."""
        return dataset.values[:, dataset.columns[name]], ()

    def needs(self) -> str:
        return f"{count(self.fewest, 'column')} of numbers as features, and a target"

    def fits(self, at: tuple[float, ...], dataset: Dataset, columns: tuple[str, ...]) -> bool:
        """Could an edited row hold these values?"""
        return len(at) == len(columns)

    def suits(self, upload: Dataset) -> bool:
        return bool(upload.columns and self.targets(upload)) and len(self.usual_columns(upload)) > self.fewest

    def columns(self, settings: Settings, upload: Dataset | None) -> tuple[str, ...]:
        return settings["columns"] or self.usual_columns(self.chosen(settings, upload))

    def reconcile(self, settings: Settings, upload: Dataset | None) -> tuple[Settings, str]:
        settings, notice = super().reconcile(settings, upload)
        dataset, columns = self.chosen(settings, upload), self.columns(settings, upload)
        *features, target = columns
        known = set(features) <= dataset.columns.keys() and target in self.targets(dataset)
        if notice or not (known and len(set(columns)) == len(columns) and self.fewest <= len(features) <= self.most):
            return {**settings, "columns": (), "points": ()}, notice or UNUSABLE
        points = tuple((row, at) for row, at in settings["points"] if not at or self.fits(at, dataset, columns))
        if unfit := len(settings["points"]) - len(points):
            return {**settings, "points": points}, f"Left out {count(unfit, 'point')} that these columns cannot hold."
        return settings, ""

    def view(self, settings: Settings, upload: Dataset | None) -> Hashable:
        return super().view(settings, upload), self.columns(settings, upload)

    def private(self, settings: Settings) -> Sequence[str]:
        return ("columns", "points") if self.personal(settings) else ()

    def load(self, settings: Settings, upload: Dataset | None) -> Sample:
        dataset, columns = self.chosen(settings, upload), self.columns(settings, upload)
        rows = int(min(settings["rows"], self.max_rows))
        target = self.target_values(dataset, columns[-1], settings)
        data = take(dataset, columns, target, rows, settings["seed"], settings["points"], self.draws)
        available = len(dataset.columns.keys() - {data.target})
        if available > len(data.features) == self.most > table_picker.MOST_LISTED:  # no menu shows which
            return replace(data, summary=f"{data.summary} Only the first {self.most:,} features are used.")
        return data

    def edit(self, settings: Settings, upload: Dataset | None, action: Mapping[str, Any]) -> Settings:
        return {"points": (*settings["points"], (action["id"], action["at"]))}

    def check(self, data: Sample) -> None:
        if data.table.empty:
            raise InputError("There are no examples. Click the chart to add some, or choose other data.")

    def bare_panels(self, data: Sample) -> list[Panel]:
        return [data_panel(data, "The data")]

    def as_code(self, data: Sample) -> str:
        lines = ["pd.DataFrame({"]
        for name, values in data.table.to_dict("list").items():
            rows = (repr(values[start : start + 10])[1:-1] for start in range(0, len(values), 10))
            lines += [f"    {name!r}: [", *(f"        {row}," for row in rows), "    ],"]
        return "\n".join([*lines, "})"])

    def draw_choices(self, visit: Visit, data: Sample) -> None:
        dataset = self.chosen(visit.settings, visit.upload)
        self.draw_columns(visit, data, dataset)
        if len(dataset.table) > 3:
            visit.draw_control("rows")

    def draw_columns(self, visit: Visit, data: Sample, dataset: Dataset) -> None:
        table_picker.choose_columns(self, visit, data, dataset)

    def draw_buttons(self, visit: Visit, data: Sample) -> None:
        if len(self.chosen(visit.settings, visit.upload).table) > min(visit.settings["rows"], self.max_rows):
            data_tab.reseed(visit, "New sample")
        elif self.splits:
            data_tab.reseed(visit, "New split")
        if len(data.features) <= table_picker.MOST_LISTED and st.button("Type points", on_click=visit.touch):
            table_picker.type_points(visit, *self.typed(data))

    def typed(self, data: Sample) -> tuple[pd.DataFrame, tuple[str, ...]]:
        """The rows that can be typed over, and what the numbers of any classes stand for."""
        return data.drawn, data.classes
