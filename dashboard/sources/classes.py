"""Labelled tables as a lesson's data. `run` gets the features, then the class as a number from 0."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dashboard.charts.classes import class_panel
from dashboard.intake.datasets import MAX_CLASSES, Dataset
from dashboard.intake.sample import Sample
from dashboard.lesson.controls import Control, Slider
from dashboard.lesson.definition import Settings
from dashboard.sources.tables import Tables
from dashboard.stage import Panel
from mlalgos import InputError
from mlalgos.arrays import Vector


@dataclass(frozen=True, kw_only=True)
class Classes(Tables):
    """With `binary`, a set of more than two classes becomes one chosen class (y = 1) against the rest."""

    sets: Mapping[str, tuple[str, ...]] = field()  # the sets on offer, with their features; () for the first few
    features: tuple[str, ...] = ()
    fewest: int = 2
    most: int = 2
    rows: float = 200
    binary: bool = False

    @property
    def controls(self) -> Sequence[Control]:
        positive = Slider("positive", "The class with y = 1", 1, range(MAX_CLASSES))
        return [*super().controls, *[positive] * self.binary]

    def offered(self) -> list[str]:
        return list(self.sets)

    def targets(self, dataset: Dataset) -> list[str]:
        return list(dataset.labels)

    def usual_columns(self, dataset: Dataset) -> tuple[str, ...]:
        target = self.targets(dataset)[-1]
        others = [name for name in dataset.table if name != target]
        return (*(self.sets.get(dataset.key) or others[: self.most]), target)

    def needs(self) -> str:
        return f"{super().needs()} of 2 to {MAX_CLASSES} classes"

    def target_values(self, dataset: Dataset, name: str, settings: Settings) -> tuple[Vector, tuple[str, ...]]:
        codes, names = dataset.labels[name].codes, tuple(dataset.labels[name].categories)
        if self.binary:
            chosen = min(settings["positive"], len(names) - 1) if len(codes) else 1
            rest = names[1 - chosen] if len(names) == 2 or not len(codes) else f"not {names[chosen]}"
            return np.where(codes < 0, np.nan, codes == chosen), (rest, names[chosen])
        return np.where(codes < 0, np.nan, codes), names

    def fits(self, at: tuple[float, ...], settings: Settings, upload: Dataset | None) -> bool:
        columns = self.columns(settings, upload)
        classes = 2 if self.binary else len(self.dataset(settings, upload).labels[columns[-1]].categories)
        return len(at) == len(columns) and at[-1] in range(classes)

    def edit(self, settings: Settings, upload: Dataset | None, action: Mapping[str, Any]) -> Settings:
        n = len(self.columns(settings, upload)) - 1
        at = action["at"] and (*action["at"][:n], action["group"])
        return {"points": (*settings["points"], (action["id"], at))}

    def check(self, data: Sample) -> None:
        super().check(data)
        if len(present := np.unique(data.table.iloc[:, -1])) < 2:
            only = data.classes[int(present[0])]
            raise InputError(f"Every example is “{only}”. Add some of another class, or use more examples.")

    def bare_panels(self, data: Sample) -> list[Panel]:
        return [class_panel(data, "The data")]

    def as_code(self, data: Sample) -> str:
        return f"{super().as_code(data)}  # y counts along {data.classes!r}"
