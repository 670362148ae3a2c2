"""A table as it came, with its text, dates, IDs and gaps. `run` gets the chosen columns, the target last."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from dashboard.intake import ailments, datasets
from dashboard.intake.datasets import Dataset
from dashboard.intake.upload import UPLOAD
from dashboard.lesson.controls import Control, Report, bind
from dashboard.lesson.definition import Settings, Trial
from dashboard.lesson.display import plain
from dashboard.sources import data_tab
from dashboard.sources.shelf import Shelf
from dashboard.sources.tables import Columns
from mlalgos import InputError

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit

NAMES = {"loans": "Loan applications", **{key: f"{name} (made up)" for key, name in ailments.AILMENTS.items()}}
CREDIT = "Real applications for credit, each rated good or bad (Belanche and Sanchez)."
AFRESH: Settings = {"target": "", "without": ()}


@dataclass(frozen=True)
class Whole:
    table: pd.DataFrame
    columns: list[str]  # all that there are to choose from
    summary: str
    notes: str

    @property
    def target(self) -> str:
        return self.table.columns[-1]


@dataclass(frozen=True)
class Target(Control):
    """A column's name. With "", it is the last. It reaches `run` as the order of the columns."""

    reaches_run = False

    def check(self, value: Any) -> str:
        return str(value)

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        if trial:
            self.menu(key, trial.data, report)
        else:
            plain("Choose the target in the Data tab.", "small")

    def menu(self, key: str, data: Whole, report: Report) -> None:
        key = f"{key}.{hash(tuple(data.columns))}"
        st.selectbox(self.label, data.columns, data.columns.index(data.target), **bind(key, data.target, report))


TARGET = Target("target", "Column to predict", "")


@lru_cache(16)
def on_offer(key: str, seed: int) -> Dataset:
    table = pd.read_csv(datasets.FOLDER / "loans.csv") if key == "loans" else ailments.make(key, seed)
    return Dataset(key, NAMES[key], pd.DataFrame(), notes=(ailments.STORIES.get(key, CREDIT),), whole=table)


class WholeTables(Shelf):
    prompt = "Your own table: CSV, TSV or xlsx"
    imports = "from io import StringIO"

    @property
    def controls(self) -> Sequence[Control]:
        return [*super().controls, TARGET, Columns("without", "Leave out", ())]

    def read(self, data: bytes, name: str) -> Dataset:
        dataset = datasets.uploaded(data, name)
        if whole_of(dataset).shape[1] < 2:
            raise InputError("This lesson needs a column to predict and others to predict it from. This file has one.")
        return dataset

    def on_upload(self) -> Settings:
        return {"data": UPLOAD, **AFRESH}

    def chosen(self, settings: Settings, upload: Any) -> Dataset:
        if settings["data"] == UPLOAD and upload:
            return upload
        key = settings["data"] if settings["data"] in NAMES else "loans"
        return on_offer(key, settings["seed"] if key in ailments.AILMENTS else 0)

    def reconcile(self, settings: Settings, upload: Any) -> tuple[Settings, str]:
        settings, notice = super().reconcile(settings, upload)
        columns = list(whole_of(self.chosen(settings, upload)))
        if not {settings["target"], *settings["without"]} <= {"", *columns}:
            return {**settings, **AFRESH}, notice or "This table has no such column, so the last one is predicted."
        without = tuple(name for name in settings["without"] if name != (settings["target"] or columns[-1]))
        return {**settings, "without": without}, notice

    def private(self, settings: Settings) -> Sequence[str]:
        return tuple(AFRESH) if settings["data"] == UPLOAD else ()

    def load(self, settings: Settings, upload: Any) -> Whole:
        dataset = self.chosen(settings, upload)
        table = whole_of(dataset)
        target = settings["target"] if settings["target"] in table else table.columns[-1]
        features = [name for name in table if name != target and name not in settings["without"]]
        summary = f"{dataset.name}: {len(table):,} rows and {table.shape[1]:,} columns."
        notes = (note for note in dataset.notes if not note.startswith("Set aside"))  # by other lessons, not this
        return Whole(table[[*features, target]], list(table), summary, " ".join(notes))

    def as_code(self, data: Whole) -> str:
        lines = "".join(f"    {line!r}\n" for line in data.table.to_csv(index=False, quoting=2).splitlines(True))
        texts = {name: "str" for name in data.table if data.table[name].dtype.kind not in "if"}
        options = f"dtype={texts!r}, keep_default_na=False, na_values=[''], float_precision='round_trip'"
        return f"pd.read_csv(StringIO(\n{lines}), {options})"

    def draw(self, visit: Visit, data: Whole) -> None:
        data_tab.menu(visit, "Table", self.names, lambda _: AFRESH)
        TARGET.menu(visit.key("target"), data, lambda name: visit.change({"target": name}))
        others, without = [name for name in data.columns if name != data.target], list(visit.settings["without"])
        key = visit.key(f"without.{hash(tuple(others))}")
        binding = bind(key, without, lambda names: visit.change({"without": names}))
        st.multiselect("Leave out", others, without, placeholder="No columns", **binding)
        data_tab.reseed(visit, "New split")
        data_tab.uploader(visit, self.prompt)
        plain(data.notes, "small")


def whole_of(dataset: Dataset) -> pd.DataFrame:
    assert dataset.whole is not None
    return dataset.whole
