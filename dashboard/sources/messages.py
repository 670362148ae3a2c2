"""Labelled texts as a lesson's data. `run` gets the text, then 1 for the chosen class and 0 for the rest."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dashboard.intake import datasets
from dashboard.intake.datasets import MAX_CLASSES, Dataset
from dashboard.lesson.controls import Control
from dashboard.lesson.definition import Settings
from dashboard.sources import data_tab
from dashboard.sources.classes import against_the_rest, check_three_of_each, rarest_first
from dashboard.sources.shelf import Shelf
from dashboard.sources.table_picker import POSITIVE, TARGET_LABEL, choose_positive
from dashboard.sources.tables import UNUSABLE, Columns
from dashboard.text import count

if TYPE_CHECKING:
    from dashboard.lesson.visit import Visit

SMS = "sms"
MAX_TEXTS, MAX_LENGTH = 10_000, 1_000


@dataclass(frozen=True)
class Texts:
    table: pd.DataFrame
    summary: str
    classes: tuple[str, str]


def usual_columns(dataset: Dataset) -> tuple[str, ...]:
    """The text and its classes, or () if the table does not have both."""
    return next(((text, name) for text in dataset.texts for name in [*dataset.labels][::-1] if name != text), ())


def texts_of(dataset: Dataset, columns: tuple[str, ...], positive: int) -> Texts:
    """A repeated text is kept once, or it could be tested on after being trained on."""
    labels = dataset.labels[columns[1]]
    y, classes = against_the_rest(labels, rarest_first(labels), positive)
    every = pd.DataFrame({columns[0]: dataset.whole[columns[0]], columns[1]: y})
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


class Messages(Shelf):
    """The seed is the lesson's own, since it divides the texts."""

    prompt = "Your own texts and classes: CSV, TSV or xlsx"

    @property
    def controls(self) -> Sequence[Control]:
        return [self.menu, Columns("columns", "Columns", ()), POSITIVE]

    def names(self) -> dict[str, str]:
        return {SMS: datasets.NAMES[SMS]}

    def suits(self, upload: Dataset) -> bool:
        return bool(usual_columns(upload))

    def needs(self) -> str:
        return f"a column of text, and another with 2 to {MAX_CLASSES} classes"

    def afresh(self, key: str) -> Settings:
        return {"columns": (), "positive": 0}

    def reconcile(self, settings: Settings, upload: Dataset | None) -> tuple[Settings, str]:
        settings, notice = super().reconcile(settings, upload)
        dataset, columns = self.chosen(settings, upload), settings["columns"]
        pair = len(columns) == len(set(columns)) == 2
        if columns and not (pair and columns[0] in dataset.texts and columns[1] in dataset.labels):
            return {**settings, "columns": ()}, UNUSABLE
        return settings, notice

    def view(self, settings: Settings, upload: Dataset | None) -> Hashable:
        return super().view(settings, upload), settings["columns"]

    def private(self, settings: Settings) -> Sequence[str]:
        return ("columns",) if self.personal(settings) else ()

    def load(self, settings: Settings, upload: Dataset | None) -> Texts:
        dataset = self.chosen(settings, upload)
        return texts_of(dataset, settings["columns"] or usual_columns(dataset), settings["positive"])

    def check(self, data: Texts) -> None:
        check_three_of_each(data.table.iloc[:, 1], data.classes)

    def as_code(self, data: Texts) -> str:
        rows = "".join(f"    {row!r},\n" for row in data.table.itertuples(index=False, name=None))
        return f"pd.DataFrame([\n{rows}], columns={list(data.table)!r})  # y counts along {data.classes!r}"

    def draw_choices(self, visit: Visit, data: Texts) -> None:
        dataset, (text, target) = self.chosen(visit.settings, visit.upload), data.table

        def choose_target(name: str) -> None:
            visit.change({"columns": (text, name), "positive": 0})

        if len(texts := [name for name in dataset.texts if name != target]) > 1:
            data_tab.pick(visit, "Text, x", texts, text, lambda name: visit.change({"columns": (name, target)}))
        if len(targets := [name for name in dataset.labels if name != text]) > 1:
            data_tab.pick(visit, TARGET_LABEL, targets, target, choose_target)
        choose_positive(visit, rarest_first(dataset.labels[target]))

    def draw_buttons(self, visit: Visit, data: Texts) -> None:
        data_tab.reseed(visit, "New split")

    def notes(self, chosen: Dataset) -> Sequence[str]:
        if chosen.key == SMS:
            return [*chosen.notes, "“Ham” is the usual name for whatever is not spam."]
        return chosen.reading_notes
