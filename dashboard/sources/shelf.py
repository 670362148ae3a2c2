"""A few bundled data sets, or the learner's own file: what every source that takes a file has in common."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import streamlit as st

from dashboard.intake import datasets
from dashboard.intake.upload import UPLOAD, Upload
from dashboard.lesson.controls import Choice, Control
from dashboard.lesson.definition import Settings
from dashboard.lesson.display import plain
from dashboard.lesson.source import Source
from dashboard.sources import data_tab
from mlalgos import InputError

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit

LOST_FILE = "That file is not here: files do not travel with links, or outlast a reload. Upload one in the Data tab."


@dataclass(frozen=True)
class Shelf(Source):
    """A subclass gives `names` and `as_code`. If it takes no table, it gives `takes`, `bundled` and `read` too."""

    label: ClassVar[str] = "Data set"  # over the menu
    prompt: ClassVar[str] = "Your own table: CSV, TSV or xlsx"  # over the place for a file

    def names(self) -> Mapping[str, str]:
        """Of the bundled ones, by key."""
        raise NotImplementedError

    def offered(self) -> list[str]:
        """The keys of the bundled ones, the usual one first."""
        return list(self.names())

    def bundled(self, key: str) -> Upload:
        return datasets.bundled(key)

    def suits(self, upload: Any) -> bool:
        """Can the lesson use this file? It may have been brought to another lesson."""
        return True

    def needs(self) -> str:
        """What a file must have, to suit."""
        raise NotImplementedError

    def afresh(self, key: str) -> Settings:
        """The settings that start again when other data are chosen."""
        return {}

    def chosen(self, settings: Settings, upload: Any) -> Any:
        if settings["data"] != UPLOAD:
            return self.bundled(settings["data"])
        return upload if upload and self.suits(upload) else self.bundled(self.offered()[0])

    @property
    def controls(self) -> Sequence[Control]:
        return [self.menu, *super().controls]

    @property
    def menu(self) -> Choice:
        return Choice("data", self.label, self.offered()[0], {**self.names(), UPLOAD: "Your file"})

    def read(self, data: bytes, name: str) -> Upload:
        if not self.suits(dataset := datasets.uploaded(data, name)):
            raise InputError(" ".join([f"This lesson needs {self.needs()}.", *dataset.notes]))
        return dataset

    def on_upload(self) -> Settings:
        return {"data": UPLOAD, **self.afresh(UPLOAD)}

    def reconcile(self, settings: Settings, upload: Any) -> tuple[Settings, str]:
        if settings["data"] != UPLOAD or (upload and self.suits(upload)):
            return settings, ""
        why = f"Your file does not suit this lesson, which needs {self.needs()}." if upload else LOST_FILE
        key = self.offered()[0]
        return {**settings, **self.afresh(key), "data": key}, f"{why} Showing: {self.names()[key]}."

    def view(self, settings: Settings, upload: Any) -> Hashable:
        return self.chosen(settings, upload).key

    def load(self, settings: Settings, upload: Any) -> Any:
        return self.chosen(settings, upload)

    def draw(self, visit: Visit, data: Any) -> None:
        """Every Data tab has these parts, in this order. The notes on a learner's file go where they will be seen."""
        notes, personal = " ".join(self.notes(self.chosen(visit.settings, visit.upload))), self.personal(visit.settings)
        data_tab.menu(visit, self.label, self.names(), self.afresh)
        plain(notes if personal else "", "small")
        self.draw_choices(visit, data)
        with st.container(horizontal=True):
            self.draw_buttons(visit, data)
        data_tab.uploader(visit, self.prompt)
        plain("" if personal else notes, "small")

    def draw_choices(self, visit: Visit, data: Any) -> None:
        """Which part of the data to use."""

    def draw_buttons(self, visit: Visit, data: Any) -> None:
        """Side by side."""

    def notes(self, chosen: Any) -> Sequence[str]:
        """Where the data come from, or what was assumed in reading them."""
        return chosen.notes
