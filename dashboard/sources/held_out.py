"""Data with spare rows to test on, for a lesson of one task or of either."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from dashboard.intake.datasets import Dataset
from dashboard.intake.sample import Sample
from dashboard.intake.upload import UPLOAD, Upload
from dashboard.lesson.controls import Choice, Control
from dashboard.lesson.definition import Settings
from dashboard.lesson.source import Source
from dashboard.sources.classes import Classes
from dashboard.sources.tables import Tables
from dashboard.stage import Panel
from dashboard.text import subscript

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit

TASK = Choice("task", "Model", "logistic", {"linear": "Linear", "logistic": "Logistic"})


@dataclass(frozen=True)
class Split:
    table: pd.DataFrame  # the features, y, and a last column that is 1 for a row that is held out
    training: Sample
    summary: str


@dataclass(frozen=True)
class HeldOut(Source):
    """A sample of a table, and other rows of it that the sample left out."""

    tables: Tables
    _: KW_ONLY
    spare: int = 300  # rows to hold out, if the data set has them

    @property
    def controls(self) -> Sequence[Control]:
        return self.tables.controls

    def read(self, data: bytes, name: str) -> Upload:
        return self.tables.read(data, name)

    def on_upload(self) -> Settings:
        return self.tables.on_upload()

    def source_for(self, settings: Settings) -> Tables:
        return self.tables

    def source_of(self, data: Split) -> Tables:
        return self.tables

    def reconcile(self, settings: Settings, upload: Dataset | None) -> tuple[Settings, str]:
        return self.tables.reconcile(settings, upload)

    def view(self, settings: Settings, upload: Dataset | None) -> Hashable:
        return self.tables.view(settings, upload)

    def private(self, settings: Settings) -> Sequence[str]:
        return self.source_for(settings).private(settings)

    def load(self, settings: Settings, upload: Dataset | None) -> Split:
        source = self.source_for(settings)
        roomier = replace(source, max_rows=source.max_rows + self.spare)
        rows = min(settings["rows"], source.max_rows)
        larger = roomier.load({**settings, "points": (), "rows": rows + self.spare}, upload)
        if settings["data"] == UPLOAD:  # a file arrives with every row chosen, so keep a quarter back
            rows = min(rows, max(len(larger.table) * 3 // 4, 2))
        training = source.load({**settings, "rows": rows}, upload)
        used = [*training.table.index.tolist(), *(row for row, _ in settings["points"])]
        held_out = larger.table.to_numpy()[~np.isin(larger.table.index.to_numpy(), used)]
        extent = np.vstack([training.extent, *[larger.extent] * bool(len(held_out))])
        training = replace(training, extent=np.array([extent.min(axis=0), extent.max(axis=0)]))

        values = np.vstack([training.table.to_numpy(), held_out])
        values = np.column_stack([values, np.arange(len(values)) >= len(training.table)])
        names = [*(f"x{subscript(j + 1)}" for j in range(len(training.features))), "y", "held out"]
        spare = f" Another {len(held_out):,} {'is' if len(held_out) == 1 else 'are'} held out." * bool(len(held_out))
        return Split(pd.DataFrame(values, columns=pd.Index(names, dtype=object)), training, training.summary + spare)

    def edit(self, settings: Settings, upload: Dataset | None, action: Mapping[str, Any]) -> Settings:
        return self.source_for(settings).edit(settings, upload, action)

    def check(self, data: Split) -> None:
        self.source_of(data).check(data.training)

    def bare_panels(self, data: Split) -> list[Panel]:
        return self.source_of(data).bare_panels(data.training)

    def as_code(self, data: Split) -> str:
        return self.source_of(data).as_code(replace(data.training, table=data.table))

    def draw(self, visit: Visit, data: Split) -> None:
        self.source_of(data).draw(visit, data.training)


@dataclass(frozen=True)
class Either(HeldOut):
    """`TASK` picks the source. List it among the lesson's controls too, so that it is drawn and reaches `run`."""

    logistic: Classes

    @property
    def controls(self) -> Sequence[Control]:
        controls = {control.name: control for control in [*self.tables.controls, *self.logistic.controls]}
        controls["data"] = replace(self.logistic.menu, options={**self.tables.names(), **self.logistic.menu.options})
        return [*controls.values(), TASK]

    def source_for(self, settings: Settings) -> Tables:
        return self.tables if settings["task"] == "linear" else self.logistic

    def source_of(self, data: Split) -> Tables:
        return self.logistic if data.training.classes else self.tables

    def reconcile(self, settings: Settings, upload: Dataset | None) -> tuple[Settings, str]:
        source = self.source_for(settings)
        if settings["data"] not in [*source.offered(), UPLOAD]:  # the task has just changed
            settings = {**settings, "data": source.offered()[0], "columns": (), "points": (), "rows": source.rows}
        return source.reconcile(settings, upload)

    def view(self, settings: Settings, upload: Dataset | None) -> Hashable:
        source = self.source_for(settings)
        usable = settings["data"] in [*source.offered(), UPLOAD]
        return settings["task"], source.view(settings, upload) if usable else None
