"""Tables with a rare class. `run` gets the features, then 1 for that class and 0 for the rest."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import streamlit as st

from dashboard.charts.classes import class_panel
from dashboard.intake.datasets import MAX_CLASSES, Dataset
from dashboard.intake.sample import Sample
from dashboard.intake.upload import UPLOAD
from dashboard.lesson.controls import Control, Slider, bind
from dashboard.lesson.definition import Settings
from dashboard.lesson.display import plain
from dashboard.sources import data_tab, table_picker
from dashboard.sources.classes import Classes
from dashboard.sources.tables import Tables
from dashboard.stage import Panel
from mlalgos.arrays import Vector

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit

NO_LABELS = "(no labels)"
RARE = Slider("rare", "The class with y = 1, counting from the rarest", 0, range(MAX_CLASSES))


def rarest_first(labels: pd.Categorical) -> list[str]:
    return list(labels.value_counts().iloc[::-1].sort_values(kind="stable").index)


def against_the_rest(labels: pd.Categorical, rank: int) -> tuple[Vector, tuple[str, str]]:
    """y, with NaN for a gap, and the names of y = 0 and y = 1."""
    names = rarest_first(labels)
    chosen = names.pop(min(rank, len(names) - 1))
    return np.where(labels.isna(), np.nan, labels == chosen), (names[0] if len(names) == 1 else f"not {chosen}", chosen)


def choose_rare(visit: Visit, labels: pd.Categorical) -> None:
    names = rarest_first(labels)
    rank = min(visit.settings["rare"], len(names) - 1)
    key = visit.key(f"rare.{hash(tuple(names))}")
    binding = bind(key, names[rank], lambda name: visit.change({"rare": names.index(name)}))
    st.selectbox("The class with y = 1", names, rank, filter_mode=None, **binding)


@dataclass(frozen=True, kw_only=True)
class Rare(Classes):
    """With `unlabelled`, a table needs no classes: every y is then 0."""

    rows: float = inf
    unlabelled: bool = False

    @property
    def controls(self) -> Sequence[Control]:
        return [*super().controls, RARE]

    def on_upload(self) -> Settings:
        return {**super().on_upload(), "rare": 0}

    def targets(self, dataset: Dataset) -> list[str]:
        return [*[NO_LABELS] * self.unlabelled, *dataset.labels]

    def needs(self) -> str:
        return f"{self.fewest} columns of numbers, besides any labels" if self.unlabelled else super().needs()

    def target_values(self, dataset: Dataset, name: str, settings: Settings) -> tuple[Vector, tuple[str, ...]]:
        if name not in dataset.labels:
            return np.zeros(len(dataset.table)), ("unlabelled", "anomaly")
        return against_the_rest(dataset.labels[name], settings["rare"])

    def fits(self, at: tuple[float, ...], settings: Settings, upload: Dataset | None) -> bool:
        return len(at) == len(self.columns(settings, upload)) and at[-1] in (0, 1)

    def load(self, settings: Settings, upload: Dataset | None) -> Sample:
        data = super().load(settings, upload)
        if self.dataset(settings, upload).table.shape[1] > len(data.features) + 1 > self.most > 2:
            return replace(data, summary=f"{data.summary} Only the first {self.most} features are used.")
        return data

    def check(self, data: Sample) -> None:
        (Tables if self.unlabelled else Classes).check(self, data)

    def bare_panels(self, data: Sample) -> list[Panel]:
        return [class_panel(data, "The data")] if self.unlabelled else []

    def draw(self, visit: Visit, data: Sample) -> None:
        dataset, names = self.dataset(visit.settings, visit.upload), self.names()
        data_tab.menu(
            visit,
            "Data set",
            names,
            lambda key: {"columns": (), "rare": 0, "rows": inf if key == UPLOAD else self.rows},
        )
        table_picker.choose_columns(self, visit, data, dataset)
        if data.target in dataset.labels:
            choose_rare(visit, dataset.labels[data.target])
        visit.draw_control("rows")
        with st.container(horizontal=True):
            data_tab.reseed(visit, "New split")
            if (
                self.unlabelled
                and len(data.features) <= table_picker.MOST_LISTED
                and st.button("Type points", on_click=visit.touch)
            ):
                table_picker.type_points(visit, data)
        data_tab.uploader(visit, "Your own table: CSV, TSV or xlsx")
        plain(" ".join(dataset.notes), "small")
