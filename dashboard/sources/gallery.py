"""The data of the kernel gallery: tables or text messages, by default whichever suit the chosen kernel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import inf
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dashboard.intake import datasets, shapes
from dashboard.intake.datasets import Dataset
from dashboard.intake.sample import Sample
from dashboard.intake.upload import UPLOAD
from dashboard.lesson.controls import Choice, Control, Slider
from dashboard.lesson.definition import Settings
from dashboard.sources import data_tab
from dashboard.sources.classes import Classes
from dashboard.stage import Panel
from mlalgos import InputError

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit

SUITED, SMS = "suited", "sms"
CROWD = 9000
ROWS = (50, 100, 200, 500, 1000, inf)  # with fewer, some digit would have none left to test
SUITS = {"polynomial": "wines", "gaussian": "penguins", "string": SMS}  # and the digits for the rest


@cache
def message_numbers() -> Dataset:
    """Rows are sampled by their number, and the texts are put back afterwards."""
    sms = datasets.bundled(SMS)
    return replace(sms, table=pd.DataFrame({"Message": np.arange(len(sms.whole), dtype=float)}))


@cache
def crowd() -> Dataset:
    """None of the real sets is large enough to make a kernel slow."""
    X, y = shapes.make("moons", CROWD)
    classes = pd.Categorical.from_codes(y, ["class 0", "class 1"])
    return Dataset("crowd", datasets.NAMES["moons"], pd.DataFrame(X, columns=["x₁", "x₂"]), {"Class": classes}, "point")


def crowded(settings: Settings) -> bool:
    return bool(settings["data"] == SUITED and settings["compare"] == "huge")


@dataclass(frozen=True, kw_only=True)
class Gallery(Classes):
    """For a lesson with the settings `compare` and `kernel`."""

    draws: bool = False

    def names(self) -> dict[str, str]:
        return {SUITED: "Whichever suits the comparison", **super().names(), SMS: "Text messages"}

    @property
    def controls(self) -> Sequence[Control]:
        data = Choice("data", "Data set", SUITED, {**self.names(), UPLOAD: "Your file"})
        controls = {control.name: control for control in super().controls}
        rows = Slider("rows", "Examples in all", self.rows, ROWS, when=lambda s: not crowded(s))
        return list((controls | {"data": data, "rows": rows}).values())

    def afresh(self, key: str) -> Settings:
        """The Gaussian kernel suits any table, where the others need counts or texts."""
        return {**super().afresh(key), **({"kernel": "gaussian"} if key == UPLOAD else {})}

    def chosen(self, settings: Settings, upload: Dataset | None) -> Dataset:
        key = settings["data"]
        if crowded(settings):
            return crowd()
        if key == SUITED:
            key = SUITS.get(settings["kernel"], "digits") if settings["compare"] == "kernels" else "digits"
        return message_numbers() if key == SMS else super().chosen({"data": key}, upload)

    def load(self, settings: Settings, upload: Dataset | None) -> Sample:
        source, rows = (replace(self, max_rows=CROWD), CROWD) if crowded(settings) else (self, settings["rows"])
        data = Classes.load(source, {**settings, "points": (), "rows": rows}, upload)
        if self.chosen(settings, upload) is not message_numbers():
            return data
        return replace(data, table=data.table.assign(Message=message_numbers().whole["Message"]))

    def check(self, data: Sample) -> None:
        super().check(data)
        if len(lonely := np.flatnonzero(np.bincount(data.table[data.target].to_numpy(int)) == 1)):
            raise InputError(f"There is one example of “{data.classes[lonely[0]]}”. Use more, to leave some to test.")

    def bare_panels(self, data: Sample) -> list[Panel]:
        return []

    def draw_choices(self, visit: Visit, data: Sample) -> None:
        if visit.settings["data"] not in (SUITED, SMS):
            self.draw_columns(visit, data, self.chosen(visit.settings, visit.upload))

    def draw_buttons(self, visit: Visit, data: Sample) -> None:
        if len(self.chosen(visit.settings, visit.upload).table) > len(data.table):
            data_tab.reseed(visit, "New sample")
