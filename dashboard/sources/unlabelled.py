"""Tables that need no target. `run` gets the features, then a class to compare with afterwards: −1 if unknown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from dashboard.charts.unlabelled import examples_panel
from dashboard.intake.datasets import Dataset
from dashboard.intake.header import NO_CLASS
from dashboard.intake.limits import MAX_COLUMNS
from dashboard.intake.sample import Sample, take
from dashboard.lesson.definition import Settings
from dashboard.lesson.source import UNPACKING, packed
from dashboard.sources.tables import Tables
from dashboard.stage import Panel
from mlalgos import InputError
from mlalgos.arrays import Matrix, Vector

MOST_CELLS = 800_000  # a wider table gives fewer rows


@dataclass(frozen=True, kw_only=True)
class Unlabelled(Tables):
    """An edit holds only the features: a moved example keeps its class, and a new one has none."""

    fewest: int = 2
    most: int = MAX_COLUMNS
    compares: bool = True  # if not, the lesson has no use for classes, and every column can be a feature
    target_label = "Known classes, to compare with"
    imports = UNPACKING

    def needs(self) -> str:
        return f"at least {self.fewest} columns of numbers that vary"

    def targets(self, dataset: Dataset) -> list[str]:
        useful = list(dataset.labels) if self.compares and dataset.noun != "point" else []  # made-up points have none
        return [*useful, NO_CLASS]

    def usual_target(self, dataset: Dataset) -> str:
        """A column of words or, if it can be spared, a last column with few values."""
        labels, spare = self.targets(dataset)[:-1], list(dataset.columns)[self.fewest :][-1:]
        words = [name for name in labels if name not in dataset.columns]
        return [NO_CLASS, *(name for name in labels if name in spare), *words][-1]

    def target_values(self, dataset: Dataset, name: str, settings: Settings) -> tuple[Vector, tuple[str, ...]]:
        """Small integers, so that a table of pixels stays small."""
        if name == NO_CLASS:
            return np.full(len(dataset.table), -1, np.int8), ()
        return dataset.labels[name].codes, tuple(dataset.labels[name].categories.tolist())

    def fits(self, at: tuple[float, ...], dataset: Dataset, columns: tuple[str, ...]) -> bool:
        return len(at) == len(columns) - 1

    def reconcile(self, settings: Settings, upload: Dataset | None) -> tuple[Settings, str]:
        if settings["columns"]:  # a feature that becomes the classes swaps with them, and they may be words
            dataset, (*features, target) = self.chosen(settings, upload), settings["columns"]
            words = set(self.targets(dataset)) - dataset.columns.keys()
            settings = {**settings, "columns": (*(name for name in features if name not in words), target)}
        return super().reconcile(settings, upload)

    def load(self, settings: Settings, upload: Dataset | None) -> Sample:
        dataset, columns = self.chosen(settings, upload), self.columns(settings, upload)
        y, classes = self.target_values(dataset, columns[-1], settings)
        edits = tuple((row, at and (*at, y[row] if 0 <= row < len(y) else -1)) for row, at in settings["points"])
        rows = int(min(settings["rows"], self.max_rows, MOST_CELLS // len(columns)))
        draws = len(columns) <= 3  # wider examples are drawn from the run's own map of them, not from here
        return take(dataset, columns, (y, classes), rows, settings["seed"], edits, draws)

    def check(self, data: Sample) -> None:
        super().check(data)
        if not np.ptp(data.table.to_numpy()[:, :-1], axis=0).any():
            raise InputError("This lesson needs at least two different examples. Add some, or choose other data.")

    def bare_panels(self, data: Sample) -> list[Panel]:
        return [examples_panel(data, "The data")]

    def as_code(self, data: Sample) -> str:
        if data.table.size < 10_000:
            return f"{super().as_code(data)}  # the last column is the known class, or -1"
        values = packed("the features, and then the known class or -1", values=data.table.to_numpy())
        return f'pd.DataFrame({values}["values"])'

    def typed(self, data: Sample) -> tuple[pd.DataFrame, tuple[str, ...]]:
        return data.drawn.iloc[:, :-1].astype(float), ()


@dataclass(frozen=True, kw_only=True)
class WithCentroids(Unlabelled):
    """While the setting `touch` is "centroids", the chart edits the settings `placed` and `k`, not the examples."""

    starts: Callable[[pd.DataFrame, Settings], Matrix] = field()  # none, if the chart is editing the examples
    most_centroids: int = 10

    def reconcile(self, settings: Settings, upload: Dataset | None) -> tuple[Settings, str]:
        blank = settings["data"] == "draw" and not settings["points"]
        return super().reconcile({**settings, "touch": "examples"} if blank else settings, upload)

    def private(self, settings: Settings) -> tuple[str, ...]:
        return (*super().private(settings), *["placed"] * self.personal(settings))

    def edit(self, settings: Settings, upload: Dataset | None, action: Mapping[str, Any]) -> Settings:
        if not (starts := self.starts(self.load(settings, upload).table, settings).tolist()):
            return super().edit(settings, upload, action)
        k = int(action["id"]) if action["id"] >= 0 else len(starts)
        starts[k : k + 1] = [action["at"]] if action["at"] else []
        if not 1 <= len(starts) <= self.most_centroids:
            return {}
        return {"k": len(starts), "placed": [value for start in starts for value in start]}
