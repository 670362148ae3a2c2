"""Numeric tables as a lesson's data: which set, which columns, how many rows, and which edits."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Any, ClassVar

from dashboard.charts.regression import data_panel
from dashboard.intake import datasets
from dashboard.intake.datasets import Dataset
from dashboard.intake.sample import Edit, Sample, take
from dashboard.intake.upload import UPLOAD
from dashboard.lesson.controls import Choice, Control, Seed, Slider, finite, spell
from dashboard.lesson.definition import Settings
from dashboard.lesson.source import LOST_FILE, Source
from dashboard.sources import table_picker
from dashboard.stage import Panel
from dashboard.text import count
from mlalgos import InputError
from mlalgos.arrays import Vector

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
class Tables(Source):
    """The Ames houses with these features, or any other table that has enough columns."""

    features: tuple[str, ...]
    fewest: int = 1
    most: int = 1
    rows: float = 50
    max_rows: int = 50_000  # past this the lesson trains on a sample, and says so
    draws: bool = True  # whether the lesson plots the examples, and so must say when it plots only some
    target_label: ClassVar[str] = "Target, y"

    @property
    def controls(self) -> Sequence[Control]:
        return [
            Choice("data", "Data set", self.offered()[0], {**self.names(), UPLOAD: "Your file"}),
            Columns("columns", "Columns", ()),
            Slider("rows", "Examples, m", self.rows, sorted({*ROWS, self.rows})),
            Seed("seed", "Seed", 0),
            Edits("points", "Points", ()),
        ]

    def read(self, data: bytes, name: str) -> Dataset:
        dataset = datasets.uploaded(data, name)
        if dataset.table.shape[1] == 0 or len({*dataset.table, *dataset.labels}) < 2:
            problem = "This lesson needs a column of numbers that vary, and another column to predict from it."
            raise InputError(" ".join([problem, "This file does not have both.", *dataset.notes]))
        return dataset

    def on_upload(self) -> Settings:
        return {"data": UPLOAD, "columns": (), "rows": inf}

    def offered(self) -> list[str]:
        """The bundled sets, the usual one first."""
        return ["ames", "three", "blank"] if self.fewest == 1 else ["ames"]

    def names(self) -> dict[str, str]:
        return {key: datasets.NAMES[key] for key in self.offered()}

    def targets(self, dataset: Dataset) -> list[str]:
        return list(dataset.table)

    def usual_columns(self, dataset: Dataset) -> tuple[str, ...]:
        *features, target = dataset.table
        return (*(self.features if dataset.key == "ames" else features[: len(self.features)]), target)

    def target_values(self, dataset: Dataset, name: str, settings: Settings) -> tuple[Vector, tuple[str, ...]]:
        """The target as numbers, and the names of its classes if it has any."""
        return dataset.table[name].to_numpy(), ()

    def needs(self) -> str:
        return f"{count(self.fewest, 'column')} of numbers as features, and a target"

    def fits(self, at: tuple[float, ...], settings: Settings, upload: Dataset | None) -> bool:
        """Could an edited row hold these values?"""
        return len(at) == len(self.columns(settings, upload))

    def suits(self, dataset: Dataset) -> bool:
        return bool(dataset.table.shape[1] and self.targets(dataset)) and len(self.usual_columns(dataset)) > self.fewest

    def dataset(self, settings: Settings, upload: Dataset | None) -> Dataset:
        if settings["data"] != UPLOAD:
            return datasets.bundled(settings["data"])
        return upload if upload and self.suits(upload) else datasets.bundled(self.offered()[0])

    def columns(self, settings: Settings, upload: Dataset | None) -> tuple[str, ...]:
        return settings["columns"] or self.usual_columns(self.dataset(settings, upload))

    def reconcile(self, settings: Settings, upload: Dataset | None) -> tuple[Settings, str]:
        fresh, dataset = {**settings, "columns": (), "points": ()}, self.dataset(settings, upload)
        if settings["data"] == UPLOAD and dataset is not upload:
            why = f"Your file does not suit this lesson, which needs {self.needs()}."
            if upload is None:
                why = LOST_FILE
            return {**fresh, "data": dataset.key, "rows": self.rows}, f"{why} Showing: {dataset.name}."
        *features, target = columns = self.columns(settings, upload)
        known = set(features) <= set(dataset.table) and target in self.targets(dataset)
        if not (known and len(set(columns)) == len(columns) and self.fewest <= len(features) <= self.most):
            return fresh, "Those columns cannot be used here, so the usual ones are shown."
        if unfit := [edit for edit in settings["points"] if edit[1] and not self.fits(edit[1], settings, upload)]:
            points = tuple(edit for edit in settings["points"] if edit not in unfit)
            return {
                **settings,
                "points": points,
            }, f"Left out {count(len(unfit), 'point')} that these columns cannot hold."
        return settings, ""

    def view(self, settings: Settings, upload: Dataset | None) -> Hashable:
        return self.dataset(settings, upload).key, self.columns(settings, upload)

    def private(self, settings: Settings) -> Sequence[str]:
        return ("columns", "points") if settings["data"] == UPLOAD else ()

    def load(self, settings: Settings, upload: Dataset | None) -> Sample:
        rows = int(min(settings["rows"], self.max_rows))
        columns = self.columns(settings, upload)
        dataset = self.dataset(settings, upload)
        target = self.target_values(dataset, columns[-1], settings)
        return take(dataset, columns, target, rows, settings["seed"], settings["points"], self.draws)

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

    def draw(self, visit: Visit, data: Sample) -> None:
        table_picker.draw(self, visit, data)
