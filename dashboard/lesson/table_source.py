"""Numeric tables as a lesson's data: which set, which columns, how many rows, and which edits."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any

from dashboard.charts.regression import data_panel
from dashboard.intake import datasets
from dashboard.intake.datasets import PRICE, UPLOAD, Dataset
from dashboard.intake.sample import Edit, Sample, take
from dashboard.lesson import table_picker
from dashboard.lesson.controls import Choice, Control, Slider, finite, spell
from dashboard.lesson.definition import Settings
from dashboard.stage import Panel
from mlalgos import InputError

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit

MAX_EDITS = 200
ROWS = (1, 2, 3, 4, 5, 10, 20, 50, 100, 200, 500, 1000, inf)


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
class Seed(Control):
    def check(self, value: Any) -> int:
        if not 0 <= int(value) < 10**9:
            raise ValueError(value)
        return int(value)


@dataclass(frozen=True)
class Tables:
    """The Ames houses with these features, or any other table that has enough columns."""

    features: tuple[str, ...]
    fewest: int = 1
    most: int = 1
    rows: int = 50
    max_rows: int = 50_000  # past this the lesson trains on a sample, and says so

    @cached_property
    def controls(self) -> Sequence[Control]:
        offered = datasets.NAMES if self.fewest == 1 else {"ames": datasets.NAMES["ames"]}
        return [
            Choice("data", "Data set", "ames", {**offered, UPLOAD: "Your file"}),
            Columns("columns", "Columns", ()),
            Slider("rows", "Examples, m", self.rows, ROWS),
            Seed("seed", "Seed", 0),
            Edits("points", "Points", ()),
        ]

    def dataset(self, settings: Settings, upload: Dataset | None) -> Dataset:
        if settings["data"] == UPLOAD:
            return upload or datasets.bundled("ames")
        return datasets.bundled(settings["data"])

    def columns(self, settings: Settings, upload: Dataset | None) -> tuple[str, ...]:
        if settings["columns"] or settings["data"] == "ames":
            return settings["columns"] or (*self.features, PRICE)
        *features, target = self.dataset(settings, upload).table
        return (*features[: len(self.features)], target)

    def reconcile(self, settings: Settings, upload: Dataset | None) -> tuple[Settings, str]:
        fresh = {**settings, "columns": (), "points": ()}
        if settings["data"] == UPLOAD and (upload is None or upload.table.shape[1] <= self.fewest):
            why = f"This lesson needs {self.fewest} features and a target, and your file has fewer columns of numbers."
            if upload is None:
                why = "This link was made with someone's own file, and files do not travel with links."
            return {**fresh, "data": "ames", "rows": self.rows}, f"{why} These are the Ames houses."
        columns = self.columns(settings, upload)
        known = set(columns) <= set(self.dataset(settings, upload).table)
        if not (known and len(set(columns)) == len(columns) and self.fewest < len(columns) <= self.most + 1):
            return fresh, "Those columns cannot be used here, so the usual ones are shown."
        if any(at and len(at) != len(columns) for _, at in settings["points"]):
            return {
                **settings,
                "points": (),
            }, "The edited points do not fit these columns, and were left out."
        return settings, ""

    def view(self, settings: Settings, upload: Dataset | None) -> Hashable:
        return self.dataset(settings, upload).key, self.columns(settings, upload)

    def private(self, settings: Settings) -> Sequence[str]:
        return ("columns", "points") if settings["data"] == UPLOAD else ()

    def load(self, settings: Settings, upload: Dataset | None) -> Sample:
        rows = int(min(settings["rows"], self.max_rows))
        columns = self.columns(settings, upload)
        return take(self.dataset(settings, upload), columns, rows, settings["seed"], settings["points"])

    def edit(self, settings: Settings, row: Any, at: Any) -> Settings:
        return {"points": (*settings["points"], (row, at))}

    def bare_panels(self, data: Sample) -> list[Panel]:
        return [data_panel(data, "The data")]

    def as_code(self, data: Sample) -> str:
        lines = ["pd.DataFrame({"]
        for name, values in data.table.to_dict("list").items():
            rows = (repr(values[start : start + 10])[1:-1] for start in range(0, len(values), 10))
            lines += [f"    {name!r}: [", *(f"        {row}," for row in rows), "    ],"]
        return "\n".join([*lines, "})"])

    def draw(self, visit: Visit, data: Sample) -> None:
        table_picker.draw(self, visit, data)
