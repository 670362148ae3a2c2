"""A table as it came, with its text, dates, IDs and gaps. `run` gets the chosen columns, the target last."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from dashboard.intake import ailments, datasets
from dashboard.intake.datasets import Dataset
from dashboard.lesson.controls import Control, Report, bind
from dashboard.lesson.definition import Settings, Trial
from dashboard.lesson.display import plain
from dashboard.sources import data_tab
from dashboard.sources.shelf import Shelf
from dashboard.sources.tables import UNUSABLE, Columns
from dashboard.text import count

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

    @property
    def target(self) -> str:
        return self.table.columns[-1]


@dataclass(frozen=True)
class Target(Control):
    """A column's name. With "", it is the usual one. It reaches `run` as the order of the columns."""

    reaches_run = False

    def check(self, value: Any) -> str:
        return str(value)

    def draw(self, key: str, value: Any, report: Report, trial: Trial[Any] | None) -> None:
        if trial:
            columns, target = trial.data.columns, value or trial.data.target
            binding = bind(f"{key}.{hash(tuple(columns))}", target, report)
            st.selectbox(self.label, columns, columns.index(target), **binding)
        else:
            plain("Choose the target in the Data tab.", "small")


TARGET = Target("target", "Column to predict", "")


@lru_cache(16)
def on_offer(key: str, seed: int) -> Dataset:
    table = pd.read_csv(datasets.FOLDER / "loans.csv") if key == "loans" else ailments.make(key, seed)
    return Dataset(key, NAMES[key], pd.DataFrame(), notes=(ailments.STORIES.get(key, CREDIT),), whole=table)


def usual_target(dataset: Dataset) -> str:
    """The last column of numbers or classes, so not an ID, a date or a remark."""
    names = dataset.whole.columns.tolist()
    return next((name for name in reversed(names) if name in dataset.columns or name in dataset.labels), names[-1])


class WholeTables(Shelf):
    imports = "from io import StringIO"

    @property
    def controls(self) -> Sequence[Control]:
        return [*super().controls, TARGET, Columns("without", "Leave out", ())]

    def names(self) -> dict[str, str]:
        return NAMES

    def suits(self, upload: Dataset) -> bool:
        return upload.whole.shape[1] > 1

    def needs(self) -> str:
        return "a column to predict, and others to predict it from"

    def afresh(self, key: str) -> Settings:
        return AFRESH

    def bundled(self, key: str) -> Dataset:
        return on_offer(key, 0)

    def chosen(self, settings: Settings, upload: Any) -> Dataset:
        if settings["data"] in ailments.AILMENTS:
            return on_offer(settings["data"], settings["seed"])
        return super().chosen(settings, upload)

    def reconcile(self, settings: Settings, upload: Any) -> tuple[Settings, str]:
        settings, notice = super().reconcile(settings, upload)
        dataset = self.chosen(settings, upload)
        if not {settings["target"], *settings["without"]} <= {"", *dataset.whole.columns.tolist()}:
            return {**settings, **AFRESH}, notice or UNUSABLE
        target = settings["target"] or usual_target(dataset)
        return {**settings, "without": tuple(name for name in settings["without"] if name != target)}, notice

    def private(self, settings: Settings) -> Sequence[str]:
        return tuple(AFRESH) if self.personal(settings) else ()

    def load(self, settings: Settings, upload: Any) -> Whole:
        dataset = self.chosen(settings, upload)
        table = dataset.whole
        target = settings["target"] if settings["target"] in table else usual_target(dataset)
        features = [name for name in table if name != target and name not in settings["without"]]
        summary = f"{dataset.name}: {count(len(table), 'row')} and {table.shape[1]:,} columns."
        return Whole(table[[*features, target]], table.columns.tolist(), summary)

    def as_code(self, data: Whole) -> str:
        lines = "".join(f"    {line!r}\n" for line in data.table.to_csv(index=False, quoting=2).splitlines(True))
        texts = {name: "str" for name in data.table if data.table[name].dtype.kind not in "if"}
        options = f"dtype={texts!r}, keep_default_na=False, na_values=[''], float_precision='round_trip'"
        return f"pd.read_csv(StringIO(\n{lines}), {options})"

    def draw_choices(self, visit: Visit, data: Whole) -> None:
        drafted = {**visit.settings, **visit.draft}
        target = drafted["target"] or usual_target(self.chosen(visit.settings, visit.upload))
        data_tab.pick(visit, TARGET.label, data.columns, target, partial(visit.propose, "target"))
        others = [name for name in data.columns if name != target]
        without = [name for name in drafted["without"] if name != target]
        data_tab.pick_several(visit, "Leave out", others, without, partial(visit.propose, "without"))
        if visit.draft:
            label = visit.lesson.waits_for("target", drafted) or "Apply"
            st.button(label, on_click=lambda: visit.change(visit.draft), type="primary", width="stretch")

    def draw_buttons(self, visit: Visit, data: Whole) -> None:
        data_tab.reseed(visit, "New split")

    def notes(self, chosen: Dataset) -> Sequence[str]:
        return chosen.reading_notes
