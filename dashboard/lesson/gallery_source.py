"""The data of the kernel gallery: tables or text messages, by default whichever suit the chosen kernel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import streamlit as st

from dashboard.intake import datasets
from dashboard.intake.datasets import UPLOAD, Dataset
from dashboard.intake.sample import Sample
from dashboard.lesson import table_picker
from dashboard.lesson.class_source import Classes
from dashboard.lesson.controls import Choice, Control, bind
from dashboard.lesson.definition import Settings
from dashboard.lesson.display import plain
from dashboard.stage import Panel
from mlalgos import InputError

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit

SUITED, SMS = "suited", "sms"
SUITS = {"polynomial": "wines", "gaussian": "penguins", "string": SMS}  # and the digits for the rest


@cache
def messages() -> pd.DataFrame:
    return pd.read_csv(datasets.FOLDER / "sms.csv", dtype=str, keep_default_na=False)


@cache
def message_numbers() -> Dataset:
    """Rows are sampled by their number, and the texts are put back afterwards."""
    table = pd.DataFrame({"Message": np.arange(len(messages()), dtype=float)})
    credit = "Real text messages (Almeida and Gómez Hidalgo), with phone numbers masked."
    return Dataset(
        SMS, "SMS Spam Collection", table, {"Kind": pd.Categorical(messages()["Kind"])}, "message", (credit,)
    )


@dataclass(frozen=True, kw_only=True)
class Gallery(Classes):
    """For a lesson with the settings `compare` and `kernel`."""

    def names(self) -> dict[str, str]:
        tables = {key: datasets.NAMES[key] for key in self.offered()}
        return {SUITED: "Whichever suits the kernel", **tables, SMS: "Text messages"}

    @property
    def controls(self) -> Sequence[Control]:
        data = Choice("data", "Data set", SUITED, {**self.names(), UPLOAD: "Your file"})
        return [data if control.name == "data" else control for control in super().controls]

    def dataset(self, settings: Settings, upload: Dataset | None) -> Dataset:
        key = settings["data"]
        if key == SUITED:
            key = SUITS.get(settings["kernel"], "digits") if settings["compare"] == "kernels" else "digits"
        return message_numbers() if key == SMS else super().dataset({"data": key}, upload)

    def load(self, settings: Settings, upload: Dataset | None) -> Sample:
        data = super().load({**settings, "points": ()}, upload)
        data = replace(data, summary=data.summary.replace(f", of which {len(data.drawn):,} are drawn", ""))
        if self.dataset(settings, upload) is not message_numbers():
            return data
        return replace(data, table=data.table.assign(Message=messages()["Message"]))

    def check(self, data: Sample) -> None:
        super().check(data)
        counts = data.table.iloc[:, -1].value_counts()
        if counts.min() < 2:
            rarest = data.classes[int(counts.idxmin())]
            raise InputError(f"There is one example of “{rarest}”, and none to hold out. Use more examples.")

    def bare_panels(self, data: Sample) -> list[Panel]:
        return []

    def draw(self, visit: Visit, data: Sample) -> None:
        names = self.names() | ({UPLOAD: f"Your file: {visit.upload.name}"} if visit.upload else {})
        chosen, dataset = visit.settings["data"], self.dataset(visit.settings, visit.upload)
        binding = bind(
            visit.key(f"data.{visit.uploads}"), chosen, lambda key: visit.change({"data": key, "columns": ()})
        )
        st.selectbox("Data set", list(names), list(names).index(chosen), names.__getitem__, filter_mode=None, **binding)
        if chosen not in (SUITED, SMS):
            table_picker.choose_columns(self, visit, data, dataset)
        if len(dataset.table) > len(data.table):
            st.button("New sample", on_click=lambda: visit.change({"seed": visit.settings["seed"] + 1}))
        key = visit.key(f"file.{visit.uploads}")
        st.file_uploader(
            "Your own table of numbers and classes", key=key, on_change=lambda: table_picker.take_upload(visit, key)
        )
        plain(" ".join(dataset.notes), "small")
