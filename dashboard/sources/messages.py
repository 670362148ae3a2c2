"""Labelled texts as a lesson's data. `run` gets the text, then 1 for the chosen class and 0 for the rest."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import streamlit as st

from dashboard.intake import datasets
from dashboard.intake.datasets import MAX_CLASSES, Dataset
from dashboard.intake.upload import UPLOAD
from dashboard.lesson.controls import Choice, Control, bind
from dashboard.lesson.definition import Settings
from dashboard.lesson.display import plain
from dashboard.lesson.source import LOST_FILE, Source
from dashboard.sources import data_tab
from dashboard.sources.rare import RARE, against_the_rest, choose_rare
from dashboard.sources.tables import Columns
from dashboard.text import count
from mlalgos import InputError

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit

SMS = "sms"
MAX_TEXTS, MAX_LENGTH = 10_000, 1_000
NEEDS = f"a column of text, and another with 2 to {MAX_CLASSES} classes"


@dataclass(frozen=True)
class Texts:
    table: pd.DataFrame
    summary: str
    classes: tuple[str, str]


def bundled() -> Dataset:
    return datasets.bundled(SMS)


def whole(dataset: Dataset) -> pd.DataFrame:
    assert dataset.whole is not None
    return dataset.whole


def text_columns(dataset: Dataset) -> list[str]:
    """Those with the most words first."""
    table = whole(dataset).head(200)
    texts = [name for name in table if table[name].dtype != float]
    return sorted(texts, key=lambda name: -table[name].str.count(r"\w+").sum())


def usual_columns(dataset: Dataset) -> tuple[str, ...]:
    """The text and its labels, or () if the table does not have both."""
    return next(
        ((text, name) for text in text_columns(dataset) for name in [*dataset.labels][::-1] if name != text), ()
    )


@cache
def bundled_texts(rare: int) -> Texts:
    return texts_of(bundled(), usual_columns(bundled()), rare)


def texts_of(dataset: Dataset, columns: tuple[str, ...], rare: int) -> Texts:
    """A repeated text is kept once, or it could be tested on after being trained on."""
    y, classes = against_the_rest(dataset.labels[columns[1]], rare)
    every = pd.DataFrame({columns[0]: whole(dataset)[columns[0]].to_numpy(), columns[1]: y})
    complete = every.dropna()
    cut = complete.assign(**{columns[0]: complete[columns[0]].str[:MAX_LENGTH]})
    distinct = cut.drop_duplicates(columns[0])
    table = distinct.iloc[np.sort(np.random.default_rng(0).permutation(len(distinct))[:MAX_TEXTS])]
    share = f"a random {len(table):,} of " * (len(table) < len(distinct))
    summary = f"{dataset.name}: {share}{count(len(distinct), 'text')}."
    if gaps := len(every) - len(complete):
        summary += f" Left out {count(gaps, 'row')} with a gap."
    if repeats := len(complete) - len(distinct):
        summary += f" Left out {count(repeats, 'repeat')}."
    if (complete[columns[0]].str.len() > MAX_LENGTH).any():
        summary += f" Only the first {MAX_LENGTH:,} characters of each are read."
    return Texts(table, summary, classes)


class Messages(Source):
    """The seed is the lesson's own, since it divides the texts."""

    @property
    def controls(self) -> Sequence[Control]:
        data = Choice("data", "Data set", SMS, {SMS: "Text messages", UPLOAD: "Your file"})
        return [data, Columns("columns", "Columns", ()), RARE]

    def read(self, data: bytes, name: str) -> Dataset:
        dataset = datasets.uploaded(data, name)
        if not usual_columns(dataset):
            raise InputError(f"This lesson needs {NEEDS}. This file does not have both.")
        return dataset

    def on_upload(self) -> Settings:
        return {"data": UPLOAD, "columns": (), "rare": 0}

    def dataset(self, settings: Settings, upload: Dataset | None) -> Dataset:
        return upload if upload and settings["data"] == UPLOAD else bundled()

    def reconcile(self, settings: Settings, upload: Dataset | None) -> tuple[Settings, str]:
        if settings["data"] == UPLOAD and not (upload and usual_columns(upload)):
            why = f"Your file does not suit this lesson, which needs {NEEDS}." if upload else LOST_FILE
            return {**settings, "data": SMS, "columns": (), "rare": 0}, f"{why} Showing: {bundled().name}."
        dataset, columns = self.dataset(settings, upload), settings["columns"]
        pair = len(columns) == len(set(columns)) == 2
        if columns and not (pair and columns[0] in text_columns(dataset) and columns[1] in dataset.labels):
            return {**settings, "columns": ()}, "Those columns cannot be used here, so the usual ones are shown."
        return settings, ""

    def view(self, settings: Settings, upload: Dataset | None) -> Hashable:
        return self.dataset(settings, upload).key, settings["columns"]

    def private(self, settings: Settings) -> Sequence[str]:
        return ("columns",) if settings["data"] == UPLOAD else ()

    def load(self, settings: Settings, upload: Dataset | None) -> Texts:
        if (dataset := self.dataset(settings, upload)) is bundled():
            return bundled_texts(settings["rare"])
        return texts_of(dataset, settings["columns"] or usual_columns(dataset), settings["rare"])

    def check(self, data: Texts) -> None:
        for k, name in enumerate(data.classes):
            if (found := (data.table.iloc[:, 1] == k).sum()) < 3:
                raise InputError(f"Three sets need at least 3 different texts of each class. “{name}” has {found}.")

    def as_code(self, data: Texts) -> str:
        rows = "".join(f"    {row!r},\n" for row in data.table.itertuples(index=False, name=None))
        return f"pd.DataFrame([\n{rows}], columns={list(data.table)!r})  # y counts along {data.classes!r}"

    def draw(self, visit: Visit, data: Texts) -> None:
        dataset, (text, target) = self.dataset(visit.settings, visit.upload), data.table
        data_tab.menu(visit, "Data set", {SMS: bundled().name}, lambda _: {"columns": (), "rare": 0})
        key = visit.key(f"{dataset.key}.columns")
        if len(texts := [name for name in text_columns(dataset) if name != target]) > 1:
            binding = bind(f"{key}.x", text, lambda name: visit.change({"columns": (name, target)}))
            st.selectbox("Text, x", texts, texts.index(text), **binding)
        if len(targets := [name for name in dataset.labels if name != text]) > 1:
            binding = bind(f"{key}.y", target, lambda name: visit.change({"columns": (text, name), "rare": 0}))
            st.selectbox("Target, y", targets, targets.index(target), **binding)
        choose_rare(visit, dataset.labels[target])
        data_tab.reseed(visit, "New split")
        data_tab.uploader(visit, "Your own table of texts and labels: CSV, TSV or xlsx")
        if dataset is bundled():
            plain(f"{dataset.notes[0]} “Ham” is the usual name for whatever is not spam.", "small")
